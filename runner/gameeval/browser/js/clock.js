// Game time, with its timers and frame callbacks. Nothing here moves unless the host asks.

import { hasLoads, settle } from "./loads.js";
import { guarded, wrapMethod } from "./patch.js";
import { isGone, ownDocument, shared } from "./realm.js";

export const TICK_MS = 1000 / 60;
// Absorbs rounding, so that a timer of 50 ms fires in the third tick.
export const EPSILON_MS = 1e-6;
// A game that reads the clock this often in one callback is waiting for it to move.
const BUSY_READS = 200_000;
// A worker's search reads it far less often, to see whether its time is up.
const WORKER_BUSY_READS = 1000;
// No page is drawn at the very time at which it began, and games divide by the difference.
const FIRST_FRAME_MS = 0.1;

export const globalEval = Reflect.get(globalThis, "eval");

const time = shared("time", () => ({
  ticks: 0,
  now: 0,
  // What the game has been told at least, so that its clock never runs backwards.
  floor: 0,
  busyMs: 0,
  reads: 0,
  nesting: 0,
  lastId: 0,
  lastOrder: 0,
  timers: new Map(),
  frameCallbacks: new Map(),
  runningFrame: new Map(),
}));

/** Milliseconds of game time since the page loaded, as the game reads them. */
export function elapsed() {
  time.floor = Math.max(time.floor, time.now);
  time.reads++;
  if (ownDocument) {
    if (time.reads > BUSY_READS) time.busyMs += 0.01;
  } else if (time.reads > WORKER_BUSY_READS && !time.realTime) time.floor += 1;
  if (time.realTime) time.floor = Math.max(time.floor, time.realTime());
  return time.floor + time.busyMs;
}

/** The time by which timers are due. */
export const gameTime = () => time.now;

/** Have the clock read at least `realTime()` from now on, for a thread that may block. */
export function followRealTime(realTime) {
  time.realTime = realTime;
}

/** Run no more timers, in a worker that has closed itself. */
export function stopClock() {
  time.isStopped = true;
}

function arm(id, timer) {
  timer.nesting = time.nesting + 1;
  // As in HTML: without a floor, a chain of zero delays would never let the tick end.
  timer.due = time.now + (time.nesting > timer.freeDepth ? Math.max(timer.delay, 4) : timer.delay);
  timer.order = ++time.lastOrder;
  time.timers.set(id, timer);
  return id;
}

const newTimer = (callback, fields) =>
  arm(++time.lastId, { run: () => guarded(callback), owner: ownDocument, ...fields });

/** Run `callback` after `delay` ms of game time. Gives an id for `cancel`. */
export function schedule(callback, delay = 0) {
  return newTimer(callback, { delay, freeDepth: 100 });
}

export function cancel(id) {
  time.timers.delete(id);
}

function earliestTimer(until) {
  let best = null;
  for (const entry of time.timers) {
    const { due, order } = entry[1];
    if (due > until + EPSILON_MS) continue;
    if (!best || due < best[1].due || (due === best[1].due && order < best[1].order)) best = entry;
  }
  return best;
}

/** When the next timer is due, or null. */
export const nextDue = () => earliestTimer(Number.POSITIVE_INFINITY)?.[1].due ?? null;

/** Run the timers that are due by `until`. */
export async function runTimers(until = time.now) {
  // An event that no callback of ours brought may have started something.
  if (hasLoads()) await settle();
  for (let next = earliestTimer(until); next && !time.isStopped; next = earliestTimer(until)) {
    const [id, timer] = next;
    time.now = Math.min(until, Math.max(time.now, timer.due));
    time.nesting = timer.nesting;
    time.reads = 0;
    if (timer.repeats && !isGone(timer.owner)) arm(id, timer);
    else time.timers.delete(id);
    if (isGone(timer.owner)) continue;
    timer.run();
    await settle();
  }
  time.nesting = 0;
  time.reads = 0;
  time.now = until;
}

export function runTimersOfNextTick() {
  return runTimers(++time.ticks * TICK_MS);
}

export async function runFrameCallbacks() {
  time.floor = Math.max(time.floor, FIRST_FRAME_MS);
  time.runningFrame = time.frameCallbacks;
  time.frameCallbacks = new Map();
  const stamp = elapsed();
  for (const { run, owner } of time.runningFrame.values()) {
    if (isGone(owner)) continue;
    run(stamp);
    await settle();
  }
  time.runningFrame.clear();
}

/** A game may clear every id that it can think of, and must hit only its own. */
function clearOwn(entries, given) {
  const entry = entries.get(given | 0);
  if (entry?.isGames && entry.owner === ownDocument) entries.delete(given | 0);
}

function postTask(task, { delay, signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = schedule(() => resolve(Promise.resolve().then(() => task())), delay);
    signal?.addEventListener("abort", () => {
      cancel(timer);
      reject(signal.reason);
    });
  });
}

export function installTimers() {
  const setTimer =
    (repeats) =>
    (handler, delay, ...args) => {
      const callback =
        typeof handler === "function"
          ? () => handler.apply(globalThis, args)
          : () => globalEval(`${handler}`);
      return newTimer(callback, { delay: Math.max(0, delay | 0), repeats, freeDepth: 5, isGames: true });
    };
  const clearTimer = (id) => clearOwn(time.timers, id);
  const requestFrame = (callback) => {
    if (typeof callback !== "function") throw new TypeError("requestAnimationFrame needs a function");
    const run = (stamp) => guarded(callback, stamp);
    time.frameCallbacks.set(++time.lastId, { run, owner: ownDocument, isGames: true });
    return time.lastId;
  };
  const cancelFrame = (id) => {
    clearOwn(time.frameCallbacks, id);
    clearOwn(time.runningFrame, id);
  };
  const idlePeriod = () => {
    let left = 50;
    return { didTimeout: false, timeRemaining: () => Math.max(0, left--) };
  };
  const functions = {
    setTimeout: setTimer(false),
    setInterval: setTimer(true),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    requestAnimationFrame: requestFrame,
    webkitRequestAnimationFrame: requestFrame,
    cancelAnimationFrame: cancelFrame,
    webkitCancelAnimationFrame: cancelFrame,
    requestIdleCallback: (callback) =>
      newTimer(() => callback(idlePeriod()), { delay: TICK_MS, freeDepth: 100, isGames: true }),
    cancelIdleCallback: clearTimer,
  };
  for (const [name, replacement] of Object.entries(functions))
    wrapMethod(globalThis, name, () => replacement);
  wrapMethod(Scheduler?.prototype, "postTask", () => postTask);
  wrapMethod(Scheduler?.prototype, "yield", () => () => new Promise((resolve) => schedule(resolve)));
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    schedule(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
    return controller.signal;
  };
}
