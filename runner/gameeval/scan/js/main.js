// The scanner's side of a frame. The host holds what these return by a remote handle, under no name.

import { installRandom } from "../../browser/js/random.js";
import { advance, installClock, pose } from "./clock.js";
import { createProbe } from "./probe.js";
import { startRecording } from "./recorder.js";

/** Move each draw by half its range, so that even one toss of a coin comes out the other way. */
function shiftRandom(shifted) {
  const { random } = Math;
  const { getRandomValues } = Crypto.prototype;
  Math.random = () => (random() + (shifted ? 0.5 : 0)) % 1;
  Crypto.prototype.getRandomValues = (array) => {
    const bytes = new Uint8Array(getRandomValues(array).buffer, array.byteOffset, array.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] ^= shifted ? 0x81 : 0;
    return array;
  };
}

export const scanner = {
  /** For a page that is loaded already. */
  attach: () => createProbe(),

  /** Runs before the page's first script. Only the host can read the console, so the probe goes there. */
  install({ seeds, shifted, epoch, password }) {
    installRandom(seeds);
    // In every load, or it would stand out against the blank page.
    shiftRandom(shifted);
    installClock(epoch);
    let staying = false;
    globalThis.navigation?.addEventListener("navigate", (event) => {
      if (staying && !event.destination.sameDocument) event.preventDefault();
    });
    const stay = () => {
      staying = true;
    };
    console.debug(password, Object.assign(createProbe(startRecording()), { advance, pose, stay }));
  },
};
