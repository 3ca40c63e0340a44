// Pseudo-classes for states that are kept here and not by the browser, such as :fullscreen and :defined.
// Each is rewritten, in the page's style sheets and in the game's queries, to a selector that matches the same.

import { allRoots, onEnter } from "./elements.js";
import { afterMethod, once, replaceMethod } from "./patch.js";
import { onRender, onShow } from "./phases.js";

const rewrites = new Map();
const writtenSelectors = new WeakMap();
// For each style sheet: the rules that may need rewriting, and the count of rewrites when they last were.
const searchedSheets = new WeakMap();
const KEPT_STATES = /:(defined|(-webkit-)?full-?screen|state\()/;
let rewriteCount = 0;

function rewriteSelector(selector) {
  let text = selector;
  for (const [pattern, replacement] of rewrites) text = text.replace(pattern, replacement);
  return text;
}

function rulesIn(parent) {
  try {
    return [...(parent?.cssRules ?? [])];
  } catch {
    // A sheet from another origin cannot be read.
    return [];
  }
}

function* stateRules(parent) {
  for (const rule of rulesIn(parent)) {
    if (writtenSelectors.has(rule) || KEPT_STATES.test(rule.selectorText)) yield rule;
    yield* stateRules(rule.styleSheet ?? rule);
  }
}

function rewriteSheet(sheet) {
  let search = searchedSheets.get(sheet);
  if (!search) {
    search = { rules: [...stateRules(sheet)], rewrittenAt: -1 };
    searchedSheets.set(sheet, search);
  }
  if (search.rewrittenAt === rewriteCount) return;
  search.rewrittenAt = rewriteCount;
  for (const rule of search.rules) {
    if (!writtenSelectors.has(rule)) writtenSelectors.set(rule, rule.selectorText);
    rule.selectorText = rewriteSelector(writtenSelectors.get(rule));
  }
}

function rewriteSheets(roots = allRoots()) {
  for (const root of roots)
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) rewriteSheet(sheet);
}

const startRewriting = once(() => {
  const queries = ["querySelector", "querySelectorAll", "matches", "webkitMatchesSelector", "closest"];
  for (const type of [Element, Document, DocumentFragment]) {
    for (const name of queries) {
      replaceMethod(type.prototype, name, (_, [selector], native) =>
        native(KEPT_STATES.test(selector) ? rewriteSelector(`${selector}`) : selector),
      );
    }
  }
  for (const name of ["insertRule", "replace", "replaceSync"]) {
    afterMethod(
      CSSStyleSheet.prototype,
      name,
      (sheet, [css]) => KEPT_STATES.test(css) && searchedSheets.delete(sheet),
    );
  }
  onEnter((element) => element.sheet && rewriteSheet(element.sheet));
  onRender(rewriteSheets);
  onShow(rewriteSheets);
});

/** From now on, read the pseudo-class `pattern` as `replacement`. `roots` are the trees to change at once. */
export function rewritePseudoClass(pattern, replacement, roots) {
  startRewriting();
  rewrites.set(pattern, replacement);
  rewriteCount++;
  rewriteSheets(roots);
}
