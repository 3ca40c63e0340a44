// Work that the browser does in real time takes no game time. Its results reach the game in the order in
// which it was asked for, right after the callback that asked.

import { note } from "./notes.js";
import { guarded } from "./patch.js";

const PATIENCE_MS = 8000;
// A game that answers each load with another would otherwise never reach its next tick.
const MAX_ROUNDS = 256;

const yielder = new MessageChannel();
const postYield = yielder.port2.postMessage.bind(yielder.port2);
const yielded = [];
yielder.port1.onmessage = () => yielded.shift()();

/** Wait for a new task, so that every promise reaction has run. */
export function nextTask() {
  return new Promise((resolve) => {
    yielded.push(resolve);
    postYield(0);
  });
}

// The browser runs every promise reaction between two listeners of one event, as it does between tasks.
// But it paints each canvas at the end of a task, so ticks that share a task are painted once.
const PAUSES_A_TASK = 48;
const pauser = new MessageChannel();
const postPause = pauser.port2.postMessage.bind(pauser.port2);
const paused = [];
let pausesLeft = 0;
for (let index = 0; index < PAUSES_A_TASK; index++) {
  pauser.port1.addEventListener("message", () => {
    pausesLeft--;
    paused.shift()?.();
  });
}
pauser.port1.start();

/** Wait until every promise reaction has run. */
function afterReactions() {
  return new Promise((resolve) => {
    if (paused.push(resolve) <= pausesLeft) return;
    pausesLeft += PAUSES_A_TASK;
    postPause(0);
  });
}

let queued = [];

/** In its turn, call `wait()`, and give what its promise brings to `deliver` or `fail`. */
export function queueLoad(what, wait, deliver = () => {}, fail = () => {}) {
  queued.push({ what, wait, deliver, fail });
}

/** A promise like `promise` that settles in its turn. */
export function inTurn(what, promise) {
  promise.catch(() => {});
  return new Promise((resolve, reject) => queueLoad(what, () => promise, resolve, reject));
}

/** Wait for `promise`, but not for ever: the game then goes on, and `check` names what was late. */
export function patiently(what, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      note("unclocked", `${what} did not finish within ${PATIENCE_MS / 1000} seconds`);
      resolve();
    }, PATIENCE_MS);
    const done = () => resolve(clearTimeout(timer));
    promise.then(done, done);
  });
}

/** Let all that the last callback started come to an end. */
export async function settle() {
  await afterReactions();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    if (document.fonts.status === "loading") {
      const loading = [...document.fonts].filter((face) => face.status === "loading");
      await patiently("A font", Promise.allSettled(loading.map(fontLoaded)));
    }
    if (queued.length === 0) return;
    const loads = queued;
    queued = [];
    for (const { what, wait, deliver, fail } of loads) {
      const delivered = Promise.resolve(wait()).then(
        (value) => guarded(deliver, value),
        (error) => guarded(fail, error),
      );
      await patiently(what, delivered);
      await nextTask();
    }
  }
}

const readLoaded = Object.getOwnPropertyDescriptor(FontFace.prototype, "loaded").get;
const fontLoaded = (face) => readLoaded.call(face);
