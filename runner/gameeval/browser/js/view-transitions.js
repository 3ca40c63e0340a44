// View transitions on the clock. The browser's own wait for frames to be drawn, and stop it from drawing others.

import { cancel, schedule } from "./clock.js";
import { atNextFrame } from "./frame-events.js";
import { note } from "./notes.js";
import { replaceGetter, replaceMethod, standIn } from "./patch.js";

const CROSS_FADE_MS = 250;
let activeTransition = null;

function startTransition(options) {
  note("unclocked", "A view transition keeps time, but shows its new view at once");
  const update = typeof options === "function" ? options : options?.update;
  const [updated, ready, finished] = [1, 2, 3].map(() => Promise.withResolvers());
  let hasUpdated = false;
  let isSkipped = false;
  let timer = 0;
  const finish = () => {
    cancel(timer);
    if (activeTransition === transition) activeTransition = null;
    finished.resolve(updated.promise.then(() => {}));
  };
  const runUpdate = () => {
    if (hasUpdated) return;
    hasUpdated = true;
    updated.resolve(Promise.try(() => update?.()).then(() => {}));
  };
  const skip = (reason) => {
    isSkipped = true;
    schedule(runUpdate);
    ready.reject(reason);
    finish();
  };
  const transition = standIn(ViewTransition, {
    updateCallbackDone: updated.promise,
    ready: ready.promise,
    finished: finished.promise,
    types: new Set(options?.types),
    skipTransition: () => skip(new DOMException("Transition was skipped", "AbortError")),
  });
  const animate = () => {
    if (isSkipped) return;
    ready.resolve();
    timer = schedule(finish, CROSS_FADE_MS);
  };
  updated.promise.then(animate, skip);
  ready.promise.catch(() => {});
  activeTransition?.skipTransition();
  activeTransition = transition;
  atNextFrame(() => schedule(runUpdate));
  return transition;
}

export function installViewTransitions() {
  replaceMethod(Document.prototype, "startViewTransition", (_, [options]) => startTransition(options));
  replaceGetter(Document.prototype, "activeViewTransition", () => activeTransition);
}
