// SVG's animation elements on the clock. The setting that holds animated images still stops the browser's own.

import { elapsed } from "./clock.js";
import { onEnter, reportChanges } from "./elements.js";
import { settle } from "./loads.js";
import { note } from "./notes.js";
import { once, replaceGetter, replaceMethod } from "./patch.js";
import { onAnimate, onRender } from "./phases.js";
import { SmilTiming } from "./smil-timing.js";
import { animatedValue, motionTransform } from "./smil-values.js";

// Animations that begin one another with no time between would otherwise never let the tick end.
const MAX_SMIL_CHANGES = 10_000;
const realElement = Object.getOwnPropertyDescriptors(Element.prototype);
const pauseForReal = Animation.prototype.pause;
const smilTimelines = new WeakMap();
const liveTimelines = new Set();
// For each target, and each of its attributes that is being animated: an AnimatedAttribute.
const animatedAttributes = new WeakMap();
const animatedProperties = new WeakSet();
let isSmilStale = false;

const readAttribute = (element, name) => realElement.getAttribute.value.call(element, name);

/** An attribute that animations are changing. Its own value is put back when they end. */
class AnimatedAttribute {
  constructor(target, name) {
    Object.assign(this, { target, name, own: readAttribute(target, name) });
    this.written = this.own;
    if (target[name]?.animVal !== undefined) animatedProperties.add(target[name]);
    // A style sheet would win over the attribute, but not over an animation.
    else if (name !== "d" && CSS.supports(name, "initial")) {
      this.styled = getComputedStyle(target).getPropertyValue(name);
      this.override = new Animation(new KeyframeEffect(target, null, { fill: "both" }));
      pauseForReal.call(this.override);
    }
  }

  /** What the game or the markup last set. */
  get base() {
    const present = readAttribute(this.target, this.name);
    if (present !== this.written) Object.assign(this, { own: present, written: present, styled: present });
    return this.own;
  }

  write(value) {
    if (value === this.written) return;
    this.written = value;
    if (value === null) realElement.removeAttribute.value.call(this.target, this.name);
    else realElement.setAttribute.value.call(this.target, this.name, value);
    const property = this.name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    this.override?.effect.setKeyframes({ [property]: [value, value] });
  }

  /** `layers` are the animations in effect, each with its progress, from the lowest priority up. */
  show(layers) {
    const { base } = this;
    let value = this.styled ?? base ?? (/transform/i.test(this.name) ? "" : "0");
    let motion = "";
    for (const [element, progress] of layers) {
      if (element instanceof SVGAnimateMotionElement) motion = motionTransform(element, progress, motion);
      else value = animatedValue(element, progress, value);
    }
    this.write(`${motion} ${value}`.trim());
  }

  restore() {
    this.write(this.base);
    this.override?.cancel();
    animatedProperties.delete(this.target[this.name]);
    animatedAttributes.get(this.target).delete(this.name);
  }
}

function animatedAttribute(element) {
  const target = element.targetElement;
  const written =
    element instanceof SVGAnimateMotionElement ? "transform" : element.getAttribute("attributeName");
  if (!target || !/^[a-z][\w:-]*$/i.test(written ?? "")) return null;
  const name = written.replace("xlink:", "");
  if (!animatedAttributes.has(target)) animatedAttributes.set(target, new Map());
  const attributes = animatedAttributes.get(target);
  if (!attributes.has(name)) attributes.set(name, new AnimatedAttribute(target, name));
  return attributes.get(name);
}

/** The time of an outermost <svg>, and the animation elements in it. */
class SmilTimeline {
  secondsBefore = 0;
  since = elapsed();
  isPaused = false;
  timings = new Map();
  shown = new Set();
  events = [];
  unheard = [];

  get seconds() {
    return this.secondsBefore + (this.isPaused ? 0 : (elapsed() - this.since) / 1000);
  }

  setPaused(isPaused) {
    Object.assign(this, { secondsBefore: this.seconds, since: elapsed(), isPaused });
  }

  seek(seconds) {
    if (seconds < this.seconds) {
      for (const timing of this.timings.values()) Object.assign(timing, { interval: null, isActive: false });
    }
    Object.assign(this, { secondsBefore: seconds, since: elapsed() });
    this.update();
  }

  timingOf(element) {
    if (!this.timings.has(element)) {
      this.timings.set(element, new SmilTiming(element));
      this.unheard.push(element);
    }
    liveTimelines.add(this);
    isSmilStale = true;
    return this.timings.get(element);
  }

