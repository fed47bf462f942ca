// Sends forms without leaving the page, so that a refusal loses nothing that was typed.

import { forget, initialValue } from "./drafts.js";
import { refreshAll } from "./live.js";
import { carryToNextPage, showProblem, showReply } from "./messages.js";
import { parse } from "./morph.js";
import { call, Problem } from "./server.js";

const unanswered = new WeakMap();

function fieldsOf(form, button) {
  const fields = Object.fromEntries(new FormData(form, button));
  // An untouched field must not undo what someone else has changed meanwhile.
  for (const field of form.querySelectorAll("[data-if-changed] [name]")) {
    if (field.value === initialValue(field)) delete fields[field.name];
  }
  return fields;
}

// The same request keeps its key until it is answered, so that trying again cannot repeat it.
function idempotencyKey(form, request) {
  if (unanswered.get(form)?.request !== request) {
    unanswered.set(form, { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  }
  return unanswered.get(form).key;
}

async function contentOf(file) {
  try {
    return await file.arrayBuffer();
  } catch {
    throw new Problem({ detail: "The file has changed or moved since you chose it. Choose it again." });
  }
}

async function post(form, fields) {
  const action = form.getAttribute("action");
  const json = JSON.stringify(fields);
  const file = document.getElementById(form.dataset.file)?.files[0];
  const key = idempotencyKey(form, [action, json, file?.name, file?.lastModified].join());
  const address = file ? `${action}?${new URLSearchParams(fields)}` : action;
  const body = file ? await contentOf(file) : json;
  return call(address, { method: "POST", body, headers: { "Idempotency-Key": key } });
}

function follow(form, reply) {
  showReply(form, reply.go ? {} : reply);
  if (reply.go) {
    carryToNextPage(reply);
    location.assign(reply.go);
  } else if (reply.target) {
    const target = document.getElementById(reply.target);
    target.replaceChildren(parse(reply.html));
    target.querySelector("form[data-send-at-once]")?.requestSubmit();
    target.querySelector("[tabindex='-1']")?.focus();
  } else {
    refreshAll();
  }
}

export async function send(form, fields) {
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  try {
    const reply = await post(form, fields);
    unanswered.delete(form);
    forget(form, fields);
    follow(form, reply);
  } catch (problem) {
    showProblem(form, problem);
  } finally {
    form.removeAttribute("aria-busy");
  }
}

export function submit(event) {
  const { target: form, submitter: button } = event;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  send(form, fieldsOf(form, button));
}
