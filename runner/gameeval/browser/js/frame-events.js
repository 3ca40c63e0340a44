// Events that a browser sends when it next draws. Here they come at the next tick, whenever the host draws.

import { layoutParent, onShadowRoot } from "./elements.js";
import { queueLoad, settle } from "./loads.js";
import { afterMethod, afterSetter, guarded, holdEvents, listenToWindow } from "./patch.js";
import { onAnimate } from "./phases.js";
import { isFrame } from "./realm.js";

const SCROLL_KEYS = /^(Arrow|Page|Home$|End$|Tab$| $)/;
let frameActs = [];
// The boxes that are scrolled or may have been, with the position that the game was last told of.
const scrollers = new Map();

/** Call `act` at the next tick, before the frame callbacks. */
export function atNextFrame(act) {
  frameActs.push(act);
}

function mayHaveScrolled(target) {
  const box = target instanceof Element && target !== document.scrollingElement ? target : document;
  if (!scrollers.has(box)) scrollers.set(box, "0 0");
}

function mayHaveScrolledTo(target) {
  for (let box = target; box instanceof Element; box = layoutParent(box)) mayHaveScrolled(box);
}

function findScrolls() {
  const moved = [];
  for (const [box, told] of scrollers) {
    const { scrollLeft = 0, scrollTop = 0 } = (box === document ? document.scrollingElement : box) ?? {};
    const position = `${scrollLeft} ${scrollTop}`;
    if (position !== told && box.isConnected) moved.push(box);
    if (position === "0 0") scrollers.delete(box);
    else scrollers.set(box, position);
  }
  const send = (type) => (box) => () =>
    dispatchEvent.call(box, new Event(type, { bubbles: box === document }));
  return [...moved.map(send("scroll")), ...moved.map(send("scrollend"))];
}

async function runFrameActs() {
  const acts = [...findScrolls(), ...frameActs];
  frameActs = [];
  for (const act of acts) {
    guarded(act);
    await settle();
  }
}

function installScrollEvents() {
  const hold = (root) => holdEvents(root, ["scroll", "scrollend"], ({ target }) => mayHaveScrolled(target));
  hold(globalThis);
  onShadowRoot(hold);
  for (const owner of [Element.prototype, globalThis]) {
    for (const name of ["scroll", "scrollTo", "scrollBy"]) afterMethod(owner, name, mayHaveScrolled);
  }
  for (const name of ["scrollTop", "scrollLeft"]) afterSetter(Element.prototype, name, mayHaveScrolled);
  for (const name of ["scrollIntoView", "scrollIntoViewIfNeeded"]) {
    afterMethod(Element.prototype, name, mayHaveScrolledTo);
  }
  listenToWindow("focusin", (event) => mayHaveScrolledTo(event.composedPath()[0]));
  listenToWindow("keydown", (event) => {
    if (event.target !== document.body && SCROLL_KEYS.test(event.key))
      mayHaveScrolledTo(event.composedPath()[0]);
  });
}

function installDialogEvents() {
  const closing = (event) => {
    const dialog = event.target;
    if (!event.isTrusted || event.currentTarget !== (dialog.getRootNode() === document ? globalThis : dialog))
      return;
    // `toggle` follows in a task of the browser's, which must not wait for a later tick.
    queueLoad("A toggle event", () => new Promise((resolve) => setTimeout(resolve)));
    if (dialog instanceof HTMLDialogElement && event.newState === "closed" && dialog.open) {
      atNextFrame(() => dispatchEvent.call(dialog, new Event("close")));
    }
  };
  listenToWindow("beforetoggle", closing);
  holdEvents(globalThis, ["close"]);
  // The window does not hear a dialog that is in a shadow tree, or in no document.
  const watched = new WeakSet();
  const watch = (dialog) => {
    if (watched.has(dialog)) return;
    watched.add(dialog);
    addEventListener.call(dialog, "beforetoggle", closing);
    holdEvents(dialog, ["close"]);
  };
  for (const name of ["show", "showModal"]) afterMethod(HTMLDialogElement.prototype, name, watch);
}

/** Only a frame's window can change its size. */
function installResizeEvents() {
  const measure = () => `${realSize.innerWidth.call(globalThis)} ${realSize.innerHeight.call(globalThis)}`;
  const getter = (name) => [name, Object.getOwnPropertyDescriptor(globalThis, name).get];
  const realSize = Object.fromEntries(["innerWidth", "innerHeight"].map(getter));
  let told = measure();
  listenToWindow("resize", (event) => event.isTrusted && event.stopImmediatePropagation());
  onAnimate(() => {
    if (measure() === told) return;
    told = measure();
    atNextFrame(() => dispatchEvent(new Event("resize")));
  });
}

export function installFrameEvents() {
  if (isFrame) installResizeEvents();
  installScrollEvents();
  installDialogEvents();
  onAnimate(() => scrollers.size + frameActs.length > 0 && runFrameActs());
}