  /** Listen for the events that begin or end an animation. Their sources may come later in the markup. */
  #listen(element) {
    for (const side of ["begin", "end"]) {
      for (const { id, event, offset } of this.timings.get(element).conditions(side)) {
        if (!event || /^(begin|end|repeat\(\d+\))$/.test(event)) continue;
        const source = id ? element.getRootNode().getElementById(id) : element.targetElement;
        source?.addEventListener(event, () => element.isConnected && this.give(element, side, offset));
      }
    }
  }

  give(element, side, offset) {
    const timing = this.timingOf(element);
    // An end that comes while it is idle would cut a later interval short.
    this.advance();
    if (side === "begin" || timing.isActive) timing.given[side].set(Symbol(), this.seconds + offset);
    this.advance();
  }

  /** Give the times of an animation's interval to those that begin or end by it. */
  #tellDependents({ element, interval, simpleDuration }) {
    if (!element.id) return;
    const repeated = interval.begin + (interval.repeats && interval.repeats * simpleDuration);
    const times = { begin: interval.begin, end: interval.end, [`repeat(${interval.repeats})`]: repeated };
    for (const timing of this.timings.values()) {
      for (const side of ["begin", "end"]) {
        for (const { id, event, offset } of timing.conditions(side)) {
          const cause = `${id}.${event}${offset} at ${interval.begin}`;
          if (id === element.id && event in times) timing.given[side].set(cause, times[event] + offset);
        }
      }
    }
  }

  advance() {
    const now = this.seconds;
    for (let changes = 0, before = -1; changes > before && changes < MAX_SMIL_CHANGES; ) {
      before = changes;
      for (const timing of this.timings.values()) {
        const change = timing.step(now);
        if (!change) continue;
        changes++;
        this.#tellDependents(timing);
        if (change !== "moved") this.events.push([timing.element, `${change}Event`]);
      }
    }
  }

  update() {
    for (const element of this.timings.keys()) if (!element.isConnected) this.timings.delete(element);
    for (const element of this.unheard.splice(0)) if (this.timings.has(element)) this.#listen(element);
    this.advance();
    const layers = new Map();
    const begun = [...this.timings.values()].filter(({ interval }) => interval);
    for (const timing of begun.sort((a, b) => a.interval.begin - b.interval.begin)) {
      const progress = timing.progress(this.seconds);
      const attribute = progress && animatedAttribute(timing.element);
      if (attribute) layers.set(attribute, [...(layers.get(attribute) ?? []), [timing.element, progress]]);
    }
    for (const attribute of this.shown) if (!layers.has(attribute)) attribute.restore();
    for (const [attribute, stack] of layers) attribute.show(stack);
    this.shown = new Set(layers.keys());
    if (this.timings.size === 0) liveTimelines.delete(this);
  }
}

function timelineOf(element) {
  let outermost = element;
  while (outermost.ownerSVGElement) outermost = outermost.ownerSVGElement;
  if (!smilTimelines.has(outermost)) smilTimelines.set(outermost, new SmilTimeline());
  return smilTimelines.get(outermost);
}

async function runSmil() {
  isSmilStale = false;
  for (const timeline of [...liveTimelines]) {
    timeline.update();
    for (const [element, type] of timeline.events.splice(0)) {
      dispatchEvent.call(element, new Event(type));
      await settle();
    }
  }
}

/** Markup that the running script has just written is not yet known here. */
function knownTimelineOf(element) {
  reportChanges();
  return timelineOf(element);
}

function installSmilCalls() {
  const svgMethods = {
    getCurrentTime: (timeline) => timeline.seconds,
    setCurrentTime: (timeline, seconds) => timeline.seek(Math.max(0, Number(seconds) || 0)),
    pauseAnimations: (timeline) => timeline.setPaused(true),
    unpauseAnimations: (timeline) => timeline.setPaused(false),
    animationsPaused: (timeline) => timeline.isPaused,
  };
  for (const [name, act] of Object.entries(svgMethods)) {
    replaceMethod(SVGSVGElement.prototype, name, (svg, args) => act(knownTimelineOf(svg), ...args));
  }
  const owner = SVGAnimationElement.prototype;
  for (const side of ["begin", "end"]) {
    const give = (element, [offset = 0]) => knownTimelineOf(element).give(element, side, Number(offset));
    for (const name of [`${side}Element`, `${side}ElementAt`]) replaceMethod(owner, name, give);
  }
  replaceMethod(owner, "getCurrentTime", (element) => timelineOf(element).seconds);
  replaceMethod(owner, "getStartTime", (element) => {
    const timing = knownTimelineOf(element).timingOf(element);
    const start = timing.isActive ? timing.interval.begin : timing.nextBegin;
    if (!Number.isFinite(start)) throw new DOMException("No current interval.", "InvalidStateError");
    return start;
  });
}

const hideAnimatedValues = once(() => {
  SVGElement.prototype.getAttribute = function (name) {
    const attribute = animatedAttributes.get(this)?.get(name);
    return attribute ? attribute.base : readAttribute(this, name);
  };
  for (const type of [SVGAnimatedLength, SVGAnimatedNumber, SVGAnimatedTransformList]) {
    replaceGetter(type.prototype, "baseVal", (property, native) => {
      if (animatedProperties.has(property))
        note("unclocked", "An SVG animation changes baseVal as well as animVal");
      return native();
    });
  }
});

export function installSmil() {
  installSmilCalls();
  onEnter((element) => {
    if (!(element instanceof SVGElement && element.isConnected)) return;
    if (element instanceof SVGSVGElement) timelineOf(element);
    if (!(element instanceof SVGAnimationElement)) return;
    hideAnimatedValues();
    timelineOf(element).timingOf(element);
  });
  onAnimate(() => liveTimelines.size > 0 && runSmil());
  onRender(() => isSmilStale && runSmil());
}
