// Labelling the selection, training on the labels, and what training gained.

import { call } from "./api.js";
import { attempt, count, element, find, say } from "./dom.js";
import { change } from "./query.js";
import { clearSelection, selected } from "./selection.js";
import { onStatus, pollSoon, readStatus, status } from "./status.js";

const SET = "taught";
const [input, train] = [find("#label"), find("#train")];
/** The last training's outcome, by label. */
let gains = new Map();
/** Labels that have changed since the last training, or that it did not know. */
const untrained = new Set();
let lastLabel;
let drawn;

function searchBy(label) {
  const isLearned = status.sets.includes(SET) && !untrained.has(label);
  const how = isLearned ? { q: label, using: SET, label: "" } : { q: "", using: "", label };
  change({ ...how, terms: [], show: "" });
}

function describe(gain) {
  if (gain.after === null) return "too few to measure";
  return `held-out ${gain.before.toFixed(2)} → ${gain.after.toFixed(2)}`;
}

function chip({ label, images }) {
  const parts = [element("strong", {}, label), element("span", {}, count(images, "image"))];
  const gain = gains.get(label);
  if (gain) {
    const className = gain.after > gain.before ? "gain better" : "gain";
    parts.push(element("span", { className }, describe(gain)));
  }
  const button = element("button", { type: "button", onclick: () => searchBy(label) }, ...parts);
  return element("li", {}, button);
}

onStatus(() => {
  const entered = status.labels.filter((label) => label.entered);
  train.disabled = Boolean(status.activity.job);
  train.textContent = status.activity.job === "training" ? "Training…" : "Train";
  const fingerprint = JSON.stringify([status.labels, [...gains]]);
  if (fingerprint === drawn) return;
  drawn = fingerprint;
  find("#teaching").hidden = !entered.length;
  find("#gain-note").hidden = !gains.size;
  find("#entered").replaceChildren(...entered.map(chip));
  find("#known-labels").replaceChildren(...status.labels.map(({ label }) => new Option(label)));
});

find("#dock").onsubmit = (event) => {
  event.preventDefault();
  const adds = event.submitter.value === "add";
  attempt(async () => {
    const label = input.value.trim().toLowerCase();
    await call(adds ? "POST" : "DELETE", "labels", { label, keys: [...selected] });
    const images = count(selected.size, "image");
    say(find("#notice"), adds ? `Labelled ${images} “${label}”. Train to find more like them.` : "");
    untrained.add(label);
    gains.delete(label);
    lastLabel = label;
    clearSelection();
    await readStatus();
    train.focus();
  });
};

train.onclick = () =>
  attempt(async () => {
    Object.assign(train, { disabled: true, textContent: "Training…" });
    pollSoon();
    try {
      const { labels } = await call("POST", "train");
      gains = new Map(labels.map((outcome) => [outcome.label, outcome]));
      untrained.clear();
    } finally {
      await readStatus();
    }
    searchBy(gains.has(lastLabel) ? lastLabel : [...gains.keys()][0]);
  });
