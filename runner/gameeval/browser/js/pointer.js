// The pointer's movement, and a pointer lock that works with no screen.

import { schedule } from "./clock.js";
import { replaceGetter } from "./patch.js";

/** The browser would measure the first move from where an earlier episode left the pointer. */
function installMovement() {
  const firstMoves = new Map();
  for (const type of ["mousemove", "pointermove"]) {
    addEventListener(
      type,
      (event) => event.isTrusted && firstMoves.set(type, firstMoves.get(type) ?? event),
      true,
    );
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
  addEventListener("keydown", ({ key }) => key === "Escape" && document.exitPointerLock(), true);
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
    addEventListener(type, retarget, true);
  }
}

export function installPointer() {
  installMovement();
  installPointerLock();
}
