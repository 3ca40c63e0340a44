// Code in markup: on… attributes and javascript: links. The page's policy keeps the browser from running it.

import { globalEval, schedule } from "./clock.js";
import { onEnter, onSetAttribute, reportChanges } from "./elements.js";
import { afterMethod, guarded, wrapMethod } from "./patch.js";

// The browser takes these from markup, though an element may have no property for them.
const MARKUP_ONLY_HANDLER = /^on(focus(in|out)|touch(start|move|end|cancel))$/;
const boundHandlers = new WeakMap();

function compileHandler(element, name, source) {
  let parameters = element instanceof SVGElement ? "evt" : "event";
  if (name === "onerror" && element === document.body) parameters = "event, source, lineno, colno, error";
  const scopes = "with (document) with (this.form ?? {}) with (this)";
  let handler;
  return function (...args) {
    handler ??= new Function(parameters, `${scopes} {\n${source}\n}`);
    return handler.apply(this, args);
  };
}

function bindHandler(element, name, replace) {
  if (!name.startsWith("on") || !(name in element || MARKUP_ONLY_HANDLER.test(name))) return;
  if (!boundHandlers.has(element)) boundHandlers.set(element, new Map());
  const bound = boundHandlers.get(element);
  // The game may have assigned a function since the markup was parsed, and that one wins.
  if (!replace && (bound.has(name) || element[name])) return;
  const source = element.getAttribute(name);
  if (source === null && !bound.has(name)) return;
  const handler = source === null ? null : compileHandler(element, name, source);
  if (name in element) element[name] = handler;
  else if (!bound.has(name)) {
    element.addEventListener(name.slice("on".length), (event) => {
      if (bound.get(name)?.call(element, event) === false) event.preventDefault();
    });
  }
  bound.set(name, handler);
}

function bindHandlers(element) {
  if (element.hasAttributes())
    for (const name of element.getAttributeNames()) bindHandler(element, name, false);
}

function followScriptLink(event) {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  if (link?.protocol !== "javascript:") return;
  schedule(() => {
    if (!event.defaultPrevented)
      guarded(globalEval, decodeURIComponent(link.href.slice("javascript:".length)));
  });
}

export function installHandlers() {
  onEnter(bindHandlers);
  onSetAttribute((element, name) => bindHandler(element, name, true));
  afterMethod(Node.prototype, "cloneNode", (_, __, copy) => copy instanceof Element && bindHandlers(copy));
  // A game may click on markup that it has only just made.
  wrapMethod(
    HTMLElement.prototype,
    "click",
    (native) =>
      function () {
        reportChanges();
        bindHandlers(this);
        native.call(this);
      },
  );
  addEventListener("click", followScriptLink, true);
}
