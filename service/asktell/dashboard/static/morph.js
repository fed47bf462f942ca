// Puts new HTML into the page. Elements that stay keep their focus and what is typed in them.

import { localiseTimes } from "./times.js";

// The person at the page sets these, not the server.
const LOCAL_ATTRIBUTES = new Set(["open", "aria-invalid", "aria-busy"]);

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  localiseTimes(template.content);
  return template.content;
}

const KEYS = ["id", "name", "data-messages"];
const keyOf = (node) => KEYS.map((name) => node.getAttribute?.(name)).find(Boolean) ?? "";

export function morphChildren(parent, wanted) {
  const nodes = [...wanted.childNodes];
  const keys = new Set(nodes.map(keyOf));
  for (const child of [...parent.childNodes]) {
    if (keyOf(child) && !keys.has(keyOf(child))) child.remove();
  }
  let next = parent.firstChild;
  for (const node of nodes) {
    let match = next;
    while (keyOf(node) && match && keyOf(match) !== keyOf(node)) match = match.nextSibling;
    if (match?.nodeName === node.nodeName && keyOf(match) === keyOf(node)) {
      // Moving the match would take its focus away, so what stands before it goes instead.
      while (next !== match) next = removed(next);
      morph(match, node);
      next = match.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
  while (next) next = removed(next);
}

function removed(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function morph(node, wanted) {
  if (node.isEqualNode(wanted) || node.dataset?.messages) return;
  if (!node.tagName) return void (node.data = wanted.data);
  if (node.tagName === "svg") return node.replaceWith(wanted);
  for (const { name } of [...node.attributes]) {
    if (!wanted.hasAttribute(name) && !LOCAL_ATTRIBUTES.has(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morphChildren(node, wanted);
}
