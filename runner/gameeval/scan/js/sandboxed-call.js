// The browser refuses to run many harmless functions without side effects, such as `() => ({...state})`.
// A `Sandbox` compiles such a function again over copies of all that it can reach, so the page is not touched.

import {
  apply,
  attempt,
  defineProperty,
  describe,
  getPrototypeOf,
  isNative,
  isObject,
  ownKeys,
  realm,
  sourceOf,
} from "./intrinsics.js";
import { played } from "./kinds.js";

const MAX_COPIES = 20000;
const PURE =
  `Array ArrayBuffer BigInt Boolean DataView Date Error Float32Array Float64Array Infinity Int16Array
  Int32Array Int8Array JSON Map NaN Number Object Promise RangeError Reflect RegExp Set String Symbol TextDecoder
  TextEncoder TypeError URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakSet atob
  btoa decodeURIComponent encodeURI encodeURIComponent escape isFinite isNaN parseFloat parseInt structuredClone
  undefined unescape`.split(/\s+/);
const silence = () => undefined;

function harmlessGlobals() {
  const globals = new Map(PURE.map((name) => [name, realm[name]]));
  for (const name of ["atob", "btoa", "structuredClone"]) globals.set(name, realm[name].bind(realm));
  globals.set("Math", Object.create(Math, { random: { value: () => 0.5 } }));
  globals.set("console", { log: silence, info: silence, debug: silence, warn: silence, error: silence });
  return globals.set("performance", { now: () => 0 });
}

export class Sandbox {
  #copies = new Map();
  #originals = new Map();
  #variables = new Map();
  #compiled = new Map();
  #globals = harmlessGlobals();

  /** `insides` holds what only the host can read: a function's scopes, an object's private fields. */
  constructor({ insides, builtIns, proxies, classify }) {
    Object.assign(this, { insides, builtIns, proxies, classify, wanted: null, isOutOfReach: false });
    this.window = new Proxy({}, { get: (_, name) => this.#global(name), set: () => true });
  }

  call({ fn, receiver, args }) {
    return apply(
      this.#copy(fn),
      this.#copy(receiver),
      args.map((value) => this.#copy(value)),
    );
  }

  /** A trap with an empty target may pass keys on to an object in its closure: try that object's keys. */
  forward({ fn, receiver, forwards: [target, proxy] }) {
    const source = sourceOf(fn);
    const held = this.#insideOf(fn).scopes.flatMap((scope) => Object.entries(scope));
    const isNamed = ([name, value]) => source.includes(name) && isObject(value) && !this.proxies.has(value);
    const keys = held.filter(isNamed).flatMap(([, value]) => Object.keys(value).slice(0, 50));
    const read = (key) => attempt(() => this.call({ fn, receiver, args: [target, key, proxy] }));
    return Object.fromEntries(keys.map((key) => [key, read(key)]));
  }

  #insideOf(object) {
    if (this.insides.has(object)) return this.insides.get(object);
    this.wanted ??= object;
    throw new Error("the host must look inside first");
  }

  #global(name) {
    if (this.#globals.has(name)) return this.#globals.get(name);
    if (["window", "self", "globalThis"].includes(name)) return this.window;
    const descriptor = describe(realm, name);
    this.isOutOfReach ||= !!descriptor && (isNative(descriptor.get) || this.builtIns.has(descriptor.value));
    if (!descriptor || descriptor.get || this.builtIns.has(descriptor.value)) throw new Error("out of reach");
    return this.#copy(descriptor.value);
  }

  #scope(fn) {
    const written = this.#variables.get(fn) ?? this.#variables.set(fn, new Map()).get(fn);
    const read = (name) => {
      if (written.has(name)) return written.get(name);
      const holder = this.#insideOf(fn).scopes.find((variables) => Object.hasOwn(variables, name));
      return holder ? this.#copy(holder[name]) : this.#global(name);
    };
    const get = (_, name) => (typeof name === "symbol" ? undefined : read(name));
    return new Proxy({}, { has: () => true, get, set: (_, name, value) => !!written.set(name, value) });
  }

  #compile(fn) {
    const source = sourceOf(fn).replace(/\.(#[\w$]+)/g, '["$1"]');
    if (/\bimport\s*\(/.test(source)) throw new Error("out of reach");
    const method = source
      .replace(/^(static\s+)?(get\s+(?=[\w$#[]))?/, "")
      .replace(/^(async\s+)?(#|\[.*?\])/, "$1_");
    for (const form of [`(${source})`, `({${method}})`]) {
      let build;
      try {
        build = new Function("scope", `with (scope) return function () { "use strict"; return ${form}; }`);
      } catch {
        continue;
      }
      return (receiver) => {
        // An arrow function takes its `this` from here.
        const built = apply(build(this.#scope(fn)), receiver, []);
        return typeof built === "function" ? built : Object.values(built)[0];
      };
    }
    throw new Error("out of reach");
  }

  #standIn(fn) {
    const run = (receiver, args) => {
      if (sourceOf(fn).includes("[native code]")) {
        const { bound } = this.#insideOf(fn);
        this.isOutOfReach ||= !bound.fn;
        return this.call({ fn: bound.fn, receiver: bound.receiver, args: [...bound.args, ...args] });
      }
      if (sourceOf(fn).includes(".#") && this.#originals.has(receiver)) this.#addPrivates(receiver);
      if (!this.#compiled.has(fn)) this.#compiled.set(fn, this.#compile(fn));
      return apply(this.#compiled.get(fn)(receiver), receiver, args);
    };
    function standIn(...args) {
      return run(this, args);
    }
    played.set(standIn, fn);
    return standIn;
  }

  #addPrivates(copy) {
    for (const [name, value] of this.#insideOf(this.#originals.get(copy)).privates) {
      if (!Object.hasOwn(copy, name))
        defineProperty(copy, name, { value: this.#copy(value), writable: true });
    }
  }

  #copy(value) {
    if (!isObject(value)) return value;
    if (value === realm) return this.window;
    if (this.#copies.has(value)) return this.#copies.get(value);
    if (this.#copies.size > MAX_COPIES) throw new Error("too large to copy");
    if (this.proxies.has(value)) return this.#copy(this.proxies.get(value).target);
    if (this.builtIns.has(value) || isNative(value)) return null;
    const { natives, prototypes } = this.classify(value);
    if (natives.has("TypedArray") || natives.has("ArrayBuffer") || natives.has("Date"))
      return structuredClone(value);
    let copy = {};
    if (typeof value === "function") copy = this.#standIn(value);
    else if (natives.has("Array")) copy = [];
    else if (natives.has("Map")) copy = new Map();
    else if (natives.has("Set")) copy = new Set();
    // An element, a socket or the like: using it must fail.
    else if (natives.size > 1) return null;
    this.#copies.set(value, copy);
    this.#originals.set(copy, value);
    if (natives.has("Map"))
      apply(Map.prototype.forEach, value, [(v, k) => copy.set(this.#copy(k), this.#copy(v))]);
    if (natives.has("Set")) apply(Set.prototype.forEach, value, [(item) => copy.add(this.#copy(item))]);
    if (prototypes.length > 0 && natives.size <= 1)
      Object.setPrototypeOf(copy, this.#copy(getPrototypeOf(value)));
    for (const key of ownKeys(value)) {
      if (typeof value === "function" && ["prototype", "arguments", "caller"].includes(key)) continue;
      const { get, value: held, enumerable } = describe(value, key);
      const content = get ? { get: this.#copy(get) ?? silence } : { value: this.#copy(held), writable: true };
      defineProperty(copy, key, { ...content, enumerable, configurable: true });
    }
    return copy;
  }
}
