// Work that the browser does in real time takes no game time. Its results reach the game in the order in
// which it was asked for, right after the callback that asked.

import { note } from "./notes.js";
import { guarded, replaceMethod } from "./patch.js";
import { isFrame, isGone, ownDocument, shared } from "./realm.js";
import { afterReactions, nextTask, realDelay } from "./tasks.js";

const PATIENCE_MS = 8000;
const LIVENESS_POLL_MS = 20;
// A game that answers each load with another would otherwise never reach its next tick.
const MAX_ROUNDS = 256;

// `fault` is why the episode cannot go on, or null.
const loading = shared("loading", () => ({ queue: [], documents: new Set(), fault: null }));
if (ownDocument) loading.documents.add(ownDocument);

function enqueue(what, wait, deliver, fail, isPatient) {
  const owner = isFrame ? ownDocument : undefined;
  const guard = (callback) => (value) => guarded(callback, value);
  loading.queue.push({ what, wait, deliver: guard(deliver), fail: guard(fail), owner, isPatient });
}

/** In its turn, call `wait()`, and give what its promise brings to `deliver` or `fail`. */
export function queueLoad(what, wait, deliver = () => {}, fail = () => {}) {
  enqueue(what, wait, deliver, fail, false);
}

/** As `queueLoad`, for work that has limits of its own, and that the game must not go on without. */
export function queueWork(wait, deliver = () => {}) {
  enqueue("", wait, deliver, reportError, true);
}

/** A promise like `promise` that settles in its turn. */
export function inTurn(what, promise) {
  promise.catch(() => {});
  return new Promise((resolve, reject) => queueLoad(what, () => promise, resolve, reject));
}

/** Put each promise that the methods of these classes give in the queue of loads. */
export function answerInTurn(what, classNames) {
  for (const className of classNames.split(" ")) {
    const owner = globalThis[className]?.prototype ?? {};
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (typeof value !== "function" || name === "constructor") continue;
      replaceMethod(owner, name, (_, args, native) => {
        const result = native(...args);
        return result instanceof Promise ? inTurn(what, result) : result;
      });
    }
  }
}

export const hasLoads = () => loading.queue.length > 0 || loading.fault !== null;

/** End the episode with an error, as soon as the running callback is over. */
export function abort(reason) {
  loading.fault ??= reason;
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

/** Wait for a promise of a frame's, which never settles once the frame has gone. */
export async function whileThere(owner, promise) {
  if (!owner) return promise;
  let isOver = false;
  const ended = Promise.resolve(promise).finally(() => {
    isOver = true;
  });
  while (!isOver && !isGone(owner)) await Promise.race([ended, realDelay(LIVENESS_POLL_MS)]);
}

const readLoaded = Object.getOwnPropertyDescriptor(FontFace.prototype, "loaded").get;

/** The promises of the fonts that are on their way. */
export function loadingFonts() {
  const fonts = [];
  for (const owner of loading.documents) {
    if (isGone(owner)) loading.documents.delete(owner);
    else if (owner.fonts.status === "loading") {
      for (const face of owner.fonts) if (face.status === "loading") fonts.push(readLoaded.call(face));
    }
  }
  return fonts;
}

/** Let all that the last callback started come to an end. Throws if the episode has been aborted. */
export const settle = shared("settle", () => async () => {
  await afterReactions();
  for (let round = 0; round < MAX_ROUNDS && !loading.fault; round++) {
    const fonts = loadingFonts();
    if (fonts.length) await patiently("A font", Promise.allSettled(fonts));
    if (loading.queue.length === 0) return;
    for (const { what, wait, deliver, fail, owner, isPatient } of loading.queue.splice(0)) {
      if (isGone(owner) || loading.fault) continue;
      const delivered = whileThere(owner, Promise.resolve(wait()).then(deliver, fail));
      await (isPatient ? delivered : patiently(what, delivered));
      await nextTask();
    }
  }
  if (loading.fault) throw new Error(loading.fault);
});
