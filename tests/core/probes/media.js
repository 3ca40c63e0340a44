// A browser sends `progress`, `suspend` and `timeupdate` as the network and its speed allow.
const EVENTS = `loadstart durationchange loadedmetadata loadeddata canplay canplaythrough play playing pause ended error
  abort emptied ratechange volumechange`.replace(/\s+/g, " ");

async function loaded(file = "long.wav") {
  const audio = new Audio(file);
  await next(audio, "canplaythrough");
  return audio;
}

const shown = (audio) => [audio.readyState, audio.paused, audio.ended, audio.duration, audio.error?.code];

probe("loading, playing and ending", async () => {
  const audio = new Audio("a.wav");
  const log = record(audio, `${EVENTS} waiting`);
  log.push(shown(audio), audio.networkState);
  audio.play().then(() => log.push("resolved"));
  log.push(shown(audio));
  await next(audio, "ended");
  return [log, shown(audio), audio.currentTime, audio.played.length, audio.played.end(0), audio.seekable.end(0)];
});

probe("timeupdate comes while it plays", async () => {
  const audio = await loaded();
  const times = record(audio, "timeupdate", () => audio.currentTime);
  audio.play();
  await next(audio, "ended");
  return [times.length > 1, times.length < 9, times.at(-1)];
});

probe("pause stops time", async () => {
  const audio = Object.assign(await loaded(), { loop: true });
  await audio.play();
  await until(() => audio.currentTime > 0);
  const log = record(audio, "pause");
  audio.pause();
  audio.pause();
  await delay(300);
  const stopped = audio.currentTime;
  await delay(200);
  return [log, audio.currentTime === stopped];
});

probe("seeking while paused", async () => {
  const audio = await loaded();
  const log = record(audio, "seeking timeupdate seeked", ({ type }) => [type, audio.seeking]);
  audio.currentTime = 0.5;
  log.push([audio.seeking, audio.currentTime]);
  await next(audio, "seeked");
  return [log, audio.currentTime, await outcome(() => (audio.currentTime = NaN))];
});

probe("seeking past the end", async () => {
  const audio = await loaded();
  audio.currentTime = 9;
  await next(audio, "seeked");
  return [audio.currentTime, audio.paused];
});

probe("a position set before the load", async () => {
  const audio = Object.assign(new Audio("long.wav"), { currentTime: 0.25 });
  await next(audio, "seeked");
  return audio.currentTime;
});

probe("a loop seeks and never ends", async () => {
  const audio = Object.assign(await loaded("a.wav"), { loop: true });
  await audio.play();
  const log = record(audio, "seeking seeked ended pause play");
  await next(audio, "seeked");
  await next(audio, "seeked");
  const looped = [...log];
  audio.loop = false;
  await next(audio, "ended");
  return looped;
});

probe("playing again after the end", async () => {
  const audio = await loaded("a.wav");
  audio.play();
  await next(audio, "ended");
  const log = record(audio, "seeking seeked play playing pause ended canplay canplaythrough");
  audio.play();
  log.push([audio.ended, audio.currentTime]);
  await next(audio, "ended");
  return log;
});

probe("a rate of 0 holds it, and a higher one lets it end", async () => {
  const audio = Object.assign(await loaded(), { playbackRate: 0 });
  const log = record(audio, "ratechange ended");
  audio.play();
  await delay(300);
  log.push(audio.currentTime);
  audio.playbackRate = 4;
  await next(audio, "ended");
  return log;
});

probe("volume", async () => {
  const audio = await loaded();
  const log = record(audio, EVENTS);
  Object.assign(audio, { volume: 0.5, muted: true });
  audio.volume = 0.5;
  log.push(await outcome(() => (audio.volume = 2)));
  await until(() => log.length > 2);
  return log;
});

probe("a missing file", async () => {
  const audio = new Audio("absent.wav");
  const log = record(audio, EVENTS);
  log.push(await outcome(() => audio.play()), await outcome(() => audio.play()));
  return [log, audio.error.code, audio.networkState, audio.readyState];
});

probe("a file that is no sound", () => outcome(() => new Audio("a.json").play()));
probe("an empty source", () => outcome(() => new Audio("").play()));

probe("pause and load interrupt play", () =>
  Promise.all(
    ["pause", "load"].map((method) => {
      const audio = new Audio("long.wav");
      const playing = outcome(() => audio.play());
      audio[method]();
      return playing;
    }),
  ),
);

