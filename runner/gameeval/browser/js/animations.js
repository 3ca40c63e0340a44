// CSS animations, transitions and `animate()` on the clock. The host has stopped the document's timeline,
// and the browser's own events would come with the frames that it draws, so they are made here.

import { installAnimationTime } from "./animation-time.js";
import { elapsed, TICK_MS } from "./clock.js";
import { allRoots, onShadowRoot } from "./elements.js";
import { settle } from "./loads.js";
import {
  afterConstructor,
  afterMethod,
  holdEvents,
  replaceGetter,
  replaceMethod,
  replaceSetter,
} from "./patch.js";
import { onAnimate, onRender } from "./phases.js";

const BROWSER_EVENTS = [
  ...["start", "iteration", "end", "cancel"].map((phase) => `animation${phase}`),
  ...["run", "start", "end", "cancel"].map((phase) => `transition${phase}`),
];
// Old games listen under these names alone, which the browser falls back on only for its own events.
const PREFIXED = {
  animationstart: "webkitAnimationStart",
  animationiteration: "webkitAnimationIteration",
  animationend: "webkitAnimationEnd",
  transitionend: "webkitTransitionEnd",
};
const listenedFor = new Set();
// Each animation under way, with the iteration that the game was last told of (-1 before it starts).
const underWay = new Map();
// Each animation that the game has played or paused since the last tick, with its `ready` if that was read.
const starting = new Map();
const readyPromises = new WeakMap();

/** Also brings styles up to date, which starts the transitions that are due. */
function currentAnimations() {
  return allRoots().flatMap((root) => root.getAnimations());
}

function styleEvent(animation, phase) {
  const { target, pseudoElement } = animation.effect ?? {};
  const isTransition = animation instanceof CSSTransition;
  if (!target || !(isTransition || animation instanceof CSSAnimation)) return [];
  const type = (isTransition ? "transition" : "animation") + phase;
  if (!BROWSER_EVENTS.includes(type)) return [];
  const name = !listenedFor.has(type) && listenedFor.has(PREFIXED[type]) ? PREFIXED[type] : type;
  const { activeDuration, delay } = animation.effect.getComputedTiming();
  const activeMs =
    phase === "end" ? activeDuration : phase === "iteration" ? animation.currentTime - delay : 0;
  const fields = {
    bubbles: true,
    elapsedTime: activeMs / 1000,
    pseudoElement: pseudoElement ?? "",
    propertyName: animation.transitionProperty,
    animationName: animation.animationName,
  };
  return [[target, new (isTransition ? TransitionEvent : AnimationEvent)(name, fields)]];
}

function holdPlayback(animation) {
  if (readyPromises.has(animation)) return;
  readyPromises.set(animation, null);
  holdEvents(animation, ["finish", "cancel"]);
}

async function endStarting() {
  const waiting = [...starting].filter(([, ready]) => ready);
  starting.clear();
  for (const [animation, ready] of waiting) {
    if (animation.playState !== "idle") ready.resolve(animation);
    else ready.reject(new DOMException("The user aborted a request.", "AbortError"));
  }
  if (waiting.length) await settle();
}

function moveOn(animation) {
  const { endTime = 0, delay, duration, iterations } = animation.effect?.getComputedTiming() ?? {};
  if (!underWay.has(animation)) holdPlayback(animation);
  const time = animation.currentTime + TICK_MS * animation.playbackRate;
  const ends =
    animation.playbackRate > 0 ? time >= endTime - 0.01 : animation.playbackRate < 0 && time <= 0.01;
  if (ends) animation.finish();
  else animation.currentTime = time;
  const events = underWay.has(animation) ? [] : styleEvent(animation, "run");
  const before = underWay.get(animation) ?? -1;
  const iteration =
    time < delay ? -1 : Math.max(0, Math.min(Math.floor((time - delay) / duration), iterations - 1));
  if (before < 0 && iteration >= 0) events.push(...styleEvent(animation, "start"));
  else if (iteration > before && !ends) events.push(...styleEvent(animation, "iteration"));
  underWay.set(animation, iteration);
  return events;
}

