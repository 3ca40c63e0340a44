// Finds the characters that a page shows and that no font has, in the DOM and on canvases.

import { beforeMethod } from "../../browser/js/patch.js";

const MAX_ELEMENTS = 5000;
const MAX_CHARACTERS = 20_000;
const SIDE = 32;
// No font has it, so it is drawn as any missing character is.
const UNASSIGNED = "\u{10FFFD}";
const INVISIBLE = /[\s\p{Cc}\p{Cf}\p{Cs}\p{M}\p{Default_Ignorable_Code_Point}\u2800]/u;
const { fillText } = OffscreenCanvasRenderingContext2D.prototype;

function* shownElements(root) {
  for (const element of root.querySelectorAll("*")) {
    if (element.checkVisibility({ visibilityProperty: true })) yield element;
    if (element.shadowRoot) yield* shownElements(element.shadowRoot);
  }
}

/** Each text of an element's own, with the style that it is drawn in. */
function* textsOf(element) {
  const style = getComputedStyle(element);
  for (const node of element.childNodes) if (node.nodeType === Node.TEXT_NODE) yield [node.data, style];
  if (element.matches("input, textarea, select")) {
    yield [element.selectedOptions?.[0]?.text ?? (element.value || element.placeholder || ""), style];
  }
  for (const pseudo of ["::before", "::after"]) {
    const added = getComputedStyle(element, pseudo);
    if (added.content.startsWith('"')) yield [added.content, added];
  }
}

/** Gives a function that lists the missing characters among those shown since it was last called. */
export function watchGlyphs() {
  const known = new Set();
  let untested = [];
  let pen;
  const add = (text, font) => {
    const sized = font.replace(/[\d.]+px/, `${SIDE * 0.75}px`);
    for (const character of text) {
      if (known.has(sized + character) || known.size > MAX_CHARACTERS || INVISIBLE.test(character)) continue;
      known.add(sized + character);
      untested.push([character, sized]);
    }
  };
  const drawing = (character) => {
    pen.clearRect(0, 0, SIDE, SIDE);
    fillText.call(pen, character, 0, SIDE * 0.75);
    return `${pen.measureText(character).width} ${pen.getImageData(0, 0, SIDE, SIDE).data.join()}`;
  };
  const isMissing = ([character, font]) => {
    pen ??= new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true });
    pen.font = font;
    const isAsWide = pen.measureText(character).width === pen.measureText(UNASSIGNED).width;
    return isAsWide && drawing(character) === drawing(UNASSIGNED);
  };
  for (const type of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    for (const name of ["fillText", "strokeText"]) {
      beforeMethod(type.prototype, name, ({ font }, [text]) => typeof text === "string" && add(text, font));
    }
  }
  return () => {
    for (const element of shownElements(document).take(MAX_ELEMENTS)) {
      for (const [text, { fontStyle, fontWeight, fontFamily }] of textsOf(element)) {
        add(text, `${fontStyle} ${fontWeight} 1px ${fontFamily}`);
      }
    }
    const missing = untested.filter(isMissing).map(([character]) => character);
    untested = [];
    return missing;
  };
}
