// The grid of hits, a page at a time, with a mark where they stop being relevant.

import { call } from "./api.js";
import { attempt, element, find, say } from "./dom.js";
import { findDuplicates } from "./duplicates.js";
import { FILTERS, onQuery, query, toRequest } from "./query.js";
import { onStatus, status } from "./status.js";
import { tile } from "./tile.js";

const PAGE = 60;
const MAX_DEPTH = 10_000;
const [results, more, empty] = ["#results", "#more", "#empty"].map((id) => find(id));

/** The search whose hits are shown or awaited. */
let current;

async function fetchPage({ request: { terms, limits }, offset, stop }) {
  const paging = { ...limits, offset, k: PAGE };
  if (Object.keys(terms).length) return call("POST", "search", { ...terms, ...paging }, stop.signal);
  const { items } = await call("GET", `items?${new URLSearchParams(paging)}`, undefined, stop.signal);
  return { hits: items, warnings: [] };
}

async function showPage(search) {
  const { hits, warnings } = await fetchPage(search);
  if (search.offset === 0) {
    results.replaceChildren(search.grid);
    say(find("#notice"), warnings.join(". "));
    explainIfEmpty(hits);
  }
  // The collection may have changed between two pages.
  for (const hit of hits.filter(({ key }) => !search.keys.has(key))) {
    if (hit.relevant === false && search.keys.size && !search.isPastCutOff) {
      search.grid.append(element("li", { className: "cut-off" }, "Probably not relevant from here on"));
    }
    search.isPastCutOff ||= hit.relevant === false;
    search.keys.add(hit.key);
    search.grid.append(tile(hit));
  }
  search.offset += PAGE;
  search.hasMore = hits.length === PAGE && search.offset + PAGE <= MAX_DEPTH;
  more.hidden = !search.hasMore || results.hidden;
}

async function showDuplicates({ stop }) {
  results.replaceChildren();
  more.hidden = results.hidden = true;
  explain("Looking for duplicates…", "Nothing is changed or deleted.");
  const { sections, note } = await findDuplicates(stop.signal);
  results.replaceChildren(...sections);
  results.hidden = false;
  say(find("#notice"), note);
  if (sections.length) empty.hidden = true;
  else explain("No duplicates", "No two files or captions here are copies of each other.");
}

function explain(title, detail, { hasNearest = false } = {}) {
  find("h2", empty).textContent = title;
  find("p", empty).textContent = detail;
  find("#anyway").hidden = !hasNearest;
  empty.hidden = false;
}

function explainIfEmpty([best]) {
  empty.hidden = true;
  results.hidden = best?.relevant === false;
  if (results.hidden) {
    explain("Nothing matches", "Even the nearest results are probably something else.", { hasNearest: true });
  } else if (!best && FILTERS.some((name) => query[name])) {
    explain("Nothing matches", "Nothing passes these filters.");
  } else if (!best && status.activity.job === "indexing") {
    explain("Indexing…", "Pictures appear here as they are read.");
  } else if (!best) {
    explain("Nothing here", "Put pictures into the folder, then look for changes.");
  }
}

function load(search) {
  results.ariaBusy = "true";
  return attempt(async () => {
    try {
      await (query.show === "duplicates" ? showDuplicates(search) : showPage(search));
    } catch (error) {
      // The earlier query's hits must not pass for this one's.
      if (search === current && search.offset === 0) more.hidden = empty.hidden = results.hidden = true;
      throw error;
    } finally {
      if (search === current) results.ariaBusy = "false";
    }
  });
}

function start() {
  current?.stop.abort();
  const grid = element("ul", { className: query.show === "texts" ? "grid texts" : "grid" });
  current = { request: toRequest(), stop: new AbortController(), offset: 0, keys: new Set(), grid };
  load(current);
}

more.onclick = () => results.ariaBusy === "true" || load(current);
find("#anyway").onclick = () => {
  [empty.hidden, results.hidden, more.hidden] = [true, false, !current.hasMore];
  find(".open", results).focus();
};
// Scrolling brings more only while the hits are worth seeing.
const whenNear = (entries) => entries.at(-1).isIntersecting && !current.isPastCutOff && more.click();
new IntersectionObserver(whenNear, { rootMargin: "400px" }).observe(more);

onQuery(() => {
  scrollTo(0, 0);
  start();
});
onStatus((earlier) => {
  if (!earlier || query.show === "duplicates") return;
  const hasGrown = earlier.images !== status.images;
  const hasEnded = earlier.activity.job === "indexing" && !status.activity.job;
  // A full screen that the user may be working on is left alone until indexing ends.
  const isUntouched = scrollY === 0 && !results.contains(document.activeElement);
  const isSparse = current.keys.size < PAGE;
  if (isUntouched && (hasEnded || (hasGrown && isSparse))) start();
});
