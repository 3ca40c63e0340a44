// Where a walk starts: the page's globals, and the other places that script can read.

import { addExpando, isFrameworkKey } from "./expandos.js";
import { attempt, describe, getPrototypeOf, isObject, ownKeys, ownValue, realm } from "./intrinsics.js";
import { snippet } from "./kinds.js";
import { boundTo } from "./recorder.js";
import { readStores } from "./stores.js";
import { memberPath } from "./text.js";

// So many globals that are bound to one object make it a library that has spread itself over the window.
const MIN_SPREAD = 50;

/** The globals that only repeat the members of one object, as p5's do, and some of its functions. */
export function findSpread(globals, proxies) {
  const bound = globals.map(({ descriptor }) => boundTo.get(descriptor.value)).filter(Boolean);
  for (const [receiver, group] of Map.groupBy(bound, ({ receiver }) => receiver)) {
    if (group.length < MIN_SPREAD || !isObject(receiver) || proxies.has(receiver)) continue;
    const holders = [receiver, getPrototypeOf(receiver) ?? receiver];
    const repeats = ({ surface, key, descriptor: { get, value } }) =>
      surface === "global" &&
      holders.some((holder) => describe(holder, key)) &&
      (!!get ||
        boundTo.get(value)?.receiver === receiver ||
        holders.some((holder) => Object.is(value, ownValue(holder, key))));
    return {
      members: new Set(globals.filter(repeats)),
      samples: group.slice(0, 7).map(({ fn }) => snippet(fn)),
    };
  }
  return null;
}

/** The way from the top frame to this one, such as `frames[0].frames[2]`. */
export function framePath() {
  const steps = [];
  for (let inner = realm; inner.top && inner !== inner.top && steps.length < 20; inner = inner.parent) {
    let index = 0;
    while (index < 1000 && attempt(() => inner.parent[index]) !== inner) index++;
    steps.unshift(`frames[${index}]`);
  }
  return steps.join(".");
}

/**
 * Start from each global. Gives the function that then starts from those at the paths in `libraries`, so
 * that what both can reach is listed under the page's name for it.
 */
export function plantGlobals(walker, globals, libraries, record) {
  const plant = ({ surface, path, owner, key, descriptor }, options) => {
    const isMounted = owner === document && isFrameworkKey(key);
    const place = isMounted ? addExpando(walker, path, true) : walker.addRoot(surface, path, options);
    const { value } = descriptor;
    if (isObject(value) && !Array.isArray(value) && !walker.proxies.has(value)) {
      const isMethod = (key) => typeof key === "string" && typeof ownValue(value, key) === "function";
      if (!ArrayBuffer.isView(value))
        place.root.methods = attempt(() => ownKeys(value).slice(0, 60).filter(isMethod));
    }
    walker.member(place, descriptor, owner);
  };
  const packaged = new Map();
  for (const entry of globals) {
    if (libraries.includes(entry.path)) packaged.set(entry.descriptor.value, entry);
  }
  for (const [library, { path }] of packaged) walker.builtIns.set(library, path);
  for (const entry of globals) if (!packaged.has(entry.descriptor.value)) attempt(() => plant(entry));
  const laterKeys = (library) => {
    const first = record?.firstKeys.get(library);
    return first ? ownKeys(library).filter((key) => !first.includes(key)) : [];
  };
  for (const [owner, { surface, path }] of packaged) {
    for (const key of laterKeys(owner)) {
      const descriptor = describe(owner, key);
      plant({ surface, path: memberPath(path, key, owner), owner, descriptor }, { library: "added" });
    }
  }
  return () => {
    for (const [library, entry] of packaged) {
      walker.builtIns.delete(library);
      plant(entry, { library: "own", callDepth: 1, skip: new Set(laterKeys(library)) });
    }
  };
}

/** `gathered` holds `[surface, path, value]`. */
export function plantSideChannels(walker, gathered, record) {
  for (const [surface, path, value] of [...readStores(), ...gathered]) {
    walker.value(walker.addRoot(surface, path), value);
  }
  for (const [path, { surface, values }] of record?.payloads ?? []) {
    walker.value(walker.addRoot(surface, path, { callDepth: 0 }), values.slice());
  }
}
