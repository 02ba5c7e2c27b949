// One image or caption in a grid.

import { find, fromTemplate } from "./dom.js";
import { useItem } from "./query.js";
import { showSelected, toggle } from "./selection.js";
import { pictureAddress } from "./status.js";
import { openViewer } from "./viewer.js";

/** The node keeps its hit as `hit`. */
export function tile(hit, badge = hit.exact ? "exact words" : "") {
  const node = Object.assign(fromTemplate("tile"), { hit });
  const [open, image, words] = [".open", "img", ".words"].map((part) => find(part, node));
  open.ariaLabel = hit.path ?? hit.text;
  open.onclick = (event) => {
    const selects = event.shiftKey || event.ctrlKey || event.metaKey;
    if (selects && hit.path) toggle(node, event.shiftKey);
    else openViewer(node);
  };
  for (const button of find(".actions", node).children) {
    button.onclick = () => useItem(hit, button.value);
  }
  find(".badge", node).textContent = badge || (hit.score?.toFixed(2) ?? "");
  find(".badge", node).classList.toggle("marked", Boolean(badge));
  node.classList.toggle("weak", hit.relevant === false);

  if (hit.path === undefined) {
    node.classList.add("text");
    words.textContent = hit.text;
    image.remove();
    find(".select", node).remove();
    return node;
  }
  const name = hit.path.split("/").pop();
  Object.assign(find(".name", node), { textContent: name, title: hit.path });
  image.onerror = () => {
    image.remove();
    words.textContent = hit.captions[0] ?? "No picture";
  };
  image.src = pictureAddress(hit.key, "thumbnail");
  find(".select", node).onclick = (event) => toggle(node, event.shiftKey);
  showSelected(node);
  return node;
}
