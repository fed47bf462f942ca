// Keeps each element with data-live up to date. The heading is polled, and the others follow it.

import { draftedIds, restore } from "./drafts.js";
import { signInLink } from "./messages.js";
import { morphChildren, parse } from "./morph.js";
import { call } from "./server.js";

const POLL_MS = 2000;
// A part that takes the server long to work out is asked for less often.
const REST_PER_MS_OF_WORK = 3;

class Region {
  turn = 0;
  readyAt = 0;

  constructor(element) {
    this.element = element;
  }

  get address() {
    const address = new URL(this.element.dataset.live, location);
    const choices = this.element.querySelector("form[data-choices]");
    for (const choice of choices ? new FormData(choices) : []) address.searchParams.set(...choice);
    const drafted = draftedIds(this.element);
    if (drafted.length) address.searchParams.set("keep", drafted);
    return address;
  }

  async refresh({ ifChanged = false } = {}) {
    const [turn, started, address] = [++this.turn, performance.now(), this.address];
    const asked = address.search;
    if (ifChanged && this.revision) address.searchParams.set("since", this.revision);
    this.readyAt = Infinity;
    const reply = await call(address).catch((problem) => problem);
    if (turn !== this.turn) return;
    const now = performance.now();
    this.readyAt = now + REST_PER_MS_OF_WORK * (now - started);
    this.problem = reply instanceof Error ? reply : null;
    // Typing may have begun in a row that this reply lacks.
    if (this.address.search !== asked) return this.refresh();
    if (reply.html !== undefined) this.show(reply);
    showConnection();
  }

  show({ html, revision }) {
    morphChildren(this.element, parse(html));
    restore();
    this.revision = revision;
    this.element.removeAttribute("aria-busy");
  }
}

const regions = [...document.querySelectorAll("[data-live]")].map((element) => new Region(element));

function showConnection() {
  const problem = regions.find((region) => region.problem)?.problem;
  const reason = problem?.code === "unreachable" ? "The server does not answer." : problem?.message;
  const words = problem ? `Not up to date. ${reason} ` : "";
  const box = document.getElementById("connection");
  // Else a screen reader would repeat it at every poll.
  if (box.firstChild?.data === words) return;
  box.textContent = words;
  if (problem?.code === "unauthorized") box.append(signInLink());
}

async function poll() {
  const [heading, ...others] = regions;
  if (!document.hidden) {
    await heading.refresh({ ifChanged: true });
    for (const region of heading.problem ? [] : others) {
      const stale = region.problem || region.revision !== heading.revision;
      if (stale && performance.now() >= region.readyAt) region.refresh();
    }
  }
  setTimeout(poll, POLL_MS);
}

export const refresh = (element) => regions.find((region) => region.element === element).refresh();
export const refreshAll = () => regions.forEach((region) => region.refresh());

export function watch() {
  refreshAll();
  if (regions.length) setTimeout(poll, POLL_MS);
}
