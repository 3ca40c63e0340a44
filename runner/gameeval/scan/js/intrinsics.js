// A page may replace any built-in. The probe keeps the ones that it found, and runs on those.

export const { apply, defineProperty, deleteProperty, getPrototypeOf, ownKeys } = Reflect;
export const describe = Reflect.getOwnPropertyDescriptor;
export const realm = globalThis;
export const realNow = performance.now.bind(performance);

const functionToString = Function.prototype.toString;
const needed = [];
for (const owner of [Object, Array, Map, Set, WeakMap, String, Number, RegExp, Function, Promise, Symbol]) {
  needed.push([realm, owner.name], ...membersOf(owner), ...membersOf(owner.prototype));
}
for (const owner of [JSON, Math, getPrototypeOf([].values()), getPrototypeOf(new Map().values())]) {
  needed.push(...membersOf(owner));
}
needed.push([realm, "JSON"], [realm, "Math"]);
const originals = needed.map(([owner, key]) => ({ owner, key, kept: describe(owner, key) }));
for (const owner of [Object.prototype, Array.prototype, String.prototype]) {
  originals.push({ owner, key: "toJSON", kept: undefined });
}

function membersOf(owner) {
  const isMethod = (key) => typeof describe(owner, key).value === "function" && key !== "random";
  return ownKeys(owner)
    .filter(isMethod)
    .map((key) => [owner, key]);
}

function put(owner, key, descriptor) {
  if (descriptor) defineProperty(owner, key, { __proto__: null, ...descriptor });
  else deleteProperty(owner, key);
}

/** Have the scanner's own replacement for a built-in count as the original. */
export function keepAsOriginal(owner, key) {
  originals.find((entry) => entry.owner === owner && entry.key === key).kept = describe(owner, key);
}

/** What the page had put in place of a built-in while `withOriginals` runs: `{owner, key, theirs}`. */
export const setAside = [];

/** Run `work` with the original built-ins in place. It is synchronous, so the page never sees the swap. */
export function withOriginals(work) {
  for (let index = 0; index < originals.length; index++) {
    const { owner, key, kept } = originals[index];
    const theirs = describe(owner, key);
    if (theirs?.value === kept?.value && !theirs === !kept) continue;
    setAside[setAside.length] = { owner, key, theirs };
    put(owner, key, kept);
  }
  try {
    return work();
  } finally {
    for (let index = 0; index < setAside.length; index++) {
      put(setAside[index].owner, setAside[index].key, setAside[index].theirs);
    }
    setAside.length = 0;
  }
}

export const isObject = (value) =>
  (typeof value === "object" && value !== null) || typeof value === "function";
export const sourceOf = (fn) => apply(functionToString, fn, []);
export const ownValue = (owner, key) => describe(owner, key)?.value;

/** Whether this came with the browser. Bound functions and proxies also print as native, but with no name. */
export function isNative(fn) {
  if (typeof fn !== "function") return false;
  const source = sourceOf(fn);
  return source.length < 120 && /^function [^(\d][^(]*\(\) \{ \[native code\] \}$/.test(source);
}

/** What `read` gives, or undefined if it throws. */
export function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}
