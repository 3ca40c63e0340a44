// <audio> and <video> on the clock. The browser only loads the file: all that a game can observe is kept here.

import { cancel, elapsed, schedule, TICK_MS } from "./clock.js";
import { onEnter, onLeave, onMakeDetached, onSetAttribute } from "./elements.js";
import { queueLoad } from "./loads.js";
import { note } from "./notes.js";
import {
  afterConstructor,
  afterMethod,
  afterSetter,
  listenToWindow,
  replaceGetter,
  replaceMethod,
  replaceSetter,
  standIn,
} from "./patch.js";
import { activateCues, nextCueChange } from "./text-tracks.js";

const MEDIA_EVENTS =
  `abort canplay canplaythrough durationchange emptied ended error loadeddata loadedmetadata
  loadstart pause play playing progress ratechange resize seeked seeking stalled suspend timeupdate volumechange
  waiting`.split(/\s+/);
const TIME_UPDATE_MS = 250;
const TIME_FRAGMENT = /#(?:.*&)?t=(?:npt:)?([\d.]*)(?:,([\d.]+))?(?:&|$)/;
const { HAVE_NOTHING, HAVE_METADATA, HAVE_ENOUGH_DATA } = HTMLMediaElement;
const { NETWORK_EMPTY, NETWORK_IDLE, NETWORK_LOADING, NETWORK_NO_SOURCE } = HTMLMediaElement;
const realMedia = Object.getOwnPropertyDescriptors(HTMLMediaElement.prototype);
const playbacks = new WeakMap();

const readReal = (media, name) => realMedia[name].get.call(media);
const hasSource = (media) =>
  media.hasAttribute("src") || !!media.srcObject || !!media.querySelector("source");
const unsupported = () =>
  new DOMException("Failed to load because no supported source was found.", "NotSupportedError");

async function untilMediaLoads(media) {
  const isBusy = () => [NETWORK_IDLE, NETWORK_LOADING].includes(readReal(media, "networkState"));
  do await new Promise((resolve) => setTimeout(resolve, 1));
  while (readReal(media, "readyState") < HAVE_ENOUGH_DATA && !readReal(media, "error") && isBusy());
}

/** The state of one media element, which moves as the HTML standard says. */
class Playback {
  readyState = HAVE_NOTHING;
  networkState = NETWORK_EMPTY;
  error = null;
  paused = true;
  seeking = false;
  mayAutoplay = true;
  // `position` is where it was at game time `since`, which is null while it stands still.
  position = 0;
  since = null;
  rate = 1;
  played = [];
  promises = [];
  failedSources = [];
  // With preload="none", the load waits for `play`.
  deferred = false;
  // Where a fragment of the address, such as #t=1,2, has it pause.
  pauseAt = Number.POSITIVE_INFINITY;
  // What was queued under an earlier load or seek is dropped.
  loads = 0;
  seeks = 0;
  endTimer = 0;
  updateTimer = 0;
  markTimer = 0;

  constructor(media) {
    this.media = media;
    for (const type of MEDIA_EVENTS) addEventListener.call(media, type, holdMediaEvent, true);
  }

  get duration() {
    return this.readyState ? readReal(this.media, "duration") : Number.NaN;
  }

  get currentTime() {
    if (this.since === null) return this.position;
    return Math.min(this.duration, this.position + ((elapsed() - this.since) / 1000) * this.rate);
  }

  get ended() {
    return this.position >= this.duration && !this.media.loop;
  }

  /** Do `act` in a task of its own, unless another load has begun by then. */
  later(act, wait = () => null) {
    const { loads } = this;
    queueLoad(
      "A sound or video",
      () => loads === this.loads && wait(),
      () => loads === this.loads && act(),
    );
  }

  fire(...types) {
    for (const type of types) this.later(() => dispatchEvent.call(this.media, new Event(type)));
  }

