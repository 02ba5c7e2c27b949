// The search box: its text, the pictures and captions that are part of the query, and the tabs.

import { call } from "./api.js";
import { find, fromTemplate } from "./dom.js";
import { change, onQuery, query } from "./query.js";
import { onStatus, pictureAddress, status } from "./status.js";

const PAUSE_MILLISECONDS = 90;
const input = find("#text");
const tabs = [...find("#tabs").children];
let pause;
let drawnTerms;

function submit() {
  clearTimeout(pause);
  const show = query.show === "duplicates" ? "" : query.show;
  change({ q: input.value, show }, { replace: query.q !== "" });
}

input.oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(submit, PAUSE_MILLISECONDS);
};
input.onkeydown = ({ key }) => {
  if (key === "Backspace" && !input.value && query.terms.length) {
    change({ terms: query.terms.slice(0, -1) });
  }
};
find("#search").onsubmit = (event) => {
  event.preventDefault();
  submit();
};
for (const tab of tabs) tab.onclick = () => change({ show: tab.value, q: input.value });

function chip(term) {
  const node = fromTemplate("term");
  const isAdded = term.sign === "plus";
  const replaceBy = (...terms) => {
    change({ terms: query.terms.flatMap((other) => (other === term ? terms : [other])) });
    input.focus();
  };
  const [sign, image, words] = [".sign", "img", "span"].map((part) => find(part, node));
  node.classList.add(term.sign);
  find("use", sign).setAttribute("href", `#${term.sign}`);
  sign.title = sign.ariaLabel = isAdded ? "Subtract it instead" : "Add it instead";
  sign.onclick = () => replaceBy({ ...term, sign: isAdded ? "minus" : "plus" });
  find(".remove", node).onclick = () => replaceBy();

  const showPicture = (address, name) => {
    image.onload = () => (image.hidden = false);
    image.onerror = () => (words.textContent = name);
    Object.assign(image, { src: address, alt: name, title: name });
  };
  if (term.vector) {
    showPicture(term.preview, term.name);
  } else {
    call("GET", `items/${term.key}`).then(
      ({ key, path, text }) =>
        path ? showPicture(pictureAddress(key, "thumbnail"), path) : (words.textContent = text),
      () => (words.textContent = "gone"),
    );
  }
  return node;
}

onQuery(() => {
  if (input.value !== query.q) input.value = query.q;
  if (drawnTerms !== query.terms) find("#terms").replaceChildren(...query.terms.map(chip));
  drawnTerms = query.terms;
  for (const tab of tabs) tab.ariaCurrent = String(tab.value === query.show);
});

onStatus(() => (find("#tabs [value=texts]").hidden = !status.texts));
