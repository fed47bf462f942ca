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
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

export function click({ target }) {
  const popover = document.querySelector(".popover[open]");
  if (popover && !popover.contains(target)) popover.open = false;
  if (target.matches("[data-add]")) addItem(target);
  else if (target.matches("[data-remove]")) removeItem(target);
  else if (target.matches("[data-copy]")) copy(target);
  // Else choosing the same file again, after editing it, would go unnoticed.
  else if (target.type === "file") target.value = "";
}

export function closeOnEscape({ key, target }) {
  const popover = target.closest(".popover[open]");
  if (key !== "Escape" || !popover) return;
  popover.open = false;
  popover.querySelector("summary").focus();
}