  /** Make `change`, and go on from the present position. */
  update(change = {}) {
    const reached = this.currentTime;
    if (reached > this.position) this.notePlayed(this.position, reached);
    Object.assign(this, { position: reached, rate: this.media.playbackRate }, change);
    const moves = !this.paused && !this.seeking && this.readyState > HAVE_METADATA && this.rate > 0;
    this.since = moves ? elapsed() : null;
    cancel(this.endTimer);
    const leftMs = ((this.duration - this.position) / this.rate) * 1000;
    // The floor lets time pass in a loop of an empty file.
    const delay = this.position === 0 ? Math.max(1, leftMs) : leftMs;
    if (moves && Number.isFinite(leftMs)) this.endTimer = schedule(() => this.reachEnd(), delay);
    if (moves) this.updateTimer ||= schedule(() => this.tellTime(), TIME_UPDATE_MS);
    else this.stopTelling();
    cancel(this.markTimer);
    const mark = Math.min(this.pauseAt, nextCueChange(this.media, this.position));
    if (!moves || mark > this.duration) return;
    const markMs = (Math.max(0, mark - this.position) / this.rate) * 1000;
    this.markTimer = schedule(() => this.reachMark(mark), markMs);
  }

  /** Play has come to the edge of a cue, or to the end of a fragment. */
  reachMark(position) {
    const endsFragment = position >= this.pauseAt;
    if (endsFragment) this.pauseAt = Number.POSITIVE_INFINITY;
    this.update({ position });
    const endsCue = this.tellCues().some(([cue, type]) => type === "exit" && cue.pauseOnExit);
    if (endsFragment || endsCue) this.pause();
  }

  tellCues() {
    const events = activateCues(this.media, this.currentTime);
    for (const [target, type] of events) this.later(() => dispatchEvent.call(target, new Event(type)));
    return events;
  }

  stopTelling() {
    cancel(this.updateTimer);
    this.updateTimer = 0;
  }

  tellTime() {
    this.updateTimer = schedule(() => this.tellTime(), TIME_UPDATE_MS);
    this.fire("timeupdate");
    if (this.media.textTracks.length === 0) return;
    // A cue may have been added since.
    this.update();
    this.tellCues();
  }

  notePlayed(from, to) {
    const touching = this.played.filter(([start, end]) => start <= to && end >= from);
    const joined = [Math.min(from, ...touching.flat()), Math.max(to, ...touching.flat())];
    this.played = [...this.played.filter((range) => !touching.includes(range)), joined];
    this.played.sort(([a], [b]) => a - b);
  }

  reachEnd() {
    if (this.media.loop) return this.seek(0);
    this.update({ position: this.duration, paused: true });
    this.tellCues();
    this.fire("timeupdate", "pause", "ended");
  }

  seek(position) {
    if (this.readyState === HAVE_NOTHING) {
      this.position = Math.max(0, position);
      return;
    }
    const seeks = ++this.seeks;
    this.update({ position: Math.min(Math.max(0, position), this.duration), seeking: true });
    this.fire("seeking");
    this.later(() => {
      if (seeks !== this.seeks) return;
      const wasPlaying = !this.paused;
      this.update({ seeking: false, paused: this.paused || this.ended });
      this.tellCues();
      this.fire("timeupdate", "seeked");
      if (this.ended) this.fire(...(wasPlaying ? ["pause", "ended"] : ["ended"]));
      this.fire("canplay", ...(this.paused ? [] : ["playing"]), "canplaythrough");
    });
  }

  settlePromises(failure) {
    const promises = this.promises.splice(0);
    if (promises.length === 0) return;
    const settleAll = () => {
      for (const { resolve, reject } of promises) failure ? reject(failure) : resolve();
    };
    queueLoad("A sound or video", () => null, settleAll);
  }

  play() {
    if (this.error?.code === MediaError.MEDIA_ERR_SRC_NOT_SUPPORTED) return Promise.reject(unsupported());
    const { promise, ...settlers } = Promise.withResolvers();
    this.promises.push(settlers);
    this.start();
    return promise;
  }

  start() {
    if (this.media instanceof HTMLVideoElement) {
      note("unclocked", "A video keeps time, but shows its first frame only");
    }
    if ([...this.media.textTracks].some(({ mode }) => mode === "showing")) {
      note("unclocked", "A text track sends its events, but its cues are not drawn");
    }
    this.mayAutoplay = false;
    const isReady = this.readyState === HAVE_ENOUGH_DATA;
    if (this.ended) this.seek(0);
    if (this.paused) {
      this.update({ paused: false });
      this.fire("play");
      if (!this.seeking) this.fire(isReady ? "playing" : "waiting");
    }
    if (isReady) this.settlePromises();
    if (isReady) this.tellCues();
    if (this.deferred) this.fetchNow();
    this.notice();
  }

