// Shows times in the reader's own zone, or as an age.

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const AGE = new Intl.RelativeTimeFormat("en", { style: "short" });
const MINUTES = { day: 1440, hour: 60, minute: 1 };

function ageOf(moment) {
  const minutes = (Date.now() - moment) / 60_000;
  const unit = Object.keys(MINUTES).find((name) => minutes >= MINUTES[name]);
  return unit ? AGE.format(-Math.floor(minutes / MINUTES[unit]), unit) : "just now";
}

export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.textContent = time.hasAttribute("data-age") ? ageOf(moment) : MOMENT.format(moment);
  }
}
