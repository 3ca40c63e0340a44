// The automation of AudioParams, worked out from a context's time. The browser's own never moves.

import { replaceGetter, replaceMethod, replaceSetter } from "./patch.js";

const PARAM_OWNERS = {
  AudioBufferSourceNode: "detune playbackRate",
  AudioListener: "positionX positionY positionZ forwardX forwardY forwardZ upX upY upZ",
  BiquadFilterNode: "frequency detune Q gain",
  ConstantSourceNode: "offset",
  DelayNode: "delayTime",
  DynamicsCompressorNode: "threshold knee ratio attack release",
  GainNode: "gain",
  OscillatorNode: "frequency detune",
  PannerNode: "positionX positionY positionZ orientationX orientationY orientationZ",
  StereoPannerNode: "pan",
};
// After this many time constants, a value is at its target as nearly as a float can be.
const TARGET_REACHED = 16;
const automations = new WeakMap();
const realParam = Object.getOwnPropertyDescriptors(AudioParam.prototype);

const isRamp = (event) => event?.kind === "linear" || event?.kind === "exponential";

/** The value at `time`, when `event` began at the value `from` and nothing has come since. */
function valueAfter(event, from, time) {
  if (event.kind === "target") {
    const constants = (time - event.time) / event.constant;
    return constants < TARGET_REACHED
      ? event.value + (from - event.value) * Math.exp(-constants)
      : event.value;
  }
  if (event.kind !== "curve") return event.value;
  const { values, duration } = event;
  const place = Math.min(1, (time - event.time) / duration) * (values.length - 1);
  const index = Math.min(Math.floor(place), values.length - 2);
  return values[index] + (values[index + 1] - values[index]) * (place - index);
}

function valueOnRamp(ramp, from, share) {
  if (ramp.kind === "linear") return from + (ramp.value - from) * share;
  return from * ramp.value > 0 ? from * (ramp.value / from) ** share : from;
}

/** One parameter's events, in order of time. */
class Automation {
  // The last event that has begun, the value at which it began, and the events to come.
  current;
  from = 0;
  events = [];
  // Called before and after each change.
  onChange = () => {};

  constructor(param, context) {
    this.param = param;
    this.context = context;
    this.current = { kind: "set", time: 0, value: realParam.value.get.call(param) };
  }

  valueAt(time) {
    let { current, from } = this;
    for (const event of this.events) {
      if (event.time <= time) {
        from = valueAfter(current, from, event.time);
        current = event;
        continue;
      }
      const start = Math.max(current.time + (current.duration ?? 0), event.madeAt);
      if (!isRamp(event) || time < start) break;
      return valueOnRamp(event, valueAfter(current, from, start), (time - start) / (event.time - start));
    }
    return valueAfter(current, from, time);
  }

  get value() {
    const { minValue, maxValue } = this.param;
    return Math.fround(Math.min(maxValue, Math.max(minValue, this.valueAt(this.context.currentTime))));
  }

  get isMoving() {
    const { time, duration = 0, constant = 0 } = this.current;
    this.dropPast();
    return this.events.length > 0 || this.context.currentTime < time + duration + constant * TARGET_REACHED;
  }

  dropPast() {
    while (this.events[0]?.time < this.context.currentTime) {
      const event = this.events.shift();
      this.from = valueAfter(this.current, this.from, event.time);
      this.current = event;
    }
  }

  change(edit) {
    this.onChange();
    this.dropPast();
    edit(this.context.currentTime);
    this.onChange();
  }

  add(given) {
    this.change((now) => {
      const time = Math.max(now, given.time);
      // A ramp starts from the event before it. With none, it starts now.
      const hasStart = this.events.length > 0 || this.current.madeAt !== undefined;
      const event = { ...given, time, madeAt: hasStart && this.current.kind !== "target" ? 0 : now };
      this.events.splice(this.events.findLastIndex((other) => other.time <= time) + 1, 0, event);
    });
  }

  cancel(from, holds) {
    this.change((now) => {
      const time = Math.max(now, from);
      const following = this.events.find((event) => event.time > time);
      const held = { kind: "set", time, value: this.valueAt(time), madeAt: 0 };
      const present = { kind: "set", time: now, value: this.valueAt(now), madeAt: 0 };
      const cutsRamp = isRamp(this.events[0]) && this.events[0].time >= time;
      this.events = this.events.filter((event) => event.time < time);
      if (holds) this.events.push(isRamp(following) ? { ...following, time, value: held.value } : held);
      else if (cutsRamp) this.events.push(present);
    });
  }
}

export const automationOf = (param) => automations.get(param);

/** `contextOf(owner)` is the clocked context of a node or a listener. For any other it is undefined. */
export function installAudioParams(contextOf) {
  const adopt = (param, owner) => {
    const context = !automations.has(param) && contextOf(owner);
    if (context) automations.set(param, new Automation(param, context));
    return param;
  };
  for (const [type, names] of Object.entries(PARAM_OWNERS)) {
    for (const name of names.split(" ")) {
      replaceGetter(globalThis[type].prototype, name, (owner, native) => adopt(native(), owner));
    }
  }

  // The browser checks each call's arguments on a spare parameter.
  const spare = new OfflineAudioContext(1, 1, 44100).createGain().gain;
  const check = (method, args) => {
    realParam[method].value.apply(spare, args);
    realParam.cancelScheduledValues.value.call(spare, 0);
  };
  const adding = (kind) => (automation, value, time, constant) =>
    automation.add({ kind, value: Number(value), time: Number(time), constant });
  const edits = {
    setValueAtTime: adding("set"),
    linearRampToValueAtTime: adding("linear"),
    exponentialRampToValueAtTime: adding("exponential"),
    setTargetAtTime: adding("target"),
    setValueCurveAtTime: (automation, values, time, duration) =>
      automation.add({ kind: "curve", values: [...values], time, duration }),
    cancelScheduledValues: (automation, time) => automation.cancel(time, false),
    cancelAndHoldAtTime: (automation, time) => automation.cancel(time, true),
  };
  const owner = AudioParam.prototype;
  for (const [method, edit] of Object.entries(edits)) {
    replaceMethod(owner, method, (param, args, native) => {
      if (!automations.has(param)) return native(...args);
      check(method, args);
      edit(automations.get(param), ...args);
      return param;
    });
  }
  replaceGetter(owner, "value", (param, native) => automations.get(param)?.value ?? native());
  replaceSetter(owner, "value", (param, value, native) => {
    if (!automations.has(param)) return native(value);
    check("setValueAtTime", [value, 0]);
    edits.setValueAtTime(automations.get(param), value, 0);
  });
}
