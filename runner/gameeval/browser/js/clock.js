// Game time. Nothing here moves unless the host asks.

import { settle } from "./loads.js";
import { afterConstructor, afterMethod, guarded, replaceGetter, wrapMethod } from "./patch.js";

export const TICK_MS = 1000 / 60;
// Absorbs rounding, so that a timer of 50 ms fires in the third tick.
const EPSILON_MS = 1e-6;
// A game that reads the clock this often in one callback is waiting for it to move.
const BUSY_READS = 200_000;

export const globalEval = Reflect.get(globalThis, "eval");

let ticks = 0;
let now = 0;
let busyMs = 0;
let reads = 0;
let nesting = 0;
let lastId = 0;
let lastOrder = 0;
const timers = new Map();
let frameCallbacks = new Map();
let runningFrame = new Map();

/** Milliseconds of game time since the page loaded. */
export function elapsed() {
  if (++reads > BUSY_READS) busyMs += 0.01;
  return now + busyMs;
}

function arm(id, timer) {
  timer.nesting = nesting + 1;
  // As in HTML: without a floor, a chain of zero delays would never let the tick end.
  timer.due = now + (nesting > timer.freeDepth ? Math.max(timer.delay, 4) : timer.delay);
  timer.order = ++lastOrder;
  timers.set(id, timer);
  return id;
}

/** Run `callback` after `delay` ms of game time. Gives an id for `cancel`. */
export function schedule(callback, delay = 0) {
  return arm(++lastId, { callback, delay, freeDepth: 100 });
}

export function cancel(id) {
  timers.delete(Number(id));
}

function earliestTimer(until) {
  let best = null;
  for (const entry of timers) {
    const { due, order } = entry[1];
    if (due > until + EPSILON_MS) continue;
    if (!best || due < best[1].due || (due === best[1].due && order < best[1].order)) best = entry;
  }
  return best;
}

/** Run the timers that are due by `until`. */
export async function runTimers(until = now) {
  for (let next = earliestTimer(until); next; next = earliestTimer(until)) {
    const [id, timer] = next;
    now = Math.min(until, Math.max(now, timer.due));
    nesting = timer.nesting;
    reads = 0;
    if (timer.repeats) arm(id, timer);
    else timers.delete(id);
    guarded(timer.callback);
    await settle();
  }
  nesting = 0;
  reads = 0;
  now = until;
}

export function runTimersOfNextTick() {
  return runTimers(++ticks * TICK_MS);
}

export async function runFrameCallbacks() {
  runningFrame = frameCallbacks;
  frameCallbacks = new Map();
  const time = elapsed();
  for (const callback of runningFrame.values()) {
    guarded(callback, time);
    await settle();
  }
  runningFrame.clear();
}

function installTimers() {
  const setTimer =
    (repeats) =>
    (handler, delay, ...args) => {
      const callback =
        typeof handler === "function"
          ? () => handler.apply(globalThis, args)
          : () => globalEval(`${handler}`);
      return arm(++lastId, { callback, delay: Math.max(0, delay | 0), repeats, freeDepth: 5 });
    };
  const requestFrame = (callback) => {
    if (typeof callback !== "function") throw new TypeError("requestAnimationFrame needs a function");
    frameCallbacks.set(++lastId, callback);
    return lastId;
  };
  const cancelFrame = (id) => {
    frameCallbacks.delete(id);
    runningFrame.delete(id);
  };
  const idlePeriod = () => {
    let left = 50;
    return { didTimeout: false, timeRemaining: () => Math.max(0, left--) };
  };
  Object.assign(globalThis, {
    setTimeout: setTimer(false),
    setInterval: setTimer(true),
    clearTimeout: cancel,
    clearInterval: cancel,
    requestAnimationFrame: requestFrame,
    webkitRequestAnimationFrame: requestFrame,
    cancelAnimationFrame: cancelFrame,
    webkitCancelAnimationFrame: cancelFrame,
    requestIdleCallback: (callback) => schedule(() => callback(idlePeriod()), TICK_MS),
    cancelIdleCallback: cancel,
  });
  const after = (delay) => new Promise((resolve) => schedule(resolve, delay));
  wrapMethod(Scheduler?.prototype, "postTask", () => (task, options) => after(options?.delay).then(task));
  wrapMethod(Scheduler?.prototype, "yield", () => () => after(0));
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    schedule(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
    return controller.signal;
  };
}

function installDates(epoch) {
  const dateNow = () => Math.floor(epoch + elapsed() + EPSILON_MS);
  const GameDate = new Proxy(Date, {
    apply: () => new Date(dateNow()).toString(),
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length ? args : [dateNow()], newTarget),
  });
  Date.now = dateNow;
  Date.prototype.constructor = GameDate;
  globalThis.Date = GameDate;
  const formats = Intl.DateTimeFormat.prototype;
  replaceGetter(formats, "format", (_, native) => (date) => native()(date ?? dateNow()));
  wrapMethod(
    formats,
    "formatToParts",
    (native) =>
      function (date) {
        return native.call(this, date ?? dateNow());
      },
  );
  if (Temporal) {
    const zoned = (zone = "UTC") =>
      Temporal.Instant.fromEpochMilliseconds(dateNow()).toZonedDateTimeISO(zone);
    Object.assign(Temporal.Now, {
      instant: () => zoned().toInstant(),
      zonedDateTimeISO: zoned,
      plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
      plainDateISO: (zone) => zoned(zone).toPlainDate(),
      plainTimeISO: (zone) => zoned(zone).toPlainTime(),
    });
  }

  Performance.prototype.now = elapsed;
  replaceGetter(Performance.prototype, "timeOrigin", () => epoch);
  replaceGetter(PerformanceTiming.prototype, "navigationStart", () => epoch);
  replaceGetter(AnimationTimeline.prototype, "currentTime", elapsed);
  const stamps = new WeakMap();
  replaceGetter(Event.prototype, "timeStamp", (event) => {
    if (!stamps.has(event)) stamps.set(event, elapsed());
    return stamps.get(event);
  });
}

/** React and others schedule their work by messages to themselves. */
function installMessages() {
  const peers = new WeakMap();
  const send = (target, message, transfer, fields) => {
    const ports = Array.isArray(transfer) ? transfer.filter((item) => item instanceof MessagePort) : [];
    const data = ports.length ? message : structuredClone(message);
    schedule(() => dispatchEvent.call(target, new MessageEvent("message", { data, ports, ...fields })));
  };
  afterConstructor("MessageChannel", ({ port1, port2 }) => peers.set(port1, port2).set(port2, port1));
  wrapMethod(
    MessagePort.prototype,
    "postMessage",
    (native) =>
      function (...args) {
        if (peers.has(this)) send(peers.get(this), args[0], args[1]);
        else native.apply(this, args);
      },
  );
  // A port that has gone to a worker can only be reached for real.
  afterMethod(Worker.prototype, "postMessage", (_, [, transfer]) => {
    for (const port of transfer?.transfer ?? (Array.isArray(transfer) ? transfer : [])) {
      peers.delete(peers.get(port));
    }
  });
  globalThis.postMessage = (message, _, transfer) =>
    send(globalThis, message, transfer, { origin: location.origin, source: globalThis });
}

export function installClock(epoch) {
  installTimers();
  installDates(epoch);
  installMessages();
}
