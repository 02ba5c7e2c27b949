// The menus and dates that narrow a search. Those that the collection has no use for stay hidden.

import { find } from "./dom.js";
import { FILTERS, change, onQuery, query } from "./query.js";
import { onStatus, status } from "./status.js";

const form = find("#filters");
const fields = form.elements;

function fill(menu, anyText, choices) {
  const fingerprint = JSON.stringify(choices);
  // Redrawing would close a menu that is open.
  if (menu.dataset.choices === fingerprint) return;
  menu.dataset.choices = fingerprint;
  menu.replaceChildren(new Option(anyText, ""), ...choices.map((choice) => new Option(...choice)));
  menu.hidden = !choices.length;
}

function showValues() {
  for (const name of FILTERS) {
    if (fields[name].value !== query[name]) fields[name].value = query[name];
    fields[name].classList.toggle("set", Boolean(query[name]));
  }
  find("[type=reset]", form).hidden = !FILTERS.some((name) => query[name]);
  form.hidden = query.show === "duplicates";
}

form.onchange = ({ target }) => {
  // A year that is still being typed is no date yet.
  if (target.type !== "date" || !target.value.startsWith("0")) change({ [target.name]: target.value });
};
form.onreset = (event) => {
  event.preventDefault();
  change(Object.fromEntries(FILTERS.map((name) => [name, ""])));
};

onQuery(showValues);
onStatus(() => {
  const labels = status.labels.map(({ label, images }) => [`${label} (${images})`, label]);
  fill(fields.label, "Any label", labels);
  fill(fields.under, "Any folder", status.folders.map((folder) => [folder, folder]));
  const ranking = (set) => [set === "taught" ? "Rank by your labels" : `Rank by ${set}`, set];
  fill(fields.using, "Rank by meaning", status.sets.map(ranking));
  for (const date of [fields.since, fields.until]) date.parentElement.hidden = !status.taken;
  showValues();
});
