// Keeps each element with data-live up to date. The server says when nothing has changed.

import { draftedIds, restore } from "./drafts.js";
import { morphChildren, parse } from "./morph.js";
import { call } from "./server.js";

const PAUSE_MS = 2000;
// A region that takes the server long to work out is asked for less often.
const REST_PER_MS_OF_WORK = 4;

const regions = new Map();

function addressOf(region) {
  const choices = region.querySelector("form[data-choices]");
  const address = new URL(region.dataset.live, location);
  for (const [name, value] of choices ? new FormData(choices) : []) {
    address.searchParams.set(name, value);
  }
  const drafted = draftedIds(region);
  if (drafted.length) address.searchParams.set("keep", drafted);
  return address;
}

async function update(region, state) {
  const address = addressOf(region);
  const asked = address.search;
  if (asked === state.asked) address.searchParams.set("since", state.revision);
  const turn = ++state.turn;
  const reply = await call(address);
  // Something newer was asked for, or a row was typed in that this reply may lack.
  if (!reply || turn !== state.turn || addressOf(region).search !== asked) return;
  morphChildren(region, parse(reply.html));
  restore();
  Object.assign(state, { asked: addressOf(region).search, revision: reply.revision });
  region.removeAttribute("aria-busy");
}

export async function refresh(region) {
  const state = regions.get(region);
  const status = document.getElementById("connection");
  const started = performance.now();
  clearTimeout(state.timer);
  try {
    if (!document.hidden) await update(region, state);
    status.textContent = "";
  } catch (problem) {
    const reason = problem.code === "unreachable" ? "The server does not answer." : problem.message;
    status.textContent = `Not up to date. ${reason}`;
  }
  const rest = Math.max(PAUSE_MS, REST_PER_MS_OF_WORK * (performance.now() - started));
  clearTimeout(state.timer);
  state.timer = setTimeout(refresh, rest, region);
}

export const refreshAll = () => [...regions.keys()].forEach(refresh);

export function watch() {
  for (const region of document.querySelectorAll("[data-live]")) regions.set(region, { turn: 0 });
  document.addEventListener("visibilitychange", refreshAll);
  refreshAll();
}
