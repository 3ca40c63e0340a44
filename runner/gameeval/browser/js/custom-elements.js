// An isolated world has no `customElements`, so this stands in for it.

import { installInternals } from "./element-internals.js";
import {
  eachElement,
  onEdit,
  onEnter,
  onLeave,
  onMakeDetached,
  onSetAttribute,
  reportChanges,
} from "./elements.js";
import { afterMethod, afterSetter, guarded, replaceGetter, standIn, wrapMethod } from "./patch.js";
import { rewritePseudoClass } from "./selectors.js";

const CUSTOM_NAME = /^[a-z][^\s/>A-Z]*$/;
const RESERVED_NAME = /^(annotation-xml|color-profile|missing-glyph|font-face(-(src|uri|format|name))?)$/;
const DEFINED_CLASS = /:defined(?![\w-])/g;
const definitions = new Map();
const definitionsByType = new Map();
const definedPromises = new Map();
// For each upgraded element: its definition, and whether it has been told that it is connected.
const upgraded = new WeakMap();
const makeElement = Document.prototype.createElement;
const attributeWatcher = new MutationObserver(tellAttributes);
let upgrading = null;

const isCustomName = (name) => CUSTOM_NAME.test(name) && name.includes("-") && !RESERVED_NAME.test(name);
const callBack = (element, name, ...args) => guarded(() => element[name]?.(...args));

function tellAttributes(records) {
  // A record has only the old value. The new one is the next record's old one, or else the present one.
  const changes = records.map(({ target, attributeName: name, oldValue }, index) => {
    const later = records.find((it, at) => at > index && it.target === target && it.attributeName === name);
    return [
      target,
      "attributeChangedCallback",
      name,
      oldValue,
      later ? later.oldValue : target.getAttribute(name),
      null,
    ];
  });
  for (const change of changes) callBack(...change);
}

function flushAttributes() {
  tellAttributes(attributeWatcher.takeRecords());
}

function watchAttributes(element, { observed }) {
  if (observed.length)
    attributeWatcher.observe(element, { attributeFilter: observed, attributeOldValue: true });
}

function upgrade(element) {
  const definition = definitions.get(element.localName) ?? definitions.get(element.getAttribute("is"));
  if (definition?.tag !== element.localName || upgraded.has(element) || element.ownerDocument !== document)
    return;
  const present = [...element.attributes].filter(({ name }) => definition.observed.includes(name));
  const values = present.map(({ name, value }) => [name, null, value, null]);
  const outer = upgrading;
  const state = { definition, connected: false, failed: true };
  upgraded.set(element, state);
  upgrading = element;
  guarded(() => {
    new definition.type();
    state.failed = false;
  });
  upgrading = outer;
  if (state.failed) return;
  watchAttributes(element, definition);
  for (const value of values) callBack(element, "attributeChangedCallback", ...value);
}

function tellConnected(element, connected) {
  const state = upgraded.get(element);
  if (!state || state.failed || state.connected === connected) return;
  state.connected = connected;
  callBack(element, connected ? "connectedCallback" : "disconnectedCallback");
  if (connected && state.definition.type.formAssociated && element.closest("form")) {
    callBack(element, "formAssociatedCallback", element.closest("form"));
  }
}

function connect(element) {
  if (!element.isConnected) return;
  upgrade(element);
  tellConnected(element, true);
}

/** What `super()` gives in a custom element's constructor. */
function constructElement(type) {
  const definition = definitionsByType.get(type);
  if (!definition) throw new TypeError("Illegal constructor");
  let element = upgrading;
  if (upgraded.get(element)?.definition === definition) upgrading = null;
  else {
    element = makeElement.call(document, definition.tag);
    if (definition.tag !== definition.name) element.setAttribute("is", definition.name);
    upgraded.set(element, { definition, connected: false });
    watchAttributes(element, definition);
  }
  return Object.setPrototypeOf(element, type.prototype);
}

const constructible = (native) => new Proxy(native, { construct: (_, __, type) => constructElement(type) });
const isElementClass = (type) => /^HTML\w*Element$/.test(type?.name) && globalThis[type.name] === type;

/** Let `super()` work in a class that extends one such as HTMLButtonElement, which stays as it is. */
function reparent(type) {
  for (let child = type; child; child = Object.getPrototypeOf(child)) {
    const parent = Object.getPrototypeOf(child);
    if (!isElementClass(parent)) continue;
    if (parent !== globalThis.HTMLElement) Reflect.setPrototypeOf(child, constructible(parent));
    return;
  }
}

