// Groups of copies, best first.

import { call } from "./api.js";
import { count, element } from "./dom.js";
import { pollSoon } from "./status.js";
import { tile } from "./tile.js";

const KINDS = {
  identical: "Identical files",
  copy: "Edited copies",
  text: "Nearly the same text",
};

/** The server compares once at a time, so a second visit waits for the first one's answer. */
let pending;

function section({ kind, members }) {
  const tiles = members.map((member, place) => tile(member, place === 0 ? "best" : ""));
  const heading = element("h2", {}, KINDS[kind], element("small", {}, String(members.length)));
  const grid = element("ul", { className: kind === "text" ? "grid texts" : "grid" }, ...tiles);
  return element("section", { className: `group ${kind}` }, heading, grid);
}

export async function findDuplicates(signal) {
  pending ??= call("POST", "duplicates").finally(() => (pending = undefined));
  pollSoon();
  const { groups, total, unchecked } = await pending.finally(() => signal.throwIfAborted());
  const notes = [
    groups.length < total && `These are ${groups.length} of ${count(total, "group")}; twinbit dups lists all.`,
    unchecked && `${count(unchecked, "image")} could not be read, and may have copies.`,
  ];
  return { sections: groups.map(section), note: notes.filter(Boolean).join(" ") };
}
