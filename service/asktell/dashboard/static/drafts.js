// Keeps what is typed into a form with data-drafts until it is saved, through reloads too.

const keyOf = (form) => `asktell draft ${form.dataset.drafts}`;
const read = (form) => JSON.parse(localStorage.getItem(keyOf(form)) ?? "{}");

function write(form, drafts) {
  if (Object.keys(drafts).length) localStorage.setItem(keyOf(form), JSON.stringify(drafts));
  else localStorage.removeItem(keyOf(form));
}

export function initialValue(field) {
  if (!field.options) return field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0]).value;
}

export function remember({ target: field }) {
  if (!field.form?.dataset.drafts || !field.name) return;
  const drafts = { ...read(field.form), [field.name]: field.value };
  if (field.value === initialValue(field)) delete drafts[field.name];
  write(field.form, drafts);
}

export function restore() {
  for (const form of document.querySelectorAll("form[data-drafts]")) {
    for (const [name, value] of Object.entries(read(form))) {
      const field = form.elements.namedItem(name);
      if (field && field.value === initialValue(field)) field.value = value;
    }
  }
}

// Only what was sent: more may have been typed while the request was on its way.
export function forget(form, sent) {
  if (!form.dataset.drafts) return;
  const drafts = read(form);
  for (const [name, value] of Object.entries(sent)) {
    const field = form.elements.namedItem(name);
    if (field?.value === value) field.value = initialValue(field);
    if (drafts[name] === value) delete drafts[name];
  }
  write(form, drafts);
}

// The points that have something typed in, which stay on show whatever happens to them.
export function draftedIds(region) {
  const form = region.querySelector("form[data-drafts]");
  const names = form ? Object.keys(read(form)) : [];
  return [...new Set(names.map((name) => name.split("/")[2]))];
}
