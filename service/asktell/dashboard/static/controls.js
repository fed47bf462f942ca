// Buttons and keys that act on the page alone.

// The server's pointers count rows from 0, without gaps.
function renumber(list) {
  [...list.children].forEach((item, i) => {
    for (const field of item.querySelectorAll("[name]")) {
      field.name = field.name.replace(/\/\d+\//, `/${i}/`);
    }
  });
}

function addItem(button) {
  const list = document.getElementById(button.dataset.add);
  list.append(button.nextElementSibling.content.cloneNode(true));
  renumber(list);
  list.lastElementChild.querySelector("label input").focus();
}

function removeItem(button) {
  const item = button.closest(".item");
  const list = item.parentNode;
  item.remove();
  renumber(list);
  list.parentNode.querySelector("[data-add]").focus();
}

async function copy(button) {
  const code = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(code);
  // Browsers offer the clipboard only over HTTPS and on the server's own computer.
  if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent);
  else document.execCommand("copy");
  button.textContent = "Copied";
}

export function click({ target }) {
  if (target.matches("[data-add]")) addItem(target);
  else if (target.matches("[data-remove]")) removeItem(target);
  else if (target.matches("[data-copy]")) copy(target);
  // Else choosing the same file again, after editing it, would go unnoticed.
  else if (target.type === "file") target.value = "";
}

// Up and down move through a column of results, as in a spreadsheet.
export function keydown(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const column = event.target.dataset?.column;
  if (!step || !column) return;
  const fields = [...event.target.form.querySelectorAll(`[data-column="${column}"]`)];
  fields[fields.indexOf(event.target) + step]?.focus();
  event.preventDefault();
}
