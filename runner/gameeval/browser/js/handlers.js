// Code in markup: on… attributes and javascript: links. The page's policy keeps the browser from running it.

import { globalEval, schedule } from "./clock.js";
import { onEnter, onSetAttribute, reportChanges } from "./elements.js";
import { afterMethod, guarded, wrapMethod } from "./patch.js";

const boundSources = new WeakMap();

function compileHandler(element, name, source) {
  const parameters = name === "onerror" && element === document.body ? "event, source, line" : "event";
  const scopes = "with (document) with (this.form ?? {}) with (this)";
  let handler;
  return function (...args) {
    handler ??= new Function(parameters, `${scopes} {\n${source}\n}`);
    return handler.apply(this, args);
  };
}

function bindHandler(element, name, replace) {
  if (!name.startsWith("on") || !(name in element)) return;
  if (!boundSources.has(element)) boundSources.set(element, new Map());
  const bound = boundSources.get(element);
  // The game may have assigned a function since the markup was parsed, and that one wins.
  if (!replace && (bound.has(name) || element[name])) return;
  const source = element.getAttribute(name);
  if (source === null && !bound.has(name)) return;
  bound.set(name, source);
  element[name] = source === null ? null : compileHandler(element, name, source);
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
