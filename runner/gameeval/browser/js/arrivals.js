// Input and calls reach the page by different roads. Counting input lets the host send both at once.

const COUNTED = ["keydown", "keyup", "pointerdown", "pointerup"];
const INPUT_PATIENCE_MS = 40;
let arrived = 0;
let onArrival = () => {};

/** Whether `count` presses and releases have come since the last call. They may have gone to a frame. */
export async function inputArrives(count) {
  if (arrived < count) {
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, INPUT_PATIENCE_MS);
      onArrival = () => arrived === count && resolve(clearTimeout(timer));
    });
  }
  const complete = arrived >= count;
  arrived = 0;
  return complete;
}

export function installArrivals() {
  const count = (event) => {
    if (!event.isTrusted) return;
    arrived++;
    onArrival();
  };
  for (const type of COUNTED) addEventListener(type, count, true);
}