  pause() {
    this.mayAutoplay = false;
    if (this.paused) return;
    this.update({ paused: true });
    this.fire("timeupdate", "pause");
    const reason = "The play() request was interrupted by a call to pause().";
    this.settlePromises(new DOMException(reason, "AbortError"));
  }

  /** Follow a load that the browser may have begun by itself. */
  notice() {
    if (this.networkState === NETWORK_EMPTY && hasSource(this.media)) this.beginLoad();
  }

  /** Drop what was loaded, as `load()` or a new source does. */
  reload(isAsked) {
    this.loads++;
    if ([NETWORK_IDLE, NETWORK_LOADING].includes(this.networkState)) this.fire("abort");
    if (this.networkState !== NETWORK_EMPTY) {
      this.fire("emptied");
      const reason = "The play() request was interrupted by a new load request.";
      this.settlePromises(new DOMException(reason, "AbortError"));
      if (this.readyState && this.currentTime > 0) this.fire("timeupdate");
      this.update({ position: 0, paused: true, seeking: false, readyState: HAVE_NOTHING, played: [] });
    }
    if (this.rate !== this.media.playbackRate) this.fire("ratechange");
    this.update({ networkState: NETWORK_EMPTY, error: null, mayAutoplay: true, deferred: false });
    if (hasSource(this.media)) this.beginLoad(isAsked);
  }

  beginLoad(isAsked) {
    const { media } = this;
    this.networkState = NETWORK_NO_SOURCE;
    // Or the browser would really play it.
    if (media.autoplay) realMedia.pause.value.call(media);
    this.later(() => {
      this.networkState = NETWORK_LOADING;
      this.fire("loadstart");
      this.deferred = media.preload === "none" && !media.autoplay;
      if (!this.deferred) this.awaitFile();
      else if (isAsked || !this.paused) this.fetchNow();
      else {
        this.networkState = NETWORK_IDLE;
        this.fire("suspend");
      }
    });
  }

  fetchNow() {
    const { playbackRate } = this.media;
    this.deferred = false;
    realMedia.load.value.call(this.media);
    realMedia.playbackRate.set.call(this.media, playbackRate);
    this.awaitFile();
  }

  awaitFile() {
    this.later(
      () => this.announce(),
      () => untilMediaLoads(this.media),
    );
  }

  announce() {
    const { media } = this;
    for (const source of this.failedSources.splice(0)) {
      this.later(() => dispatchEvent.call(source, new Event("error")));
    }
    if (readReal(media, "readyState") === HAVE_NOTHING) {
      this.update({ networkState: NETWORK_NO_SOURCE, error: readReal(media, "error") });
      if (!this.error) return;
      this.fire("error");
      this.settlePromises(unsupported());
      return;
    }
    const [, from, to] = TIME_FRAGMENT.exec(media.currentSrc) ?? [];
    const startAt = this.position || Number(from ?? 0);
    this.pauseAt = Number(to) > startAt ? Number(to) : Number.POSITIVE_INFINITY;
    this.update({ networkState: NETWORK_IDLE, readyState: HAVE_ENOUGH_DATA });
    this.fire("progress", "suspend", "durationchange");
    if (media instanceof HTMLVideoElement) this.fire("resize");
    this.fire("loadedmetadata");
    if (startAt > 0) this.seek(startAt);
    this.fire("loadeddata", "canplay");
    if (!this.paused) {
      this.fire("playing");
      this.settlePromises();
      this.tellCues();
    } else if (this.mayAutoplay && media.autoplay) this.start();
    this.fire("canplaythrough");
  }
}

function holdMediaEvent(event) {
  const { target, type } = event;
  const isSource = target instanceof HTMLSourceElement;
  const media = isSource ? target.parentNode : target;
  if (!event.isTrusted || !(media instanceof HTMLMediaElement)) return;
  event.stopImmediatePropagation();
  if (isSource) playbackOf(media).failedSources.push(target);
  if (type === "play") realMedia.pause.value.call(media);
}

