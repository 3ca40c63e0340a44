// The clock of the scanner's loads, which makes two of them comparable. Unlike an episode's clock it can
// jump, as after a laptop's sleep, and it shares its world with a page that may alter any built-in.

import { apply, attempt, defineProperty, realm } from "./intrinsics.js";

// Far from any count or score, so that the host knows a timer's id when the page keeps one.
const FIRST_ID = 734_000_000;
export const TIMER_ID = /\b734\d{6}\b/g;
const MAX_ROUNDS = 20;
// Over a year, so that every field of the date differs.
const ANOTHER_DAY_MS = (437 * 86_400 + 19_031) * 1000 + 777;
const { construct } = Reflect;
const { floor } = Math;
const { reportError, eval: evaluate, setTimeout: realTimeout } = realm;
const { port1, port2 } = new MessageChannel();
const post = port2.postMessage.bind(port2);

const pending = { __proto__: null };
let lastId = FIRST_ID;
let now = 0;
let reads = 0;
let resting = false;
let dateShift = 0;

// A page that reads the clock this often in one frame is waiting for it to move.
const elapsed = () => (!resting && ++reads > 100_000 ? now + reads / 100 : now);

const nextTask = () =>
  new Promise((resolve) => {
    port1.onmessage = resolve;
    post(0);
  });

function add(callback, delay, more) {
  pending[++lastId] = { callback, delay, due: now + delay, ...more };
  return lastId;
}

/** Call, in the order in which they fall due, the callbacks that are due now. Gives how many there were. */
async function runDue(forFrame) {
  const due = [];
  for (const id in pending) {
    if (pending[id].due > now || !!pending[id].forFrame !== forFrame) continue;
    let place = due.length;
    for (; place > 0 && pending[due[place - 1]].due > pending[id].due; place--) due[place] = due[place - 1];
    due[place] = id;
  }
  for (let index = 0; index < due.length; index++) {
    const timer = pending[due[index]];
    if (!timer) continue;
    if (timer.repeats) timer.due = now + (timer.delay || 1);
    else delete pending[due[index]];
    try {
      apply(timer.callback, realm, forFrame ? [now] : (timer.args ?? []));
    } catch (error) {
      reportError(error);
    }
    await undefined;
  }
  return due.length;
}

let drawing = true;
let isStale = false;

/** WebGL is slow with no graphics card, so frames that nobody looks at draw nothing. */
function skipUnseenDraws() {
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    for (const name of [
      "clear",
      "drawArrays",
      "drawElements",
      "drawArraysInstanced",
      "drawElementsInstanced",
    ]) {
      const draw = prototype[name];
      if (!draw) continue;
      prototype[name] = function (...args) {
        if (drawing) apply(draw, this, args);
        isStale = !drawing;
      };
    }
  }
}

let decoding = 0;

/** Decoding takes real time, which differs between loads, so the next frame waits for it. */
function awaitDecoding() {
  const { then } = Promise.prototype;
  const done = () => decoding--;
  const { decodeAudioData } = BaseAudioContext.prototype;
  BaseAudioContext.prototype.decodeAudioData = function (...args) {
    const decoded = apply(decodeAudioData, this, args);
    decoding++;
    apply(then, decoded, [done, done]);
    return decoded;
  };
}

/** Let `frames` frames pass, each of `ms` milliseconds. An interval fires at most once in a frame. */
export async function advance(frames, ms, isSeen = false) {
  for (let frame = 0; frame < frames; frame++) {
    while (decoding > 0) await new Promise((resolve) => realTimeout(resolve, 5));
    now += ms;
    reads = 0;
    resting = false;
    for (let round = 0; round < MAX_ROUNDS && (await runDue(false)) > 0; round++);
    drawing = isSeen;
    await runDue(true);
    drawing = true;
    await nextTask();
  }
  // Animations run in real time, so each is taken to a point that does not depend on it.
  attempt(() => {
    for (const animation of document.getAnimations()) {
      if (animation.playState !== "running") continue;
      if (Number.isFinite(animation.effect.getComputedTiming().endTime)) attempt(() => animation.finish());
      else Object.assign(animation, { playbackRate: 0, currentTime: 0 });
    }
  });
}

/** Draw one frame, and make reading the clock free of side effects. Gives whether the picture is up to date. */
export async function pose() {
  await advance(1, 1000 / 60, true);
  resting = true;
  return !isStale;
}

/** Run the timeouts now, however far off they are. Unlike a jump, this gives a game's loop nothing to catch up on. */
export async function runTimeouts() {
  for (const id in pending) if (!pending[id].repeats) pending[id].due = now;
  await runDue(false);
  await nextTask();
}

export function shiftDate(isShifted) {
  dateShift = isShifted ? ANOTHER_DAY_MS : 0;
}

export function installClock(epoch) {
  skipUnseenDraws();
  awaitDecoding();
  const setTimer =
    (repeats) =>
    (handler, delay, ...args) =>
      add(typeof handler === "function" ? handler : () => evaluate(`${handler}`), delay > 0 ? +delay : 0, {
        repeats,
        args,
      });
  const cancel = (id) => {
    delete pending[id];
  };
  const requestFrame = (callback) => add(callback, 0, { forFrame: true });
  const dateNow = () => floor(epoch + dateShift + elapsed());
  const NativeDate = Date;
  NativeDate.now = dateNow;
  NativeDate.prototype.constructor = new Proxy(NativeDate, {
    apply: () => `${new NativeDate(dateNow())}`,
    construct: (_, args, newTarget) => construct(NativeDate, args.length ? args : [dateNow()], newTarget),
  });
  Object.assign(realm, {
    Date: NativeDate.prototype.constructor,
    setTimeout: setTimer(false),
    setInterval: setTimer(true),
    clearTimeout: cancel,
    clearInterval: cancel,
    requestAnimationFrame: requestFrame,
    webkitRequestAnimationFrame: requestFrame,
    cancelAnimationFrame: cancel,
    webkitCancelAnimationFrame: cancel,
  });
  Performance.prototype.now = elapsed;
  defineProperty(Performance.prototype, "timeOrigin", { get: () => epoch });
  // Sound plays in real time, so its position would differ between any two loads.
  defineProperty(BaseAudioContext.prototype, "currentTime", { get: () => now / 1000 });
  defineProperty(HTMLMediaElement.prototype, "currentTime", { get: () => 0 });
  defineProperty(Event.prototype, "timeStamp", { get: () => now });
}
