// An isolated world has no `customElements`, so this stands in for it.

import { eachElement, onEdit, onEnter, onLeave, onSetAttribute, reportChanges } from "./elements.js";
import { afterMethod, guarded } from "./patch.js";

const definitions = new Map();
const definedPromises = new Map();
// For each upgraded element: whether it has been told that it is connected, and its attributes' observer.
const upgraded = new WeakMap();
const makeElement = Document.prototype.createElement;
let upgrading = null;

const callBack = (element, name, ...args) => guarded(() => element[name]?.(...args));

function adoptElement(element, definition) {
  const tell = (records) => {
    for (const { attributeName, oldValue } of records) {
      callBack(
        element,
        "attributeChangedCallback",
        attributeName,
        oldValue,
        element.getAttribute(attributeName),
      );
    }
  };
  const watcher = new MutationObserver(tell);
  watcher.observe(element, { attributeFilter: definition.observed, attributeOldValue: true });
  upgraded.set(element, { connected: false, flush: () => tell(watcher.takeRecords()) });
}

function upgrade(element) {
  const definition = definitions.get(element.getAttribute("is") ?? element.localName);
  if (!definition || upgraded.has(element)) return;
  upgrading = element;
  guarded(() => new definition.type());
  upgrading = null;
  for (const name of definition.observed.filter((attribute) => element.hasAttribute(attribute))) {
    callBack(element, "attributeChangedCallback", name, null, element.getAttribute(name));
  }
}

function syncConnection(element) {
  if (element.isConnected) upgrade(element);
  const state = upgraded.get(element);
  if (!state || state.connected === element.isConnected) return;
  state.connected = element.isConnected;
  callBack(element, state.connected ? "connectedCallback" : "disconnectedCallback");
}

const nameOf = (type) => [...definitions].find(([, definition]) => definition.type === type)?.[0] ?? null;

function makeConstructible(className) {
  globalThis[className] = new Proxy(globalThis[className], {
    construct(_, __, type) {
      const name = nameOf(type);
      if (!name) throw new TypeError("Illegal constructor");
      const element = upgrading ?? makeElement.call(document, definitions.get(name).tag);
      upgrading = null;
      adoptElement(element, definitions.get(name));
      return Object.setPrototypeOf(element, type.prototype);
    },
  });
}

function whenDefined(name) {
  if (!definedPromises.has(name)) definedPromises.set(name, Promise.withResolvers());
  return definedPromises.get(name);
}

function start() {
  onEnter(syncConnection);
  onLeave(syncConnection);
  onEdit(reportChanges);
  onSetAttribute((element) => upgraded.get(element)?.flush());
  afterMethod(Document.prototype, "createElement", (_, [, options], element) => {
    if (options?.is) element.setAttribute("is", options.is);
    upgrade(element);
  });
  afterMethod(Document.prototype, "importNode", (_, __, copy) => registry.upgrade(copy));
}

const registry = {
  define(name, type, options) {
    if (definitions.has(name)) throw new DOMException(`"${name}" is already defined`, "NotSupportedError");
    if (definitions.size === 0) start();
    definitions.set(name, {
      type,
      tag: options?.extends ?? name,
      observed: [...(type.observedAttributes ?? [])],
    });
    if (document.documentElement) eachElement(document.documentElement, syncConnection);
    whenDefined(name).resolve(type);
  },
  get: (name) => definitions.get(name)?.type,
  getName: nameOf,
  whenDefined: (name) => whenDefined(name).promise,
  upgrade(root) {
    for (const node of root instanceof Element ? [root] : (root.children ?? [])) eachElement(node, upgrade);
  },
};

export function installCustomElements() {
  Object.defineProperty(globalThis, "customElements", {
    value: registry,
    configurable: true,
    writable: true,
  });
  for (const kind of ["", "Button", "Canvas", "Div", "Image", "Input", "Span"]) {
    makeConstructible(`HTML${kind}Element`);
  }
}
