// Pictures that are chosen, dropped or pasted. Each is embedded once, and searched by its vector.

import { call } from "./api.js";
import { attempt, find } from "./dom.js";
import { change, query } from "./query.js";

const chooser = find("#file");
const dropZone = find("#drop");

async function toTerm(file) {
  const { vector } = await call("POST", "embed", file);
  return { sign: "plus", vector, name: file.name, preview: URL.createObjectURL(file) };
}

function searchBy(files) {
  if (!files.length) return;
  attempt(async () => {
    const terms = await Promise.all([...files].map(toTerm));
    change({ terms: [...query.terms, ...terms], show: query.show === "texts" ? "texts" : "" });
  });
}

find("#choose").onclick = () => chooser.click();
chooser.onchange = () => {
  searchBy(chooser.files);
  chooser.value = "";
};

addEventListener("paste", (event) => {
  if (event.clipboardData.files.length) event.preventDefault();
  searchBy(event.clipboardData.files);
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  dropZone.hidden = false;
});
dropZone.ondragleave = () => (dropZone.hidden = true);
addEventListener("drop", (event) => {
  if (event.dataTransfer.files.length) event.preventDefault();
  dropZone.hidden = true;
  searchBy(event.dataTransfer.files);
});
