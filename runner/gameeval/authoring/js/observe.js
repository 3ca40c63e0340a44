// Watches a game for `check`, in the same way in a sealed page and in a plain one.

import { afterMethod, afterSetter, beforeMethod } from "../../browser/js/patch.js";
import { watchGlyphs } from "./glyphs.js";

// A sealed page draws the lists of these itself, and a plain one opens a window for them.
const PICKERS = "select, input:is([type=color], [type=date], [type=file], [type=month], [type=time], [list])";

function kindOf(target) {
  if (target === globalThis) return "window";
  if (target === document) return "document";
  if (target instanceof Element) return `<${target.localName}>`;
  return Object.prototype.toString.call(target).slice(8, -1);
}

function textOf(value) {
  try {
    return String(value).slice(0, 300).toWellFormed();
  } catch {
    return "an exception";
  }
}

/** The window and each prototype that can have properties such as `onload`. */
function handlerOwners() {
  const classes = Object.getOwnPropertyNames(globalThis).filter((name) => /^[A-Z]/.test(name));
  const prototypes = classes.map((name) => globalThis[name]?.prototype);
  return new Set([globalThis, ...prototypes.filter((prototype) => prototype instanceof EventTarget)]);
}

function watchEvents(report) {
  const hear = ({ currentTarget, type }) => report("heard", `${type} on ${kindOf(currentTarget)}`);
  // Just ahead of the game's own listener, so that it hears what that would.
  const listen = (target, type, capture = false) => {
    if (!(target instanceof EventTarget)) return;
    report("listens", `${type} on ${kindOf(target)}`);
    addEventListener.call(target, type, hear, { capture, passive: true });
  };
  beforeMethod(EventTarget.prototype, "addEventListener", (target, [type, listener, options]) => {
    if (listener) listen(target ?? globalThis, textOf(type), options === true || Boolean(options?.capture));
  });
  for (const owner of handlerOwners()) {
    for (const [name, { set, configurable }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (!name.startsWith("on") || !set || !configurable) continue;
      afterSetter(owner, name, (target = globalThis) => target[name] && listen(target, name.slice(2)));
    }
  }
  // A handler in markup goes through no setter.
  const readMarkup = (node) => {
    for (const element of node instanceof Element ? [node, ...node.querySelectorAll("*")] : []) {
      for (const name of element.getAttributeNames()) {
        if (name.startsWith("on") && name in element) listen(element, name.slice(2));
      }
    }
  };
  new MutationObserver((records) => {
    for (const { addedNodes } of records) addedNodes.forEach(readMarkup);
  }).observe(document, { childList: true, subtree: true });
}

function watchFaults(report) {
  const failed = (event) => {
    if (event instanceof ErrorEvent) report("threw", textOf(event.error ?? event.message));
    else if (event.target instanceof Element) {
      const address = event.target.currentSrc || event.target.src || event.target.href;
      if (address) report("failed", textOf(address));
    }
  };
  addEventListener("error", failed, true);
  addEventListener("unhandledrejection", ({ reason }) => report("threw", textOf(reason)));
  beforeMethod(console, "error", (_, parts) => report("logged", textOf(parts.map(textOf).join(" "))));
}

/** Start to report, each thing once. Gives a function that reports what can only be seen by looking. */
export function observe(send) {
  const sent = new Set();
  const report = (kind, text) => {
    if (sent.has(kind + text) || sent.size > 5000) return;
    sent.add(kind + text);
    send(kind, text);
  };
  let draws = 0;
  afterMethod(Math, "random", () => draws++);
  afterMethod(Crypto.prototype, "getRandomValues", () => draws++);
  addEventListener("focusin", ({ target }) => target.matches?.(PICKERS) && report("picker", ""), true);
  watchFaults(report);
  watchEvents(report);
  const missingGlyphs = watchGlyphs();
  return () => {
    send("draws", `${draws}`);
    // A frame that has been removed has no window.
    for (const glyph of document.defaultView ? missingGlyphs() : []) report("glyph", glyph);
  };
}
