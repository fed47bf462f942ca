// Shows what the server said, and marks the fields that it objected to.

const CARRIED = "asktell notice";

function message(kind, text) {
  const paragraph = document.createElement("p");
  return Object.assign(paragraph, { className: `message ${kind}`, textContent: text });
}

const boxOf = (form) => form.querySelector("[data-messages]") ?? document.getElementById("notice");

function fill(box, { notice, warnings = [] }) {
  const lines = warnings.map((text) => message("warning", text));
  box.replaceChildren(...(notice ? [message("", notice), ...lines] : lines));
}

export function showReply(form, reply) {
  // News of an earlier step, such as points to run that have now been saved, would mislead.
  for (const old of document.querySelectorAll(":is(#notice, .messages) > :not(.error)")) old.remove();
  for (const field of form.elements) field.removeAttribute("aria-invalid");
  fill(boxOf(form), reply);
}

export function carryToNextPage(reply) {
  sessionStorage.setItem(CARRIED, JSON.stringify(reply));
}

export function showCarried() {
  fill(document.getElementById("notice"), JSON.parse(sessionStorage.getItem(CARRIED) ?? "{}"));
  sessionStorage.removeItem(CARRIED);
}

// The field at a pointer, or else the one that holds the list which it points into.
function fieldAt(form, pointer) {
  const at = (wanted) => [...form.elements].find((field) => field.name.split(":")[0] === wanted);
  const field = pointer ? (at(pointer) ?? at(pointer.replace(/(?<=.)\/\d+$/, ""))) : null;
  return field?.type === "hidden" ? field.parentNode.querySelector("label input") : field;
}

const labelOf = (field) =>
  field.getAttribute("aria-label") ?? field.labels[0]?.firstChild.textContent.trim() ?? "";

// In another tab, so that this one keeps what was typed.
export function signInLink() {
  const link = document.createElement("a");
  return Object.assign(link, { href: "/sign-in", target: "_blank", textContent: "Sign in again" });
}

export function showProblem(form, problem) {
  showReply(form, {});
  const box = boxOf(form);
  const errors = problem.errors?.length ? problem.errors : [{ detail: problem.message }];
  for (const { pointer, detail } of errors) {
    const field = fieldAt(form, pointer);
    field?.setAttribute("aria-invalid", "true");
    field?.closest("details")?.setAttribute("open", "");
    box.append(message("error", field ? `${labelOf(field)}: ${detail}` : detail));
  }
  if (problem.code === "unauthorized" && form.id !== "sign-in") {
    box.lastChild.append(" ", signInLink(), ", then come back to this tab and try again.");
  }
  box.scrollIntoView({ block: "nearest" });
  form.querySelector("[aria-invalid]")?.focus();
}