function playbackOf(media) {
  if (!playbacks.has(media)) playbacks.set(media, new Playback(media));
  return playbacks.get(media);
}

function timeRanges(ranges) {
  const edge = (side) => (index) => {
    if (!ranges[index]) throw new DOMException("The index is out of range.", "IndexSizeError");
    return ranges[index][side];
  };
  return standIn(TimeRanges, { length: ranges.length, start: edge(0), end: edge(1) });
}

function installMediaState(owner) {
  for (const name of [
    "readyState",
    "networkState",
    "error",
    "paused",
    "seeking",
    "ended",
    "duration",
    "currentTime",
  ]) {
    replaceGetter(owner, name, (media) => playbackOf(media)[name]);
  }
  for (const name of ["buffered", "seekable"]) {
    replaceGetter(owner, name, (media) => timeRanges(media.readyState ? [[0, media.duration]] : []));
  }
  replaceGetter(owner, "played", (media) => {
    const playback = playbackOf(media);
    playback.update();
    return timeRanges(playback.played);
  });
  replaceSetter(owner, "currentTime", (media, position) => {
    if (!Number.isFinite(Number(position))) throw new TypeError("The provided double value is non-finite.");
    playbackOf(media).seek(Number(position));
  });
  const announced = {
    playbackRate: "ratechange",
    defaultPlaybackRate: "ratechange",
    volume: "volumechange",
    muted: "volumechange",
  };
  for (const [name, type] of Object.entries(announced)) {
    replaceSetter(owner, name, (media, value, native) => {
      const playback = playbackOf(media);
      const before = media[name];
      native(value);
      if (media[name] === before) return;
      if (name === "playbackRate") playback.update();
      playback.fire(type);
    });
  }
}

function installVideoFrames() {
  const owner = HTMLVideoElement.prototype;
  const requests = new Map();
  let lastRequest = 0;
  replaceMethod(owner, "requestVideoFrameCallback", (video, [callback]) => {
    const request = ++lastRequest;
    const wait = () => requests.set(request, schedule(present, TICK_MS));
    const present = () => {
      if (playbackOf(video).since === null) return wait();
      requests.delete(request);
      const now = elapsed();
      const size = { width: video.videoWidth, height: video.videoHeight };
      const times = { presentationTime: now, expectedDisplayTime: now, mediaTime: video.currentTime };
      callback(now, { ...size, ...times, presentedFrames: request });
    };
    wait();
    return request;
  });
  replaceMethod(owner, "cancelVideoFrameCallback", (_, [request]) => {
    cancel(requests.get(request));
    requests.delete(request);
  });
}

export function installMedia() {
  const owner = HTMLMediaElement.prototype;
  const notice = (element) => {
    const media = element instanceof HTMLSourceElement ? element.parentNode : element;
    if (media instanceof HTMLMediaElement) playbackOf(media).notice();
  };
  installMediaState(owner);
  installVideoFrames();
  // A listener on an ancestor would hear the browser's events before the element's own.
  for (const type of MEDIA_EVENTS) listenToWindow(type, holdMediaEvent);
  onEnter(notice);
  onMakeDetached(notice);
  onLeave((element) => {
    const playback = playbacks.get(element);
    if (playback && !playback.paused) playback.later(() => element.isConnected || playback.pause());
  });
  afterConstructor("Audio", notice);
  // A source that is added to a detached element starts a load too.
  afterMethod(Node.prototype, "appendChild", notice);
  afterMethod(Element.prototype, "append", notice);
  for (const name of ["src", "srcObject"]) afterSetter(owner, name, (media) => playbackOf(media).reload());
  onSetAttribute((element, name) => {
    const isMedia = element instanceof HTMLMediaElement;
    if (isMedia && name === "src" && element.hasAttribute(name)) playbackOf(element).reload();
  });
  afterMethod(owner, "load", (media) => playbackOf(media).reload(true));
  replaceMethod(owner, "play", (media) => playbackOf(media).play());
  replaceMethod(owner, "pause", (media) => playbackOf(media).pause());
}
