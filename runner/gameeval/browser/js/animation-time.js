// An animation's time, exact to the last digit. The browser keeps it as a distance from the time at which the
// host stopped the timeline. That is a real time, so its rounding error would differ from run to run.

import { replaceGetter, replaceMethod, replaceSetter } from "./patch.js";

const ROUNDING_MS = 1e-6;
// The time that each animation was last set to, and the animation of each effect.
const setTimes = new WeakMap();
const owners = new WeakMap();

export function installAnimationTime() {
  const { Animation, KeyframeEffect } = globalThis;
  const { get: browserTime } = Object.getOwnPropertyDescriptor(Animation.prototype, "currentTime");
  const { getComputedTiming } = AnimationEffect.prototype;

  function exactTime(animation) {
    const time = browserTime.call(animation);
    if (typeof time !== "number" || !animation.effect) return time;
    owners.set(animation.effect, animation);
    const isNear = (exact) => typeof exact === "number" && Math.abs(exact - time) < ROUNDING_MS;
    if (isNear(setTimes.get(animation))) return setTimes.get(animation);
    // Playing backwards starts from the end.
    const { endTime } = getComputedTiming.call(animation.effect);
    return isNear(endTime) ? endTime : time;
  }

  /** The animation, or a copy on no timeline if its time has a rounding error. */
  function withoutError(animation) {
    const time = exactTime(animation);
    if (typeof time !== "number" || time === browserTime.call(animation)) return animation;
    const copy = new Animation(new KeyframeEffect(null, null, animation.effect.getTiming()), null);
    return Object.assign(copy, { playbackRate: animation.playbackRate, currentTime: time });
  }

  replaceSetter(Animation.prototype, "currentTime", (animation, time, native) => {
    native(time);
    // The browser holds it in seconds.
    if (typeof time === "number") setTimes.set(animation, (time / 1000) * 1000);
  });
  replaceGetter(Animation.prototype, "currentTime", exactTime);
  replaceMethod(AnimationEffect.prototype, "getComputedTiming", (effect, _, native) => {
    const animation = owners.get(effect);
    return animation?.effect === effect ? getComputedTiming.call(withoutError(animation).effect) : native();
  });
  const progress = Object.getOwnPropertyDescriptor(Animation.prototype, "overallProgress");
  if (progress) {
    replaceGetter(Animation.prototype, "overallProgress", (it) => progress.get.call(withoutError(it)));
  }
}
