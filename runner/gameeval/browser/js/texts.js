// The text that a page draws, in the DOM and on canvases. Whether it can be seen is tested by masking it.

import { wrapMethod } from "./patch.js";
import { isGone, shared } from "./realm.js";

const MAX_TEXTS = 1000;
const MAX_TEXT_LENGTH = 4000;
const MASK_NAME = "masked";
const canvasTexts = new Map();
const canvasNumbers = new WeakMap();
let canvasCount = 0;
// By a text's place and content, the span of it to mask.
const masks = new Map();
let lastTexts = null;
// For the page and each frame so far: its document, and the function that lists its texts.
const textSources = shared("textSources", () => []);
// Keeps the places of a frame apart from the page's.
let placePrefix = "";

/** Other characters of about the same width, so that the text around them stays where it is. */
function scrambled(text) {
  return text.replace(/\S/gu, (character) => {
    if (/\d/.test(character)) return character === "8" ? "0" : "8";
    return /x/i.test(character) ? "o" : "x";
  });
}

function watchCanvas(native) {
  return function (given, x, y, ...rest) {
    if (!canvasNumbers.has(this.canvas)) canvasNumbers.set(this.canvas, canvasCount++);
    const { e, f } = this.getTransform();
    const place = `${placePrefix}canvas ${canvasNumbers.get(this.canvas)} ${[x, y, e, f]}`;
    let text = `${given}`;
    canvasTexts.delete(place);
    canvasTexts.set(place, text);
    if (canvasTexts.size > MAX_TEXTS) canvasTexts.delete(canvasTexts.keys().next().value);
    const [start, end] = masks.get(`${place}\n${text}`) ?? [];
    if (end) text = text.slice(0, start) + scrambled(text.slice(start, end)) + text.slice(end);
    return Reflect.apply(native, this, [text, x, y, ...rest]);
  };
}

/** `spans` lists [place, text, start, end] for each part of a text that is not to be drawn as it is. */
export function installTexts(spans) {
  placePrefix = textSources.length ? `frame ${textSources.length} ` : "";
  textSources.push([document, ownTexts]);
  for (const [place, text, start, end] of spans) masks.set(`${place}\n${text}`, [start, end]);
  for (const type of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    for (const name of ["fillText", "strokeText"]) wrapMethod(type.prototype, name, watchCanvas);
  }
}

function* textNodes(parent, place) {
  for (const [index, node] of [...(parent.shadowRoot?.childNodes ?? []), ...parent.childNodes].entries()) {
    if (node.nodeType === Node.ELEMENT_NODE) yield* textNodes(node, `${place}/${index}`);
    else if (node.nodeType === Node.TEXT_NODE && node.data.trim() && parent.checkVisibility())
      yield [`${place}/${index}`, node];
  }
}

/** A highlight changes no node and no layout, so the game cannot react to it. */
function maskNodes(nodes) {
  if (!CSS.highlights.has(MASK_NAME)) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`::highlight(${MASK_NAME}) { color: transparent }`);
    document.adoptedStyleSheets.push(sheet);
  }
  const highlight = new Highlight();
  for (const [place, node] of nodes) {
    const [startOffset, endOffset] = masks.get(`${place}\n${node.data}`) ?? [];
    if (endOffset)
      highlight.add(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
  }
  CSS.highlights.set(MASK_NAME, highlight);
}

function ownTexts() {
  const nodes = document.body ? textNodes(document.body, `${placePrefix}body`).take(MAX_TEXTS).toArray() : [];
  if (masks.size) maskNodes(nodes);
  return [...nodes.map(([place, node]) => [place, node.data]), ...canvasTexts];
}

/** JSON of each text as [place, text], or null if the host has it already. Masks apply to the next frame. */
export function changedTexts() {
  const all = textSources.flatMap(([owner, list]) => (isGone(owner) ? [] : list()));
  const texts = JSON.stringify(
    all.filter(([, text]) => text.length <= MAX_TEXT_LENGTH && text.isWellFormed()),
  );
  if (texts === lastTexts) return null;
  lastTexts = texts;
  return texts;
}
