// Moving through the grid, and acting on the focused tile, by keys.

import { find } from "./dom.js";
import { useItem } from "./query.js";
import { clearSelection, toggle } from "./selection.js";

const ITEM_ACTIONS = { m: "like", "+": "plus", "=": "plus", "-": "minus" };
const tiles = () => [...document.querySelectorAll("#results .tile")];
const focus = (tile) => tile && find(".open", tile).focus();

/** The nearest tile in the next row above or below. Rows break at the cut-off and between groups. */
function inNextRow(tile, direction) {
  const from = tile.getBoundingClientRect();
  const distance = (other) => {
    const { top, left } = other.getBoundingClientRect();
    const down = (top - from.top) * direction;
    return down > 1 ? down * innerWidth + Math.abs(left - from.left) : Infinity;
  };
  const ranked = tiles().map((other) => [distance(other), other]).sort(([a], [b]) => a - b);
  return ranked.find(([gap]) => gap < Infinity)?.[1];
}

function actionOnTile(tile, { key, shiftKey }) {
  const beside = (step) => tiles()[tiles().indexOf(tile) + step];
  const itemAction = ITEM_ACTIONS[key.toLowerCase()];
  const search = () => {
    useItem(tile.hit, itemAction);
    find("#text").focus();
  };
  if (itemAction) return search;
  return {
    ArrowLeft: () => focus(beside(-1)),
    ArrowRight: () => focus(beside(1)),
    ArrowUp: () => (inNextRow(tile, -1) ? focus(inNextRow(tile, -1)) : find("#text").focus()),
    ArrowDown: () => focus(inNextRow(tile, 1)),
    " ": () => tile.hit.path && toggle(tile, shiftKey),
  }[key];
}

function actionFor(event) {
  const { key, target } = event;
  if (target.id === "text") return key === "ArrowDown" ? () => focus(tiles()[0]) : undefined;
  if (target.matches("input, select")) return undefined;
  const anywhere = {
    "/": () => {
      find("#text").focus();
      find("#text").select();
    },
    l: () => find("#label").focus(),
    escape: clearSelection,
  };
  const tile = target.closest(".tile");
  return anywhere[key.toLowerCase()] ?? (tile && actionOnTile(tile, event));
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || find("#viewer").open) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
// Firefox clicks a button when Space comes up, even if its press was taken.
addEventListener("keyup", (event) => event.key === " " && event.target.closest(".tile") && event.preventDefault());