probe("play before there is a source", async () => {
  const audio = new Audio();
  const playing = outcome(() => audio.play());
  await delay(300);
  audio.src = "a.wav";
  return [await playing, audio.paused];
});

probe("a new source", async () => {
  const audio = await loaded();
  await audio.play();
  const log = record(audio, EVENTS);
  audio.src = "a.wav";
  log.push(shown(audio), audio.currentTime);
  await next(audio, "canplaythrough");
  return [log, shown(audio)];
});

probe("a clone loads by itself", async () => {
  const copy = (await loaded("a.wav")).cloneNode();
  const log = record(copy, EVENTS);
  await next(copy, "canplaythrough");
  copy.play();
  await next(copy, "ended");
  return log;
});

probe("the second source is used", async () => {
  const audio = add("<audio><source src=absent.wav><source src=a.wav></audio>");
  const log = record(audio.firstChild, "error", () => "source error", record(audio, EVENTS));
  await next(audio, "canplaythrough");
  return [log, audio.currentSrc];
});

probe("a source added to a detached element", async () => {
  const audio = document.createElement("audio");
  audio.append(Object.assign(document.createElement("source"), { src: "a.wav" }));
  await next(audio, "canplaythrough");
  return audio.duration;
});

probe("autoplay", async () => {
  const audio = add("<audio autoplay src=a.wav></audio>");
  const log = record(audio, EVENTS);
  await next(audio, "ended");
  return [log, audio.outerHTML];
});

probe("preload=none waits for play", async () => {
  const audio = add("<audio preload=none src=a.wav></audio>");
  await delay(300);
  const before = shown(audio);
  audio.play();
  await next(audio, "ended");
  return [before, audio.preload];
});

probe("an ancestor hears each event once", async () => {
  const box = add("<div><audio src=a.wav></audio></div>");
  const log = [];
  document.addEventListener("canplay", ({ target }) => box.contains(target) && log.push("canplay"), true);
  await next(box.firstChild, "canplaythrough");
  await delay(100);
  return log;
});

probe("speech comes to an end", () =>
  new Promise((resolve) => {
    const utterance = new SpeechSynthesisUtterance("go");
    utterance.onend = utterance.onerror = (event) => resolve(event.utterance === utterance);
    speechSynthesis.speak(utterance);
  }));

probe("a track's cues follow the time", async () => {
  const audio = new Audio("long.wav");
  const track = audio.addTextTrack("metadata");
  const log = record(track, "cuechange", () => [...track.activeCues].map(({ text }) => text).join());
  const cue = new VTTCue(0.2, 0.9, "beat");
  record(cue, "enter exit", undefined, log);
  track.addCue(cue);
  await next(audio, "canplaythrough");
  for (const time of [0.5, 0.95]) {
    audio.currentTime = time;
    await next(track, "cuechange");
    await delay(50);
  }
  return log;
});

probe("a cue that is played through", async () => {
  const audio = new Audio("long.wav");
  const cue = Object.assign(new VTTCue(0.1, 0.2, "beat"), { pauseOnExit: true });
  audio.addTextTrack("metadata").addCue(cue);
  const log = record(cue, "enter exit");
  audio.play();
  await next(cue, "exit");
  return [log, audio.paused, audio.currentTime >= 0.2];
});

probe("a fragment gives the start and the end", async () => {
  const audio = new Audio("long.wav#t=0.2,0.4");
  await next(audio, "canplaythrough");
  const start = audio.currentTime;
  audio.play();
  await next(audio, "pause");
  return [start, audio.currentTime >= 0.4, audio.ended];
});

probe("removing it from the page pauses it", async () => {
  const audio = add("<audio src=long.wav loop></audio>");
  await audio.play();
  audio.remove();
  await next(audio, "pause");
  return audio.paused;
});

probe("moving it does not", async () => {
  const audio = add("<audio src=long.wav loop></audio>");
  await audio.play();
  add("<div></div>").append(audio);
  await delay(50);
  return audio.paused;
});

probe("a loop that is turned off ends", async () => {
  const audio = Object.assign(new Audio("a.wav"), { loop: true });
  audio.play();
  await next(audio, "seeked");
  audio.loop = false;
  return (await next(audio, "ended")).type;
});
