// The current query. The address holds all of it but uploaded pictures, so Back and bookmarks work.

export const FILTERS = ["label", "under", "since", "until", "using"];
const FIELDS = ["q", "show", ...FILTERS];
const SIGNS = ["plus", "minus"];

/** `terms` are `{sign, key}` for items and `{sign, vector, preview, name}` for uploads. */
export const query = fromAddress();
const listeners = [];

export const onQuery = (listener) => listeners.push(listener);

/** Typing passes `replace`, so that it does not fill the history. */
export function change(changes, { replace = false } = {}) {
  Object.assign(query, changes);
  history[replace ? "replaceState" : "pushState"](query, "", toAddress());
  listeners.forEach((listener) => listener());
}

addEventListener("popstate", ({ state }) => change(state ?? fromAddress(), { replace: true }));

/** Searches by an item, or adds it to the query or subtracts it. */
export function useItem({ key, text }, action) {
  const [own, other] = text === undefined ? ["", "texts"] : ["texts", ""];
  if (SIGNS.includes(action)) {
    const terms = [...query.terms.filter((term) => term.key !== key), { sign: action, key }];
    change({ terms, show: query.show === "duplicates" ? own : query.show });
  } else {
    change({ q: "", terms: [{ sign: "plus", key }], show: action === "across" ? other : own });
  }
}

/** The query in the API's words: `terms`, which is empty if nothing is asked, and `limits`. */
export function toRequest() {
  const terms = {};
  const add = (name, value) => (terms[name] ??= []).push(value);
  // A sign counts only at the start of a word, which leaves "t-shirt" alone.
  for (const part of query.q.split(/\s+(?=[+-]\S|[+-]$)/)) {
    const [, sign, text] = part.trim().match(/^([+-]?)\s*(.*)$/s);
    if (text) add(sign === "-" ? "minus" : "plus", text);
  }
  for (const { sign, key, vector } of query.terms) {
    add(`${sign}_${vector ? "vectors" : "items"}`, vector ?? key);
  }
  const limits = Object.fromEntries(FILTERS.map((name) => [name, query[name]]).filter(([, is]) => is));
  if (limits.label) limits.label = [limits.label];
  return { terms, limits: { ...limits, find: query.show === "texts" ? "texts" : "images" } };
}

function fromAddress() {
  const given = new URLSearchParams(location.search);
  const terms = SIGNS.flatMap((sign) => given.getAll(sign).map((key) => ({ sign, key: +key })));
  return { ...Object.fromEntries(FIELDS.map((name) => [name, given.get(name) ?? ""])), terms };
}

function toAddress() {
  const fields = FIELDS.map((name) => [name, query[name]]);
  const pairs = [...fields, ...query.terms.map(({ sign, key }) => [sign, key])];
  const text = new URLSearchParams(pairs.filter(([, value]) => value)).toString();
  return text ? `?${text}` : location.pathname;
}
