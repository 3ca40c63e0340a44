// The parts of a tick in which the runtime's modules act. A frame's part ends with its document.

import { shared } from "./realm.js";

const phases = shared("phases", () => ({ animate: new Set(), render: new Set(), show: new Set() }));

const join = (phase) => (act) => phases[phase].add({ act, owner: globalThis.document });

/** `act` runs at each tick, after the timers and before the frame callbacks. */
export const onAnimate = join("animate");
/** `act` runs after the frame callbacks, where a browser does its layout and tells observers. */
export const onRender = join("render");
/** `act` runs at the end of each step, before the screenshot. */
export const onShow = join("show");

export async function runPhase(phase) {
  for (const part of phases[phase]) {
    if (part.owner?.defaultView === null) phases[phase].delete(part);
    else {
      const acting = part.act();
      if (acting instanceof Object && "then" in acting) await acting;
    }
  }
}
