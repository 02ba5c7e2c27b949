// What the collection holds, and the progress of long work.

import { call } from "./api.js";
import { attempt, count, find, say } from "./dom.js";

const POLL_MILLISECONDS = 500;
const JOBS = { indexing: "Looking for changes", training: "Training", comparing: "Comparing" };

export let status;
const listeners = [];
let timer;

/** `listener` is given the earlier status, if there was one. */
export const onStatus = (listener) => listeners.push(listener);

export const pictureAddress = (key, size) => `api/items/${key}/${size}?run=${status.run}`;

/** Asks for the status, and keeps asking while work is running. */
export async function readStatus() {
  const [latest, earlier] = [await call("GET", "status"), status];
  status = latest;
  show();
  listeners.forEach((listener) => listener(earlier));
  if (status.activity.job) pollSoon();
}

export function pollSoon() {
  clearTimeout(timer);
  const report = (error) => say(find("#trouble"), error.message);
  timer = setTimeout(() => readStatus().catch(report), POLL_MILLISECONDS);
}

function show() {
  const { job, step, indexing_error: error } = status.activity;
  find("#name").textContent = status.name || "twinbit";
  document.title = `${status.name} · twinbit`;
  const parts = [count(status.images, "image")];
  if (status.texts) parts.push(count(status.texts, "caption"));
  if (status.skipped) parts.push(count(status.skipped, "unreadable file"));
  const share = step?.total ? step.done / step.total : null;
  if (job) parts.push(share === null ? `${JOBS[job]}…` : `${step.name}: ${Math.floor(100 * share)}%`);
  find("#counts").textContent = parts.join(" · ");
  find("#refresh").hidden = Boolean(job);

  const bar = find("#progress");
  bar.hidden = !job;
  if (share === null) bar.removeAttribute("value");
  else bar.value = share;
  say(find("#stale"), error && `The folder could not be indexed: ${error}`);
}

find("#refresh").onclick = () => attempt(() => call("POST", "refresh").then(readStatus));
