// The large view of one hit.

import { call } from "./api.js";
import { element, find, say } from "./dom.js";
import { useItem } from "./query.js";
import { pictureAddress, status } from "./status.js";

const dialog = find("#viewer");
const [image, words] = [find("img", dialog), find("blockquote", dialog)];
let shown;

function neighbour(step) {
  const tiles = [...document.querySelectorAll("#results .tile")];
  return tiles[tiles.indexOf(shown) + step];
}

function showFacts({ path, captions = [], labels, taken, score, id }) {
  const facts = {
    Captions: captions,
    Labels: [labels.join(", ")],
    Taken: [taken],
    Path: [path],
    Id: [id],
    Score: [score?.toFixed(3)],
  };
  const rows = Object.entries(facts)
    .filter(([, values]) => values[0])
    .flatMap(([name, values]) => [element("dt", {}, name), ...values.map((value) => element("dd", {}, value))]);
  find("dl", dialog).replaceChildren(...rows);
}

function showPicture(tile) {
  const { key, path } = tile.hit;
  // The thumbnail is there at once, and stands in until the large picture has come.
  Object.assign(image, { src: pictureAddress(key, "thumbnail"), alt: path });
  const large = element("img", { src: pictureAddress(key, "picture") });
  large.onload = () => tile === shown && (image.src = large.src);
  large.onerror = () =>
    call("GET", `items/${key}/picture`).catch((error) => {
      if (tile !== shown) return;
      image.hidden = true;
      say(words, error.message);
    });
}

export function openViewer(tile) {
  if (!tile) return;
  shown = tile;
  const { hit } = tile;
  const isImage = hit.path !== undefined;
  image.hidden = !isImage;
  say(words, hit.text);
  if (isImage) showPicture(tile);
  find("h2", dialog).textContent = hit.path?.split("/").pop() ?? "Caption";
  showFacts(hit);
  // Its labels may have changed since the search.
  const update = (item) => tile === shown && showFacts({ ...hit, ...item });
  call("GET", `items/${hit.key}`).then(update, () => {});
  say(find("[value=across]", dialog), isImage ? status.texts && "Find captions" : "Find images");
  find("#previous").hidden = !neighbour(-1);
  find("#next").hidden = !neighbour(1);
  if (!dialog.open) dialog.showModal();
}

find("#previous").onclick = () => openViewer(neighbour(-1));
find("#next").onclick = () => openViewer(neighbour(1));
find("#close").onclick = () => dialog.close();
for (const button of find("#viewer-actions").children) {
  button.onclick = () => {
    dialog.close();
    useItem(shown.hit, button.value);
  };
}
dialog.onclose = () => find(".open", shown).focus();
addEventListener("keydown", ({ key }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (dialog.open && step) openViewer(neighbour(step));
});
