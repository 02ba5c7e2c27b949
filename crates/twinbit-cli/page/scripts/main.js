// Starts the page. Each module binds its own part of it.

import { attempt, find } from "./dom.js";
import { change, query } from "./query.js";
import { readStatus } from "./status.js";
import "./filters.js";
import "./keyboard.js";
import "./results.js";
import "./search-box.js";
import "./teaching.js";
import "./uploads.js";

attempt(async () => {
  await readStatus();
  // The user may have started typing already.
  change({ q: find("#text").value || query.q }, { replace: true });
});
