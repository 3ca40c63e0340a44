// Sound on the clock. Nothing really plays: only what a game can observe of playing is kept.

import { cancel, elapsed, schedule } from "./clock.js";
import { onEnter, onSetAttribute } from "./elements.js";
import { queueLoad } from "./loads.js";
import { note } from "./notes.js";
import {
  afterConstructor,
  afterMethod,
  afterSetter,
  holdEvents,
  replaceGetter,
  wrapMethod,
} from "./patch.js";

const LOADED = ["loadstart", "durationchange", "loadedmetadata", "loadeddata", "canplay", "canplaythrough"];
const HELD = [...LOADED, "error", "progress", "suspend", "stalled", "abort", "emptied", "play", "playing"];
const playbacks = new WeakMap();
const emit = (target, type) => dispatchEvent.call(target, new Event(type));

function playbackOf(media) {
  if (!playbacks.has(media)) {
    playbacks.set(media, { position: 0, since: null, timer: 0, ended: false, loading: false });
    holdEvents(media, HELD);
  }
  return playbacks.get(media);
}

function positionOf(media) {
  const { position, since } = playbackOf(media);
  return since === null ? position : position + ((elapsed() - since) / 1000) * media.playbackRate;
}

function seek(media, position, playing) {
  const playback = playbackOf(media);
  cancel(playback.timer);
  Object.assign(playback, { position, since: playing ? elapsed() : null, ended: false });
  const leftMs = ((media.duration - position) / media.playbackRate) * 1000;
  if (!playing || !Number.isFinite(leftMs)) return;
  playback.timer = schedule(
    () => {
      seek(media, media.loop ? 0 : media.duration, media.loop);
      if (media.loop) return;
      playback.ended = true;
      for (const type of ["timeupdate", "pause", "ended"]) emit(media, type);
    },
    Math.max(1, leftMs),
  );
}

async function untilLoaded(media) {
  const busy = [HTMLMediaElement.NETWORK_IDLE, HTMLMediaElement.NETWORK_LOADING];
  do await new Promise((resolve) => setTimeout(resolve, 1));
  while (
    media.readyState < HTMLMediaElement.HAVE_ENOUGH_DATA &&
    !media.error &&
    busy.includes(media.networkState)
  );
}

function loadMedia(media) {
  if (!(media instanceof HTMLMediaElement)) return;
  const playback = playbackOf(media);
  if (playback.loading || !(media.getAttribute("src") || media.querySelector("source"))) return;
  playback.loading = true;
  const autoplay = media.autoplay;
  Object.assign(media, { preload: "auto", autoplay: false });
  const announce = () => {
    playback.loading = false;
    if (media.readyState === 0) {
      for (const target of media.error ? [media] : media.querySelectorAll("source")) emit(target, "error");
      return;
    }
    seek(media, playback.position, playback.since !== null);
    for (const type of LOADED) emit(media, type);
    if (autoplay) media.play();
  };
  queueLoad("A sound or video", () => untilLoaded(media), announce);
}

function installMediaElements() {
  const owner = HTMLMediaElement.prototype;
  const restart = (media) => {
    seek(media, 0, false);
    loadMedia(media);
  };
  afterConstructor("Audio", loadMedia);
  afterSetter(owner, "src", restart);
  afterMethod(owner, "load", restart);
  onSetAttribute((element, name) => name === "src" && loadMedia(element));
  onEnter((element) => element.readyState === 0 && loadMedia(element));
  // A source that is added to a detached element starts a load too.
  afterMethod(Node.prototype, "appendChild", (parent) => parent.readyState === 0 && loadMedia(parent));

  replaceGetter(owner, "paused", (media) => playbackOf(media).since === null);
  replaceGetter(owner, "ended", (media) => playbackOf(media).ended);
  Object.defineProperty(owner, "currentTime", {
    get() {
      return positionOf(this);
    },
    set(position) {
      seek(this, Number(position), !this.paused);
      schedule(() => emit(this, "seeked"));
    },
  });
  owner.play = function () {
    if (this instanceof HTMLVideoElement)
      note("unclocked", "A video keeps time, but shows its first frame only");
    if (this.readyState === 0) loadMedia(this);
    if (this.paused) {
      seek(this, this.ended ? 0 : positionOf(this), true);
      for (const type of ["play", "playing"]) schedule(() => emit(this, type));
    }
    return Promise.resolve();
  };
  owner.pause = function () {
    if (this.paused) return;
    seek(this, positionOf(this), false);
    schedule(() => emit(this, "pause"));
  };
}

function installWebAudio() {
  const contexts = new WeakMap();
  afterConstructor("AudioContext", (context) => {
    contexts.set(context, { state: "running", born: elapsed() });
    holdEvents(context, ["statechange"]);
    suspendContext.call(context).catch(() => {});
  });
  const suspendContext = AudioContext.prototype.suspend;
  const base = BaseAudioContext.prototype;
  replaceGetter(base, "state", (context, native) => contexts.get(context)?.state ?? native());
  replaceGetter(base, "currentTime", (context, native) =>
    contexts.has(context) ? (elapsed() - contexts.get(context).born) / 1000 : native(),
  );
  for (const [method, state] of Object.entries({
    resume: "running",
    suspend: "suspended",
    close: "closed",
  })) {
    AudioContext.prototype[method] = function () {
      contexts.get(this).state = state;
      schedule(() => emit(this, "statechange"));
      return Promise.resolve();
    };
  }

  const endings = new WeakMap();
  const endAt = (source, seconds) => {
    const ending = endings.get(source) ?? { at: Number.POSITIVE_INFINITY };
    if (!(seconds < ending.at)) return;
    cancel(ending.timer);
    const delay = Math.max(0, seconds - source.context.currentTime) * 1000;
    endings.set(source, { at: seconds, timer: schedule(() => emit(source, "ended"), delay) });
  };
  const unlessOffline = (act) => (native) =>
    function (...args) {
      return contexts.has(this.context) ? act(this, ...args) : native.apply(this, args);
    };
  const start = (source, when = 0, offset = 0, length = source.buffer?.duration - offset) => {
    if (!source.buffer || source.loop) return;
    endAt(source, Math.max(when, source.context.currentTime) + length / source.playbackRate.value);
  };
  wrapMethod(AudioScheduledSourceNode.prototype, "start", unlessOffline(start));
  wrapMethod(AudioBufferSourceNode.prototype, "start", unlessOffline(start));
  wrapMethod(
    AudioScheduledSourceNode.prototype,
    "stop",
    unlessOffline((source, when = 0) => endAt(source, when)),
  );
  for (const name of ["createAnalyser", "createScriptProcessor"]) {
    afterMethod(base, name, () => note("unclocked", `No sound is made, so a node from ${name} gets none`));
  }
}

export function installMedia() {
  installMediaElements();
  installWebAudio();
}
