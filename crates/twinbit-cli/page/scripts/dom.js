// Building the page. Captions, labels and names only ever become text nodes.

export const find = (selector, within = document) => within.querySelector(selector);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const fromTemplate = (id) => find(`#${id}`).content.firstElementChild.cloneNode(true);

/** Shows `text` in `node`, or hides the node if there is none. */
export function say(node, text) {
  node.textContent = text ?? "";
  node.hidden = !text;
}

export const count = (number, noun) =>
  `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

/** Runs `action`, and shows the cause if it fails. */
export async function attempt(action) {
  say(find("#trouble"), "");
  try {
    await action();
  } catch (error) {
    if (error.name === "AbortError") return;
    say(find("#trouble"), error.message);
    find("#trouble").scrollIntoView({ block: "center" });
  }
}
