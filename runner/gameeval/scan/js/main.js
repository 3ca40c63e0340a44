// The scanner's side of a frame. The host holds what these return by a remote handle, under no name.

import { installChance } from "./chance.js";
import { advance, installClock, pose, runTimeouts, shiftDate } from "./clock.js";
import { createProbe } from "./probe.js";
import { startRecording } from "./recorder.js";

export const scanner = {
  /** For a page that is loaded already. */
  attach: () => createProbe(),

  /** Runs before the page's first script. Only the host can read the console, so the probe goes there. */
  install({ seeds, shifted, epoch, password }) {
    installChance(seeds, shifted);
    installClock(epoch);
    let staying = false;
    globalThis.navigation?.addEventListener("navigate", (event) => {
      if (staying && !event.destination.sameDocument) event.preventDefault();
    });
    const stay = () => {
      staying = true;
    };
    const controls = { advance, pose, runTimeouts, shiftDate, stay };
    console.debug(password, Object.assign(createProbe(startRecording()), controls));
  },
};
