// The values that a page shows. They are state themselves, and they give names to minified variables.

import { readableWindows } from "../../browser/js/windows.js";

const SHOWN = /score|lives|level|points|moves|result|status|message/i;
const LABELLED = /([a-z]{3,})\W{0,3}?(-?\d+(?:\.\d+)?)/gi;
const drawn = {};

const labelled = (text) =>
  Array.from(text.slice(0, 5000).matchAll(LABELLED), ([, word, number]) => [
    word.toLowerCase(),
    Number(number),
  ]);

/** Note each number that is drawn after a word. The survey's episodes are its own, and no agent's. */
export function watchCanvasText() {
  const apply = (native, context, given) => {
    if (typeof given[0] === "string") Object.assign(drawn, Object.fromEntries(labelled(given[0])));
    return Reflect.apply(native, context, given);
  };
  for (const [, inner] of readableWindows()) {
    const { prototype } = inner.CanvasRenderingContext2D;
    prototype.fillText = new Proxy(prototype.fillText, { apply });
  }
}

/** Gives `[word, number]` for each number that follows a word, as in "Score: 12". */
export const labelledNumbers = () => [
  // biome-ignore lint/performance/useDomNodeTextContent: Only what is on show counts.
  ...readableWindows().flatMap(([, { document }]) => labelled(document.body?.innerText ?? "")),
  ...Object.entries(drawn),
];

/** Gives `[kind, selector, value]` for each element with a telling id or class. */
export function* shownValues(document) {
  for (const element of document.querySelectorAll("body [id], body [class]")) {
    const name = [element.id, ...element.classList].find((it) => SHOWN.test(it) && /^[a-z][\w-]*$/i.test(it));
    const selector = name && `${name === element.id ? "#" : "."}${name}`;
    const text = element.textContent.trim();
    if (!selector || text.length > 60 || document.querySelector(selector) !== element) continue;
    if (element.children.length > 1) continue;
    const digits = /^\D{0,12}?(\d+)/.exec(text)?.[1];
    const isCount = digits && !/result|status|message/i.test(name);
    yield isCount ? ["number", selector, Number(digits)] : ["text", selector, text];
  }
}
