// CSS animations, transitions and `animate()` on the clock. The host has stopped the document's timeline,
// and the browser's own events would come with the frames that it draws, so they are made here.

import { TICK_MS } from "./clock.js";
import { allRoots } from "./elements.js";
import { settle } from "./loads.js";
import { afterConstructor, afterMethod, holdEvents } from "./patch.js";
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

function moveOn(animation) {
  const { endTime, delay, duration, iterations } = animation.effect.getComputedTiming();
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
  const running = currentAnimations().filter(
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

export function installAnimations() {
  onAnimate(runAnimations);
  onRender(currentAnimations);
  holdEvents(globalThis, BROWSER_EVENTS);
  afterMethod(Element.prototype, "attachShadow", (_, __, root) => holdEvents(root, BROWSER_EVENTS));
  const adopt = (animation) => holdEvents(animation, ["finish", "cancel"]);
  afterConstructor("Animation", adopt);
  afterMethod(Element.prototype, "animate", (_, __, animation) => {
    adopt(animation);
    underWay.set(animation, -1);
  });
  afterMethod(EventTarget.prototype, "addEventListener", (_, [type]) => listenedFor.add(type));
}
