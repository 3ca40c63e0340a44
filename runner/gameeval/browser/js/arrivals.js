// Input and calls reach the page by different roads. Counting input lets the host send both at once.

import { listenToWindow } from "./patch.js";
import { shared } from "./realm.js";

const COUNTED = ["keydown", "keyup", "pointerdown", "pointerup"];
const INPUT_PATIENCE_MS = 40;
const inputArrivals = shared("arrivals", () => ({ count: 0, tell: () => {} }));

/** Whether `count` presses and releases have come since the last call. The browser may have kept some. */
export async function inputArrives(count) {
  if (inputArrivals.count < count) {
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, INPUT_PATIENCE_MS);
      inputArrivals.tell = () => inputArrivals.count === count && resolve(clearTimeout(timer));
    });
  }
  const complete = inputArrivals.count >= count;
  inputArrivals.count = 0;
  return complete;
}

export function installArrivals() {
  const count = (event) => {
    if (!event.isTrusted) return;
    inputArrivals.count++;
    inputArrivals.tell();
  };
  for (const type of COUNTED) listenToWindow(type, count);
}
