// The cues of a media element's text tracks, which become active by a position that the browser does not know.

import { once, replaceGetter, standIn } from "./patch.js";

const activeCueLists = new WeakMap();

const cuesOf = (media) => [...media.textTracks].flatMap((track) => [...(track.cues ?? [])]);

const showActiveCues = once(() =>
  replaceGetter(TextTrack.prototype, "activeCues", (track) => {
    if (track.mode === "disabled") return null;
    const cues = activeCueLists.get(track) ?? [];
    const getCueById = (id) => cues.find((cue) => cue.id === id) ?? null;
    return standIn(TextTrackCueList, { ...cues, length: cues.length, getCueById });
  }),
);

/** The first position after `position` at which a cue begins or ends. */
export function nextCueChange(media, position) {
  const times = cuesOf(media).flatMap(({ startTime, endTime }) => [startTime, endTime]);
  return times.reduce((first, time) => (time > position ? Math.min(first, time) : first), Infinity);
}

/** Make the cues at `position` the active ones. Gives the events to send, each as [target, type]. */
export function activateCues(media, position) {
  const events = [];
  for (const track of media.textTracks) {
    showActiveCues();
    const before = activeCueLists.get(track) ?? [];
    const active = [...(track.cues ?? [])].filter(
      (cue) => cue.startTime <= position && position < cue.endTime,
    );
    const changes = [
      ...before.filter((cue) => !active.includes(cue)).map((cue) => [cue, "exit"]),
      ...active.filter((cue) => !before.includes(cue)).map((cue) => [cue, "enter"]),
    ];
    activeCueLists.set(track, active);
    if (changes.length === 0) continue;
    const element = [...media.querySelectorAll("track")].find((child) => child.track === track);
    events.push(...changes, [track, "cuechange"], ...(element ? [[element, "cuechange"]] : []));
  }
  return events;
}
