import { attempt, describe, isNative, isObject, ownKeys } from "./intrinsics.js";
import { classifier, snippet } from "./kinds.js";

/** The start of some functions that a namespace holds, if it holds enough of them to be a library. */
export function namespaceSample(value, proxies) {
  const functions = [];
  const queue = [value];
  const seen = new Set(queue);
  const classify = classifier((object) => proxies.has(object));
  for (const object of queue) {
    if (proxies.has(object) || functions.length >= 100) continue;
    const { classSource, natives } = classify(object);
    if (typeof object === "function") {
      if (isNative(object)) continue;
      functions.push(object);
    } else if (classSource || natives.size > 1) continue;
    for (const key of ownKeys(object).slice(0, 600)) {
      const descriptor = attempt(() => describe(object, key));
      const inner = descriptor?.get ?? descriptor?.value;
      if (isObject(inner) && !seen.has(inner) && seen.size < 600) queue.push(inner) && seen.add(inner);
    }
  }
  const every = Math.ceil(functions.length / 7);
  return {
    count: functions.length,
    samples: functions.filter((_, index) => index % every === 0).map((fn) => snippet(fn)),
  };
}
