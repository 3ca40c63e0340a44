// Waits for the browser's own event loop. Frames use the page's, since a removed frame's never runs.

import { shared } from "./realm.js";

function taskWaiter() {
  const { port1, port2 } = new MessageChannel();
  const post = port2.postMessage.bind(port2);
  const waiting = [];
  port1.onmessage = () => waiting.shift()();
  return () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      post(0);
    });
}

// The browser runs every promise reaction between two listeners of one event, as it does between tasks.
// But it paints each canvas at the end of a task, so ticks that share a task are painted once.
const PAUSES_A_TASK = 48;

function reactionWaiter() {
  const { port1, port2 } = new MessageChannel();
  const post = port2.postMessage.bind(port2);
  const paused = [];
  let pausesLeft = 0;
  for (let index = 0; index < PAUSES_A_TASK; index++) {
    port1.addEventListener("message", () => {
      pausesLeft--;
      paused.shift()?.();
    });
  }
  port1.start();
  return () =>
    new Promise((resolve) => {
      if (paused.push(resolve) <= pausesLeft) return;
      pausesLeft += PAUSES_A_TASK;
      post(0);
    });
}

/** Wait for a new task, so that every promise reaction has run. */
export const nextTask = shared("nextTask", taskWaiter);
/** Wait until every promise reaction has run. */
export const afterReactions = shared("afterReactions", reactionWaiter);

export const realNow = performance.now.bind(performance);
export const realDelay = (ms) => new Promise((done) => setTimeout(done, ms));
