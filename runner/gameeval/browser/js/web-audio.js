// Web Audio on the clock. The browser's context stays suspended, so no sound is made.

import { AudioClock, audioClocks } from "./audio-clock.js";
import { automationOf, installAudioParams } from "./audio-params.js";
import { installAudioProcessors } from "./audio-processors.js";
import { elapsed } from "./clock.js";
import { queueLoad } from "./loads.js";
import { note } from "./notes.js";
import {
  afterMethod,
  guarded,
  holdEvents,
  once,
  replaceGetter,
  replaceMethod,
  replaceSetter,
  wrapConstructor,
} from "./patch.js";

// The machine's own sound card would decide these.
const SAMPLE_RATE = 44100;
const LATENCY_SECONDS = 0.01;
// While a source's rate is automated, its position is worked out this often.
const RATE_STEP_SECONDS = 0.005;
const NEVER = Number.POSITIVE_INFINITY;
const suspendForReal = AudioContext.prototype.suspend;
const voices = new WeakMap();

const invalidState = (message) => new DOMException(message, "InvalidStateError");
const audioTask = (act) => queueLoad("Web Audio", () => null, act);

/** A source that has been started, until it ends. */
class Voice {
  stopAt = NEVER;
  rate = 1;
  hasEnded = false;

  /** `position` and `left` are seconds of the buffer: where it starts, and how much it may play. */
  constructor(source, when, position = 0, left = NEVER) {
    this.clock = audioClocks.get(source.context);
    this.rates = "buffer" in source ? [source.playbackRate, source.detune].map(automationOf) : [];
    Object.assign(this, { source, position, left, since: Math.max(when, this.clock.seconds) });
    for (const automation of this.rates) automation.onChange = () => this.update();
    this.update();
  }

  /** Bring the position up to now, and plan the end. It is called before and after each change. */
  update() {
    if (this.hasEnded) return;
    const { clock, source } = this;
    const played = Math.max(0, clock.seconds - this.since) * this.rate;
    this.since = Math.max(this.since, clock.seconds);
    this.position += played;
    this.left -= Math.abs(played);
    let end = this.stopAt;
    let review = NEVER;
    if (source.buffer) {
      const [playbackRate, detune] = this.rates;
      this.rate = playbackRate.value * 2 ** (detune.value / 1200);
      if (source.loop) this.wrap();
      const ahead = this.rate < 0 ? this.position : source.buffer.duration - this.position;
      const left = Math.min(this.left, source.loop ? NEVER : ahead);
      if (this.rate) end = Math.min(end, this.since + left / Math.abs(this.rate));
      if (playbackRate.isMoving || detune.isMoving) review = clock.seconds + RATE_STEP_SECONDS;
    }
    clock.clear(this.alarm);
    if (review < end) this.alarm = clock.at(review, () => this.update());
    else if (end < NEVER) this.alarm = clock.at(end, () => this.end());
  }

  wrap() {
    const { loopStart, loopEnd, buffer } = this.source;
    const isPart = loopStart >= 0 && loopStart < Math.min(loopEnd, buffer.duration);
    const [start, end] = isPart ? [loopStart, Math.min(loopEnd, buffer.duration)] : [0, buffer.duration];
    if (this.position >= end) this.position = start + ((this.position - start) % (end - start));
  }

  end() {
    this.hasEnded = true;
    dispatchEvent.call(this.source, new Event("ended"));
  }
}