async function runAnimations() {
  if (starting.size) await endStarting();
  // The document does not list one whose target is outside it, or that has none.
  const running = [...new Set([...currentAnimations(), ...underWay.keys()])].filter(
    (animation) => animation.playState === "running" && animation.timeline instanceof DocumentTimeline,
  );
  const events = running.flatMap(moveOn);
  for (const animation of underWay.keys()) {
    const finished = animation.playState === "finished";
    if (!finished && animation.playState !== "idle") continue;
    underWay.delete(animation);
    events.push(...styleEvent(animation, finished ? "end" : "cancel"));
    events.push([animation, new AnimationPlaybackEvent(finished ? "finish" : "cancel")]);
  }
  for (const [target, event] of events) {
    dispatchEvent.call(target, event);
    await settle();
  }
}

/** The browser would finish each of these calls when it next draws. */
function installPlayback() {
  const owner = Animation.prototype;
  const changed = (animation) => {
    holdPlayback(animation);
    if (!starting.has(animation)) starting.set(animation, null);
    // One that a style has made is found at the next tick, which then sends its first event.
    const isStyle = animation instanceof CSSAnimation || animation instanceof CSSTransition;
    if (!isStyle && !underWay.has(animation)) underWay.set(animation, -1);
  };
  afterConstructor("Animation", holdPlayback);
  afterMethod(Element.prototype, "animate", (_, __, animation) => changed(animation));
  for (const [method, state] of Object.entries({ play: "running", pause: "paused" })) {
    replaceMethod(owner, method, (animation, _, native) => {
      const before = animation.playState;
      native();
      if (before !== state) changed(animation);
    });
  }
  replaceMethod(owner, "finish", (animation, _, native) => {
    const before = animation.playState;
    native();
    if (before === "idle" || before === "paused") changed(animation);
  });
  replaceMethod(owner, "updatePlaybackRate", (animation, [rate]) => {
    animation.playbackRate = rate;
  });
  replaceMethod(owner, "reverse", (animation) => {
    animation.playbackRate *= -1;
    animation.play();
  });
  const isStarting = (animation) =>
    ["running", "paused"].includes(animation.playState) &&
    (starting.has(animation) || (animation.playState === "running" && !underWay.has(animation)));
  replaceGetter(owner, "pending", isStarting);
  replaceGetter(owner, "ready", (animation) => {
    holdPlayback(animation);
    if (isStarting(animation) && !starting.get(animation)) {
      const ready = Promise.withResolvers();
      ready.promise.catch(() => {});
      starting.set(animation, ready);
      readyPromises.set(animation, ready.promise);
    }
    if (!readyPromises.get(animation)) readyPromises.set(animation, Promise.resolve(animation));
    return readyPromises.get(animation);
  });
  replaceGetter(owner, "startTime", (animation) => {
    const { playState, currentTime, playbackRate } = animation;
    if (isStarting(animation) || ["idle", "paused"].includes(playState)) return null;
    return elapsed() - currentTime / (playbackRate || 1);
  });
  replaceSetter(owner, "startTime", (animation, time, native) => {
    if (time === null) return native(null);
    if (animation.playState !== "running") animation.play();
    starting.get(animation)?.resolve(animation);
    starting.delete(animation);
    animation.currentTime = (elapsed() - time) * animation.playbackRate;
  });
}

export function installAnimations() {
  onAnimate(runAnimations);
  onRender(currentAnimations);
  holdEvents(globalThis, BROWSER_EVENTS);
  onShadowRoot((root) => holdEvents(root, BROWSER_EVENTS));
  installAnimationTime();
  installPlayback();
  afterMethod(EventTarget.prototype, "addEventListener", (_, [type]) => listenedFor.add(type));
}
