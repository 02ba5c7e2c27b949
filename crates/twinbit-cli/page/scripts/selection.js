// The images that are selected for a label. The selection lasts through searches.

import { find } from "./dom.js";

export const selected = new Set();
let lastToggled;

const imageTiles = () => [...document.querySelectorAll("#results .tile:not(.text)")];

export function showSelected(tile) {
  const isSelected = selected.has(tile.hit.key);
  tile.classList.toggle("selected", isSelected);
  find(".select", tile).ariaChecked = String(isSelected);
}

function showAll() {
  imageTiles().forEach(showSelected);
  find("#dock").hidden = !selected.size;
  find("#selected").textContent = `${selected.size} selected`;
}

/** With `isRange`, the tiles back to the last toggled one follow suit. */
export function toggle(tile, isRange) {
  const tiles = imageTiles();
  const ends = [tile, isRange && tiles.includes(lastToggled) ? lastToggled : tile];
  const places = ends.map((end) => tiles.indexOf(end));
  const action = selected.has(tile.hit.key) ? "delete" : "add";
  for (const { hit } of tiles.slice(Math.min(...places), Math.max(...places) + 1)) {
    selected[action](hit.key);
  }
  lastToggled = tile;
  showAll();
}

export function clearSelection() {
  selected.clear();
  showAll();
}

find("#deselect").onclick = clearSelection;