function installAudioClocks() {
  const base = BaseAudioContext.prototype;
  const owner = AudioContext.prototype;
  replaceGetter(base, "state", (context, native) => audioClocks.get(context)?.state ?? native());
  replaceGetter(base, "currentTime", (context, native) => audioClocks.get(context)?.seconds ?? native());
  for (const name of ["baseLatency", "outputLatency"]) replaceGetter(owner, name, () => LATENCY_SECONDS);
  replaceMethod(owner, "getOutputTimestamp", (context) => {
    const { seconds, state, since } = audioClocks.get(context);
    return { contextTime: seconds, performanceTime: state === "running" ? elapsed() : since };
  });
  for (const [method, state] of Object.entries({
    resume: "running",
    suspend: "suspended",
    close: "closed",
  })) {
    replaceMethod(owner, method, (context) => {
      const clock = audioClocks.get(context);
      if (clock.isClosing) return Promise.reject(invalidState(`Cannot ${method} a closed AudioContext.`));
      clock.isClosing = method === "close";
      return new Promise((resolve) =>
        audioTask(() => {
          resolve();
          if (clock.state === state) return;
          clock.setState(state);
          audioTask(() => dispatchEvent.call(context, new Event("statechange")));
        }),
      );
    });
  }
}

function checkTimes(times) {
  if (!times.every(Number.isFinite)) throw new TypeError("The provided double value is non-finite.");
  if (times.some((time) => time < 0)) throw new RangeError("The time provided is less than 0.");
}

function installVoices() {
  const start = (source, args, native) => {
    if (!audioClocks.has(source.context)) return native(...args);
    const [when = 0, offset = 0, length] = args;
    const times = [when, offset, ...(length === undefined ? [] : [length])].map(Number);
    checkTimes(times);
    if (voices.has(source)) throw invalidState("cannot call start more than once.");
    voices.set(source, new Voice(source, ...times));
  };
  replaceMethod(AudioScheduledSourceNode.prototype, "start", start);
  replaceMethod(AudioBufferSourceNode.prototype, "start", start);
  replaceMethod(AudioScheduledSourceNode.prototype, "stop", (source, [when = 0], native) => {
    if (!audioClocks.has(source.context)) return native(when);
    const voice = voices.get(source);
    if (!voice) throw invalidState("cannot call stop without calling start first.");
    checkTimes([Number(when)]);
    voice.stopAt = Number(when);
    voice.update();
  });
  for (const name of ["buffer", "loop", "loopStart", "loopEnd"]) {
    replaceSetter(AudioBufferSourceNode.prototype, name, (source, value, native) => {
      voices.get(source)?.update();
      native(value);
      voices.get(source)?.update();
    });
  }
}

function noteSilence() {
  for (const kind of ["ByteFrequency", "ByteTimeDomain", "FloatFrequency", "FloatTimeDomain"]) {
    afterMethod(AnalyserNode.prototype, `get${kind}Data`, ({ context }) => {
      if (audioClocks.has(context)) note("unclocked", "No sound is made, so an analyser gets silence");
    });
  }
}

function installAudioDecoding() {
  replaceMethod(BaseAudioContext.prototype, "decodeAudioData", (_, [data, success, failure], native) => {
    const decoding = native(data);
    decoding.catch(() => {});
    const { promise, resolve, reject } = Promise.withResolvers();
    const telling = (settlePromise, callback) => (result) => {
      settlePromise(result);
      if (callback) guarded(callback, result);
    };
    if (failure) promise.catch(() => {});
    queueLoad("Decoding sound", () => decoding, telling(resolve, success), telling(reject, failure));
    return promise;
  });
}

export function installWebAudio() {
  const listenerContexts = new WeakMap();
  // Libraries keep the classes and methods of Web Audio before they make a context, so those cannot wait.
  installAudioClocks();
  installVoices();
  installAudioProcessors((node) => voices.get(node)?.hasEnded);
  const prepare = once(() => {
    installAudioParams((owner) =>
      audioClocks.has(owner.context) ? owner.context : listenerContexts.get(owner),
    );
    noteSilence();
  });
  installAudioDecoding();
  wrapConstructor("AudioContext", (construct, [options]) => {
    prepare();
    const context = construct([{ ...options, sampleRate: options?.sampleRate ?? SAMPLE_RATE }]);
    holdEvents(context, ["statechange"]);
    suspendForReal.call(context).catch(() => {});
    audioClocks.set(context, new AudioClock());
    listenerContexts.set(context.listener, context);
    audioTask(() => dispatchEvent.call(context, new Event("statechange")));
    return context;
  });
}
