// User activation on the clock. The browser's own runs out in real time, and is kept from one page to the next.

import { elapsed } from "./clock.js";
import { listenToWindow, replaceGetter } from "./patch.js";
import { shared } from "./realm.js";

const ACTIVE_MS = 5000;
const activation = shared("activation", () => ({ hasBeen: false, until: 0 }));

// A frame's own time starts later than the page's, but its date does not.
const activationTime = () => performance.timeOrigin + elapsed();
const isActivated = () => activationTime() < activation.until;

/** Whether the player has just pressed something. One press pays for one call. */
export function spendActivation() {
  const wasActive = isActivated();
  activation.until = 0;
  return wasActive;
}

export function installActivation() {
  const activate = (event) => {
    const isMouseRelease = event.type === "pointerup" && event.pointerType === "mouse";
    const isTouchPress = event.type === "pointerdown" && event.pointerType !== "mouse";
    if (!event.isTrusted || event.key === "Escape" || isMouseRelease || isTouchPress) return;
    Object.assign(activation, { hasBeen: true, until: activationTime() + ACTIVE_MS });
  };
  for (const type of ["keydown", "pointerdown", "pointerup"]) listenToWindow(type, activate);
  replaceGetter(UserActivation.prototype, "isActive", isActivated);
  replaceGetter(UserActivation.prototype, "hasBeenActive", () => activation.hasBeen);
}
