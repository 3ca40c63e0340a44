// Tells the rest of the runtime about elements as they enter and leave the document, shadow trees included.

import { afterMethod, afterSetter, holdLoadsFrom } from "./patch.js";

const entering = [];
const leaving = [];
const editing = [];
const attributeSetting = [];
const making = [];
const attaching = [];
const shadowRoots = new WeakMap();
const liveShadowRoots = new Set();
const findAll = Element.prototype.querySelectorAll;
const observer = new MutationObserver(report);

export const onEnter = (listener) => entering.push(listener);
export const onLeave = (listener) => leaving.push(listener);
/** `listener` runs before a call that changes the tree returns to the game. */
export const onEdit = (listener) => editing.push(listener);
export const onShadowRoot = (listener) => attaching.push(listener);
export const onSetAttribute = (listener) => attributeSetting.push(listener);
/** `listener` is given each element that is cloned, or parsed from a string, outside the document. */
export const onMakeDetached = (listener) => making.push(listener);

/** The shadow root of `host`, even a closed one. */
export const shadowRootOf = (host) => shadowRoots.get(host) ?? null;

/** The element inside which `node` is drawn: its slot, its parent or its host. */
export function layoutParent(node) {
  return node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;
}

/** Call `visit` for `node` and each element below it. */
export function eachElement(node, visit) {
  if (node.nodeType !== Node.ELEMENT_NODE) return;
  for (const element of [node, ...findAll.call(node, "*")]) {
    visit(element);
    for (const child of [...(shadowRoots.get(element)?.children ?? [])]) eachElement(child, visit);
  }
}

/** The document, and each shadow root that is in it. */
export function allRoots() {
  for (const root of liveShadowRoots) if (!root.isConnected) liveShadowRoots.delete(root);
  return [document, ...liveShadowRoots];
}

function watchRoot(root) {
  observer.observe(root, { childList: true, subtree: true });
  holdLoadsFrom(root);
}

function adoptShadowRoot(host, root) {
  if (shadowRoots.has(host)) return;
  shadowRoots.set(host, root);
  liveShadowRoots.add(root);
  watchRoot(root);
  for (const listener of attaching) listener(root);
}

function entered(element) {
  // Markup can make a shadow root with no call.
  if (element.shadowRoot) adoptShadowRoot(element, element.shadowRoot);
  if (shadowRoots.has(element)) liveShadowRoots.add(shadowRoots.get(element));
  for (const listener of entering) listener(element);
}

function report(records) {
  for (const { addedNodes, removedNodes } of records) {
    for (const listener of leaving) for (const node of removedNodes) eachElement(node, listener);
    for (const node of addedNodes) eachElement(node, entered);
  }
}

/** Report the changes so far now, and not when the running script ends. */
export function reportChanges() {
  report(observer.takeRecords());
}

function installDetachedWatch() {
  const made = (node) => {
    if (node.isConnected || node.ownerDocument !== document) return;
    for (const root of node instanceof Element ? [node] : [...(node.children ?? [])]) {
      eachElement(root, (element) => {
        for (const listener of making) listener(element);
      });
    }
  };
  afterMethod(Node.prototype, "cloneNode", (_, __, copy) => made(copy));
  afterMethod(Document.prototype, "importNode", (_, __, copy) => made(copy));
  afterMethod(Range.prototype, "createContextualFragment", (_, __, fragment) => made(fragment));
  afterMethod(Element.prototype, "insertAdjacentHTML", (element) => made(element.parentNode ?? element));
  afterSetter(Element.prototype, "innerHTML", made);
  afterSetter(ShadowRoot.prototype, "innerHTML", made);
}

export function installElementWatch() {
  installDetachedWatch();
  watchRoot(document);
  afterMethod(Element.prototype, "attachShadow", (host, _, root) => adoptShadowRoot(host, root));

  const edited = () => {
    for (const listener of editing) listener();
  };
  const parentEdits = ["append", "prepend", "replaceChildren"];
  const siblingEdits = [
    "before",
    "after",
    "replaceWith",
    "insertAdjacentElement",
    "insertAdjacentHTML",
    "remove",
  ];
  for (const [owner, names] of [
    [Node, ["appendChild", "insertBefore", "replaceChild", "removeChild"]],
    [Element, [...parentEdits, ...siblingEdits]],
    [DocumentFragment, parentEdits],
    [Range, ["insertNode"]],
  ]) {
    for (const name of names) afterMethod(owner.prototype, name, edited);
  }
  afterSetter(Element.prototype, "innerHTML", edited);
  afterSetter(ShadowRoot.prototype, "innerHTML", edited);
  for (const method of ["setAttribute", "removeAttribute", "toggleAttribute"]) {
    afterMethod(Element.prototype, method, (element, [name]) => {
      for (const listener of attributeSetting) listener(element, `${name}`.toLowerCase());
    });
  }
}
