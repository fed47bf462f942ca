// Connects the page to the scripts. They move text about; the server works everything out.

import { click, closeOnEscape } from "./controls.js";
import { remember, restore } from "./drafts.js";
import { send, submit } from "./forms.js";
import { moveInColumn, paste } from "./grid.js";
import { refresh, watch } from "./live.js";
import { showCarried } from "./messages.js";
import { localiseTimes } from "./times.js";

function change({ target: field }) {
  if (field.form?.hasAttribute("data-choices")) refresh(field.closest("[data-live]"));
  if (field.type === "file") field.form.querySelector("[data-about-file]")?.replaceChildren();
  if (field.closest("[data-send-on-change]")) field.form.requestSubmit();
}

// The sign-in link carries its token in the fragment.
function followLink() {
  const form = document.getElementById("sign-in");
  const link = location.hash.slice(1);
  if (!form || !link || document.getElementById(link)) return;
  history.replaceState(null, "", location.pathname);
  send(form, { link });
}

for (const [type, listener] of Object.entries({ change, click, input: remember, paste, submit })) {
  document.addEventListener(type, listener);
}
for (const listener of [closeOnEscape, moveInColumn]) document.addEventListener("keydown", listener);
addEventListener("hashchange", followLink);

localiseTimes(document);
setInterval(localiseTimes, 30_000, document);
showCarried();
restore();
followLink();
watch();