/** A browser calls back before the call that changed an attribute returns, however it was changed. */
function watchAttributeEdits() {
  onSetAttribute(flushAttributes);
  for (const name of ["setAttributeNS", "removeAttributeNS", "setAttributeNode", "removeAttributeNode"]) {
    afterMethod(Element.prototype, name, flushAttributes);
  }
  for (const name of ["add", "remove", "toggle", "replace"])
    afterMethod(DOMTokenList.prototype, name, flushAttributes);
  for (const name of ["id", "className", "slot"]) afterSetter(Element.prototype, name, flushAttributes);
  for (const name of ["title", "lang", "dir", "hidden", "tabIndex", "draggable", "inert"]) {
    afterSetter(HTMLElement.prototype, name, flushAttributes);
  }
  const flushing =
    (edit) =>
    (...args) => {
      const done = edit(...args.slice(0, 3));
      flushAttributes();
      return done;
    };
  const traps = { set: flushing(Reflect.set), deleteProperty: flushing(Reflect.deleteProperty) };
  replaceGetter(HTMLElement.prototype, "dataset", (element, native) => {
    const state = upgraded.get(element);
    if (!state) return native();
    state.dataset ??= new Proxy(native(), traps);
    return state.dataset;
  });
}

function watchTreeEdits() {
  onEnter(connect);
  onLeave((element) => tellConnected(element, false));
  onEdit(reportChanges);
  onMakeDetached(upgrade);
  afterSetter(Node.prototype, "textContent", reportChanges);
  afterSetter(Element.prototype, "outerHTML", reportChanges);
  afterSetter(HTMLElement.prototype, "innerText", reportChanges);
  afterMethod(Document.prototype, "adoptNode", reportChanges);
  for (const name of ["before", "after", "replaceWith"])
    afterMethod(CharacterData.prototype, name, reportChanges);
  for (const name of ["deleteContents", "extractContents"]) afterMethod(Range.prototype, name, reportChanges);
  for (const name of ["createElement", "createElementNS"]) {
    afterMethod(Document.prototype, name, (_, args, element) => {
      if (args.at(-1)?.is) element.setAttribute("is", args.at(-1).is);
      upgrade(element);
    });
  }
}

function startCustomElements() {
  watchTreeEdits();
  watchAttributeEdits();
  installInternals((element) => upgraded.get(element)?.definition.type);
  // Compilers write `super()` as this call, on the class that they were given.
  wrapMethod(Reflect, "construct", (native) => (...args) => {
    const isCustom = definitionsByType.has(args[2]) && isElementClass(args[0]);
    return isCustom ? constructElement(args[2]) : native(...args);
  });
}

function definedPromise(name) {
  if (!definedPromises.has(name)) definedPromises.set(name, Promise.withResolvers());
  return definedPromises.get(name);
}

const badName = (name) => new DOMException(`"${name}" is not a valid custom element name`, "SyntaxError");

function defineElement(name, type, options) {
  if (typeof type !== "function") throw new TypeError("define needs a constructor");
  if (!isCustomName(name)) throw badName(name);
  if (definitions.has(name) || definitionsByType.has(type)) {
    throw new DOMException(`"${name}" or its constructor has already been used`, "NotSupportedError");
  }
  // Libraries finish their classes when this is read.
  const observed = type.prototype.attributeChangedCallback ? [...(type.observedAttributes ?? [])] : [];
  reportChanges();
  if (definitions.size === 0) startCustomElements();
  const definition = { name, type, tag: options?.extends ?? name, observed };
  definitions.set(name, definition);
  definitionsByType.set(type, definition);
  reparent(type);
  const names = [...definitions.keys()].map(CSS.escape);
  rewritePseudoClass(DEFINED_CLASS, `:is(:defined, :where(${names.flatMap((it) => [it, `[is=${it}]`])}))`);
  const isNew = (element) => element.localName === definition.tag;
  if (document.documentElement) eachElement(document.documentElement, (it) => isNew(it) && connect(it));
  definedPromise(name).resolve(type);
}

export function installCustomElements() {
  const methods = {
    define: defineElement,
    get: (name) => definitions.get(name)?.type,
    getName: (type) => definitionsByType.get(type)?.name ?? null,
    whenDefined: (name) =>
      isCustomName(name) ? definedPromise(name).promise : Promise.reject(badName(name)),
    upgrade(root) {
      for (const node of root instanceof Element ? [root] : [...(root.children ?? [])])
        eachElement(node, upgrade);
    },
  };
  Object.assign(CustomElementRegistry.prototype, methods);
  const value = standIn(CustomElementRegistry, {});
  Object.defineProperty(globalThis, "customElements", { value, configurable: true, writable: true });
  globalThis.HTMLElement = constructible(HTMLElement);
  HTMLElement.prototype.constructor = globalThis.HTMLElement;
}
