// The performance timeline on game time. Workers load this too, so it must not touch the DOM.

import { elapsed, schedule } from "./clock.js";
import { note } from "./notes.js";
import { guarded, once, replaceGetter, replaceMethod, standIn, wrapConstructor } from "./patch.js";

const USER_ENTRIES = ["mark", "measure"];
const KEPT_ENTRIES = [...USER_ENTRIES, "navigation"];
const HEAP = { jsHeapSizeLimit: 1130000000, totalJSHeapSize: 10000000, usedJSHeapSize: 10000000 };
const CONFIDENCE = { randomizedTriggerRate: 0, value: "high" };
const MOMENT = /(Start|End|Loading|Interactive|Complete)$/;
// For each PerformanceObserver that is observing: its types, and the entries that it has yet to hear of.
const entryWatches = new Map();
const entryCallbacks = new WeakMap();

const hasKey = (options, key) => options?.[key] !== undefined;
const stamped = (options) => ({ detail: options?.detail, startTime: options?.startTime ?? elapsed() });

function noteMissingEntries(type) {
  if (!KEPT_ENTRIES.includes(type) && PerformanceObserver.supportedEntryTypes.includes(type)) {
    note("unclocked", `Performance entries of type ${type} tell real time, so the game gets none`);
  }
}

function tellEntries(observer) {
  const entries = observer.takeRecords().sort((a, b) => a.startTime - b.startTime);
  if (entries.length === 0) return;
  const ofType = (type) => entries.filter((entry) => type === undefined || entry.entryType === type);
  const list = standIn(PerformanceObserverEntryList, {
    getEntries: () => [...entries],
    getEntriesByType: ofType,
    getEntriesByName: (name, type) => ofType(type).filter((entry) => entry.name === name),
  });
  guarded(() => entryCallbacks.get(observer).call(observer, list, observer, {}));
}

function offerEntry(observer, entry) {
  if (entryWatches.get(observer).entries.push(entry) === 1) schedule(() => tellEntries(observer));
}

function recorded(entry) {
  for (const [observer, { types }] of entryWatches)
    if (types.has(entry.entryType)) offerEntry(observer, entry);
  return entry;
}

function measureOnClock(timeline, [name, start, end], native) {
  // Loading takes no game time, so each of its named moments is at 0.
  const resolve = (mark) =>
    typeof mark === "string" && typeof timeline.timing?.[mark] === "number" ? 0 : mark;
  const hasOptions = ["start", "end", "duration", "detail"].some((key) => hasKey(start, key));
  if (!hasOptions) {
    const from = start === undefined || typeof start === "object" ? 0 : resolve(`${start}`);
    return native(name, { start: from, end: end === undefined ? elapsed() : resolve(`${end}`) });
  }
  const options = { ...start, start: resolve(start.start), end: resolve(start.end) };
  if (hasKey(start, "start") && !hasKey(start, "duration")) options.end ??= elapsed();
  return native(name, options, end);
}

function installEntryObservers() {
  const owner = PerformanceObserver.prototype;
  replaceMethod(owner, "observe", (observer, [options]) => {
    if (hasKey(options, "type") === hasKey(options, "entryTypes")) {
      throw new TypeError("An observe() call must include either entryTypes or type arguments.");
    }
    if (!entryWatches.has(observer)) entryWatches.set(observer, { types: new Set(), entries: [] });
    const { types } = entryWatches.get(observer);
    if (options.entryTypes) types.clear();
    for (const type of options.entryTypes ?? [options.type]) {
      noteMissingEntries(type);
      types.add(type);
    }
    if (!options.type || !options.buffered) return;
    for (const entry of performance.getEntriesByType(options.type)) offerEntry(observer, entry);
  });
  replaceMethod(owner, "disconnect", (observer) => void entryWatches.delete(observer));
  replaceMethod(owner, "takeRecords", (observer) => entryWatches.get(observer)?.entries.splice(0) ?? []);
}

function readAll(source) {
  const fields = {};
  for (const name in source) if (typeof source[name] !== "function") fields[name] = source[name];
  return fields;
}

/** The page's own load, which took no time and is the same in a new tab as in a used one. */
const fixNavigationEntry = once(() => {
  const isNavigation = (entry) => entry.entryType === "navigation";
  for (const type of [PerformanceEntry, PerformanceResourceTiming, PerformanceNavigationTiming]) {
    for (const name of Object.keys(type.prototype)) {
      if (!MOMENT.test(name) && !/^duration$|Size$/.test(name)) continue;
      replaceGetter(type.prototype, name, (entry, native) => (isNavigation(entry) ? 0 : native()));
    }
  }
  replaceGetter(PerformanceEntry.prototype, "navigationId", () => 1);
  replaceMethod(PerformanceNavigationTiming.prototype, "toJSON", readAll);
  if (!("confidence" in PerformanceNavigationTiming.prototype)) return;
  // Chromium draws this at random, for privacy.
  replaceGetter(PerformanceNavigationTiming.prototype, "confidence", () =>
    standIn(PerformanceTimingConfidence, { ...CONFIDENCE, toJSON: () => ({ ...CONFIDENCE }) }),
  );
});

const fixLegacyTiming = once(() => {
  const owner = PerformanceTiming.prototype;
  for (const name of Object.keys(owner).filter((key) => MOMENT.test(key))) {
    const neverHappened = /^(unload|redirect|secure)/.test(name);
    replaceGetter(owner, name, () => (neverHappened ? 0 : Math.floor(performance.timeOrigin)));
  }
  replaceMethod(owner, "toJSON", readAll);
});

export function installPerformance() {
  const owner = Performance.prototype;
  replaceMethod(owner, "mark", (_, [name, options], native) => recorded(native(name, stamped(options))));
  replaceMethod(owner, "measure", (...call) => recorded(measureOnClock(...call)));
  wrapConstructor("PerformanceMark", (construct, [name, options]) => construct([name, stamped(options)]));
  for (const method of ["getEntries", "getEntriesByName", "getEntriesByType"]) {
    replaceMethod(owner, method, (_, args, native) => {
      if (method === "getEntriesByType") noteMissingEntries(args[0]);
      const entries = native(...args).filter((entry) => KEPT_ENTRIES.includes(entry.entryType));
      if (entries.some((entry) => entry.entryType === "navigation")) fixNavigationEntry();
      return entries;
    });
  }
  const startObservers = once(installEntryObservers);
  wrapConstructor("PerformanceObserver", (construct, args) => {
    startObservers();
    const observer = construct(args);
    entryCallbacks.set(observer, args[0]);
    return observer;
  });
  replaceMethod(owner, "toJSON", ({ timeOrigin, timing, navigation }) => ({
    timeOrigin,
    timing,
    navigation,
  }));
  if (!("timing" in owner)) return;
  replaceGetter(owner, "memory", () => ({ ...HEAP }));
  replaceGetter(owner, "timing", (_, native) => {
    fixLegacyTiming();
    return native();
  });
}
