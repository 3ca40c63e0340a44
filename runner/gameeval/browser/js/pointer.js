// The pointer's movement, a pointer lock that works with no screen, and clicks that would open a window.

import { schedule } from "./clock.js";
import { listenLast } from "./last-listener.js";
import { note } from "./notes.js";
import { listenToWindow, replaceGetter } from "./patch.js";

/** The browser would measure the first move from where an earlier episode left the pointer. */
function installMovement() {
  const firstMoves = new Map();
  for (const type of ["mousemove", "pointermove"]) {
    listenToWindow(type, (event) => event.isTrusted && firstMoves.set(type, firstMoves.get(type) ?? event));
  }
  for (const name of ["movementX", "movementY"]) {
    replaceGetter(MouseEvent.prototype, name, (event, native) =>
      firstMoves.get(event.type) === event ? 0 : native(),
    );
  }
}

function installPointerLock() {
  let locked = null;
  const lock = (element) => {
    locked = element;
    schedule(() => dispatchEvent.call(document, new Event("pointerlockchange", { bubbles: true })));
    return Promise.resolve();
  };
  Element.prototype.requestPointerLock = function () {
    return lock(this);
  };
  Document.prototype.exitPointerLock = () => void (locked && lock(null));
  replaceGetter(Document.prototype, "pointerLockElement", () => locked);
  listenToWindow("keydown", ({ key }) => key === "Escape" && document.exitPointerLock());
  // Under a lock, mouse events go to the locked element wherever the pointer is.
  for (const type of [
    "mousemove",
    "mousedown",
    "mouseup",
    "click",
    "pointermove",
    "pointerdown",
    "pointerup",
  ]) {
    const retarget = (event) => {
      if (!locked?.isConnected || !event.isTrusted || locked.contains(event.target)) return;
      event.stopImmediatePropagation();
      dispatchEvent.call(locked, new event.constructor(type, event));
    };
    listenToWindow(type, retarget);
  }
}

function keepWindowShut(event, address) {
  if (event.defaultPrevented) return;
  event.preventDefault();
  note("blocked", `a new window for ${address}`);
}

/** With a modifier or the middle button, a link or a form opens a window, whatever the page's sandbox says. */
function installWindowBlock() {
  let latest = null;
  const onClick = (click) => {
    if (!click.isTrusted) return;
    latest?.abort();
    const hasModifier = click.ctrlKey || click.shiftKey || click.metaKey;
    if (click.type === "click" ? !hasModifier : click.button !== 1) return;
    latest = new AbortController();
    const path = click.composedPath();
    const link = path.find((node) => node instanceof Element && node.matches(":any-link"));
    const onLink = (event) => event === click && keepWindowShut(event, link.getAttribute("href"));
    const onSubmit = (event) => {
      const isByClick = path.includes(event.submitter) && event.target.method !== "dialog";
      if (isByClick) keepWindowShut(event, event.target.action);
    };
    if (link) listenLast(path, click.type, onLink, latest.signal);
    else listenLast(path, "submit", onSubmit, latest.signal);
  };
  for (const type of ["click", "auxclick"]) listenToWindow(type, onClick);
}

export function installPointer() {
  installWindowBlock();
  installMovement();
  installPointerLock();
}
