// Lets the table of results to type in behave like a spreadsheet.

import { showProblem } from "./messages.js";

const columnOf = (field) => [...field.form.querySelectorAll(`[data-column="${field.dataset.column}"]`)];
const rowOf = (field) => [...field.closest("tr").querySelectorAll("[data-column]")];
const from = (field, fields) => fields.slice(fields.indexOf(field));

export function moveInColumn(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.dataset?.column) return;
  const fields = columnOf(event.target);
  fields[fields.indexOf(event.target) + step]?.focus();
  event.preventDefault();
}

// Cells copied from a spreadsheet fill the fields downwards and to the right.
export function paste(event) {
  const { target: first } = event;
  const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
  if (!first.dataset?.column || !/[\t\n]/.test(text)) return;
  event.preventDefault();
  const cells = text.split(/\r?\n/).map((line) => line.split("\t"));
  const fields = from(first, columnOf(first)).map((field) => from(field, rowOf(field)));
  if (cells.some((row, i) => row.length > (fields[i]?.length ?? 0))) {
    return showProblem(first.form, { message: "Those cells do not fit here, so none were pasted." });
  }
  cells.forEach((row, i) =>
    row.forEach((value, j) => {
      fields[i][j].value = value;
      fields[i][j].dispatchEvent(new Event("input", { bubbles: true }));
    }),
  );
}
