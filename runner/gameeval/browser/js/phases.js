// The parts of a tick in which the runtime's modules act. A frame's part ends with its document.

import { whileThere } from "./loads.js";
import { isFrame, isGone, ownDocument, shared } from "./realm.js";

const phases = shared("phases", () => new Map());

const join = (phase) => (act) => {
  if (!phases.has(phase)) phases.set(phase, new Set());
  phases.get(phase).add({ act, owner: isFrame ? ownDocument : undefined });
};

/** `act` runs at each tick, after the timers and before the frame callbacks. */
export const onAnimate = join("animate");
/** `act` runs after the frame callbacks, where a browser does its layout and tells observers. */
export const onRender = join("render");
/** `act` runs when a frame is over, and none of the game's code is left to run in it. */
export const onPaint = join("paint");
/** `act` runs at the end of each step, while the game may still be told of something. */
export const onShow = join("show");
/** `act` runs last before the screenshot. */
export const onCapture = join("capture");

export async function runPhase(phase) {
  for (const part of phases.get(phase) ?? []) {
    if (isGone(part.owner)) phases.get(phase).delete(part);
    else {
      const acting = part.act();
      if (acting?.then) await whileThere(part.owner, acting);
    }
  }
}
