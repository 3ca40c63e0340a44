import { isCallable, isWebAssembly, mightReturn } from "./functions.js";
import { attempt, describe, isNative, isObject, ownKeys, ownValue, realNow, sourceOf } from "./intrinsics.js";
import { classifier, eachContent, wholeText } from "./kinds.js";
import { digest, hashText, memberPath, mix, primitiveText, quote, shorten } from "./text.js";

// Each root lists this many values by path. The rest are hashed into the nearest listed object.
const LISTED_PER_ROOT = 8000;
const LISTED_IN_ALL = 40000;
const LISTED_PER_ANSWER = 2000;
// Lets a second way to the same object be reported too, without walking all of it twice.
const REPEATS_PER_ROOT = 150;
const MAX_PATH = 1500;
const MAX_CHAINED_CALLS = 3;
const RECEIVERS_PER_METHOD = 8;
const TRIED_RECEIVERS = 2;
const OF_EVERY_FUNCTION = new Set(["length", "name", "arguments", "caller"]);
const GLOBAL_SURFACES = new Set(["global", "lexical", "built-in"]);
const OUT_OF_ROOM = Symbol("out of room");

/** Whether calling this with no arguments might give a value. */
const mightAnswer = (fn) => !(ownValue(fn, "length") > 0) && isCallable(fn) && mightReturn(fn);

/** A field behind a getter and a setter, as Vue 2 and MobX make them. */
const isField = ({ set, enumerable }) => !!set && enumerable;

/**
 * A small walk of `value` alone, which calls nothing. `parent` has walked the page. With `onlyNew`, the objects that
 * it has reported already are left out. Gives the leaves, and the value's own functions that could tell more.
 */
export function walkValue(value, path, parent, onlyNew = false) {
  if (!isObject(value)) return { leaves: [[path, shorten(primitiveText(value))]], calls: [], functions: [] };
  const skipped = onlyNew ? parent.inTheOpen : null;
  const limits = { maxValues: 0, seconds: 1, listedPerRoot: LISTED_PER_ANSWER };
  const walker = new Walker({ ...parent, ...limits, skipped, parent });
  const place = walker.addRoot("", path, { callDepth: onlyNew ? 1 : -1 });
  if (!skipped?.has(value)) walker.member(place, { value });
  walker.run();
  const isOwn = (entry) => entry.place.classId < 0 && !entry.forwards;
  return {
    leaves: place.root.leaves,
    calls: walker.calls.filter(isOwn),
    functions: walker.functions.filter(isOwn),
  };
}

export const leavesOf = (value, path, parent) => walkValue(value, path, parent).leaves;

/** Reads every value under its roots, and runs no code of the page's: that is left in `calls` for the host. */
export class Walker {
  roots = [];
  calls = [];
  // The functions that a trial may call.
  functions = [];
  promises = [];
  classes = [];
  // The objects that were met where exposure is an error.
  inTheOpen = new Set();
  outOfRoom = false;
  #listedQueue = [];
  #hashedQueue = [];
  #weakQueue = [];
  #seen = new Map();
  #receivers = new Map();
  #offered = new Map();
  #listed = 0;
  #values = 0;

  constructor({
    builtIns,
    proxies,
    nodePaths,
    replacements,
    maxValues,
    seconds,
    classify,
    listedPerRoot = LISTED_PER_ROOT,
    skipped,
    parent,
  }) {
    Object.assign(this, {
      builtIns,
      proxies,
      nodePaths,
      replacements,
      maxValues,
      listedPerRoot,
      skipped,
      parent,
    });
    this.deadline = realNow() + seconds * 1000;
    this.classify = classify ?? classifier((object) => proxies.has(object));
  }

  /**
   * `callDepth` is how far below the root functions are called. Under a `framework`'s root, fields and a store's
   * `getState` are read at any depth. A `shared` root repeats nothing.
   */
  addRoot(surface, path, { library = null, callDepth = Infinity, shared = false, ...options } = {}) {
    const root = { surface, path, library, callDepth, ...options, leaves: [], folds: [], aliases: [] };
    Object.assign(root, { listed: 0, repeats: shared ? 0 : REPEATS_PER_ROOT, seen: new Set() });
    this.roots.push(root);
    return { root, path, depth: 0, classId: -1, chain: [], fold: null };
  }

  /** Take in what is at `place`: a value, or an accessor to be called on `receiver`. */
  member(place, descriptor, receiver, isOwnField = false) {
    if (descriptor.get) {
      if (isNative(descriptor.get)) return;
      if (!isOwnField) {
        this.#askFor(place, place.path, descriptor.get, receiver);
      } else if (!place.fold && (place.root.framework || place.depth <= place.root.callDepth)) {
        this.calls.push({ place, fn: descriptor.get, receiver, args: [], isField: true });
      }
      return;
    }
    const { value } = descriptor;
    if (typeof value === "function" && !place.fold && !this.proxies.has(value)) {
      if (mightAnswer(value)) this.#askFor(place, `${place.path}()`, value, receiver);
      this.#offer(place, value, receiver);
    }
    this.value(place, value);
  }

  /** The class of the object that a place is in: null for a plain one, and empty in a library's namespace. */
  ownerOf({ root, classId }) {
    return root.library === "own" ? "" : (this.classes[classId] ?? null);
  }

  #offer(place, fn, receiver) {
    const { root, depth, path } = place;
    if (place.fold || root.framework || !isCallable(fn) || (depth > root.callDepth && !isWebAssembly(fn)))
      return;
    // With no instance, a method has nothing to tell.
    if (path.includes(".prototype.", root.path.length)) return;
    const receivers = this.#offered.get(fn) ?? this.#offered.set(fn, new Set()).get(fn);
    if (receivers.has(receiver) || (receivers.size >= TRIED_RECEIVERS && depth > 1)) return;
    receivers.add(receiver);
    this.functions.push({ place, fn, receiver });
  }

  value(place, given) {
    const { root } = place;
    const value = this.replacements.get(given) ?? given;
    // Half of a framework's fields are empty, and to the host a missing value is as good.
    if ((value === null || value === undefined) && (root.surface === "expando" || root.library === "own"))
      return undefined;
    if (!isObject(value)) return this.#leaf(place, primitiveText(value));
    if (this.builtIns.has(value) || this.skipped?.has(value)) return undefined;
    if (place.fold) {
      if (this.#seen.has(value)) return undefined;
    } else {
      if (root.seen.has(value)) return undefined;
      root.seen.add(value);
      if (root.framework || GLOBAL_SURFACES.has(root.surface)) this.inTheOpen.add(value);
      if (this.#seen.get(value) && root.aliases.length < LISTED_PER_ANSWER)
        root.aliases.push([place.path, this.#seen.get(value)]);
      if (this.#seen.has(value) && root.repeats-- <= 0) return undefined;
    }
    if (!this.#seen.get(value)) this.#seen.set(value, place.fold ? null : place.path);
    return (place.fold ? this.#hashedQueue : this.#listedQueue).push(place, value);
  }

  /** Walk all that is waiting. Listed values come first, so one huge object cannot crowd out the others. */
  run() {
    while (this.#listedQueue.length + this.#hashedQueue.length + this.#weakQueue.length > 0) {
      const queue = [this.#listedQueue, this.#weakQueue, this.#hashedQueue].find(({ length }) => length > 0);
      this.#expandAll(queue.splice(0), queue === this.#weakQueue);
    }
  }

  #expandAll(queue, weak) {
    for (let index = 0; index < queue.length; index += 2) {
      if (this.outOfRoom && queue[index].fold) continue;
      try {
        this.#expand(queue[index], queue[index + 1], weak);
      } catch (error) {
        // Another origin's window, or an object that only poses as a built-in, throws: script cannot read it.
        if (error === OUT_OF_ROOM) this.outOfRoom = true;
      }
    }
  }

  #leaf(place, text) {
    if (place.fold) place.fold.hash = hashText(text, place.fold.hash);
    else place.root.leaves.push([place.path, shorten(text), place.classId]);
  }

  #askFor(place, path, fn, receiver, args = []) {
    const isStore = place.root.framework && path.endsWith(".getState()");
    if (place.fold || (place.depth > place.root.callDepth && !isStore)) return;
    if (place.chain.length >= MAX_CHAINED_CALLS || (args.length === 0 && place.chain.includes(fn))) return;
    const receivers = (this.#receivers.get(fn) ?? 0) + 1;
    if (receivers > RECEIVERS_PER_METHOD && place.depth > 1 && args.length === 0) return;
    this.#receivers.set(fn, receivers);
    this.calls.push({ place: { ...place, path, chain: [...place.chain, fn] }, fn, receiver, args });
  }

  /** A function that gives the place of each child of `parent`: listed while there is room, and then hashed. */
  #children(parent) {
    const { root } = parent;
    let hashed = parent.fold ? parent : null;
    return (pathOf, key) => {
      if (!hashed && root.listed < this.listedPerRoot && parent.path.length < MAX_PATH) {
        if (root.listed++ < REPEATS_PER_ROOT || this.#listed++ < LISTED_IN_ALL) {
          return { ...parent, path: pathOf(), depth: parent.depth + 1, call: null };
        }
      }
      if (!hashed) {
        hashed = { ...parent, fold: { path: parent.path, hash: 0, classId: parent.classId } };
        root.folds.push(hashed.fold);
      }
      this.#count();
      if (key !== undefined) hashed.fold.hash = hashText(String(key), hashed.fold.hash);
      return hashed;
    };
  }

  #count() {
    if (this.outOfRoom || ++this.#values > this.maxValues) throw OUT_OF_ROOM;
    if (this.#values % 4096 === 0 && realNow() > this.deadline) throw OUT_OF_ROOM;
  }

  /** The fast way through the bulk of a large graph: these keys of a plain object, with no paths. */
  #hashAll(place, object, keys, start) {
    const { fold } = place;
    for (let index = start; index < keys.length; index++) {
      this.#count();
      const key = keys[index];
      const { value } = describe(object, key);
      fold.hash = hashText(typeof key === "string" ? key : "", fold.hash);
      if (typeof value === "number" && (value | 0) === value) fold.hash = mix(fold.hash, value);
      else if (!isObject(value)) fold.hash = hashText(String(value), fold.hash);
      else if (!this.#seen.has(value) && !this.builtIns.has(value)) {
        this.#seen.set(value, null);
        this.#hashedQueue.push(place, value);
      }
    }
  }

  #expand(found, object, weak) {
    if (this.proxies.has(object)) return this.#expandProxy(found, object);
    const kind = this.classify(object);
    const { natives } = kind;
    if (found.fold && kind.isPlain) return this.#hashAll(found, object, ownKeys(object), 0);
    if (natives.has("Window") || (typeof object === "function" && isNative(object))) return undefined;
    // Last of the listed, so that the objects that may be its keys are known.
    if (!weak && (natives.has("WeakMap") || natives.has("WeakSet")))
      return this.#weakQueue.push(found, object);
    const named = kind.classSource && typeof object !== "function" && !found.fold;
    const place = named ? { ...found, classId: this.#classId(kind.classSource) } : found;
    const child = this.#children(place);
    if (natives.has("Node")) {
      // The surfaces of the DOM cover what is in the document.
      if (this.nodePaths.has(object) || object.isConnected) return undefined;
      this.#leaf(place, quote(object.outerHTML ?? object.textContent));
    }
    if (natives.has("Promise") && !place.fold)
      this.promises.push({ place, promise: object, call: place.call });
    const whole = wholeText(object, kind);
    if (whole !== undefined) return this.#leaf(place, whole);
    const content = (step, value, key) =>
      this.member(
        child(() => place.path + step(), key),
        { value },
      );
    attempt(() => eachContent(object, kind, () => this.#weakKeys(), content));
    const keys = ownKeys(object);
    if (natives.has("Array") && this.#plainList(place, object, keys)) return undefined;
    for (const [index, key] of keys.entries()) {
      if (typeof object === "function" && OF_EVERY_FUNCTION.has(key)) continue;
      if (place.depth === 0 && place.root.skip?.has(key)) continue;
      if (key === "prototype" && place.root.library === "own") continue;
      if (key === "stack" && natives.has("Error")) continue;
      // A module's export throws until it has been initialised.
      const descriptor = attempt(() => describe(object, key));
      if (!descriptor || (key === "constructor" && typeof descriptor.value === "function")) continue;
      if (typeof descriptor.value === "function" && this.#isBare(descriptor.value)) {
        if (!place.fold && (place.depth < place.root.callDepth || isWebAssembly(descriptor.value))) {
          const path = memberPath(place.path, key, object);
          this.#offer({ ...place, path, depth: place.depth + 1 }, descriptor.value, object);
        }
        continue;
      }
      const inner = child(() => memberPath(place.path, key, object), key);
      if (inner.fold && kind.isPlain) return this.#hashAll(inner, object, keys, index);
      this.member(inner, descriptor, object, isField(descriptor));
    }
    if (!place.fold) this.#inherited(place, object, kind, new Set(keys));
    return undefined;
  }

  /** A method that takes arguments and carries no data, as most of a library's do. */
  #isBare(fn) {
    if (this.proxies.has(fn) || !(ownValue(fn, "length") > 0)) return false;
    const prototype = ownValue(fn, "prototype");
    if (isObject(prototype) && (this.proxies.has(prototype) || ownKeys(prototype).length > 1)) return false;
    return ownKeys(fn).every((key) => key === "prototype" || OF_EVERY_FUNCTION.has(key));
  }

  #inherited(place, object, { prototypes }, shadowed) {
    const child = this.#children(place);
    for (const prototype of prototypes) {
      for (const key of ownKeys(prototype)) {
        if (key === "constructor" || shadowed.has(key)) continue;
        if (typeof object === "function" && OF_EVERY_FUNCTION.has(key)) continue;
        shadowed.add(key);
        const descriptor = describe(prototype, key);
        const code = descriptor.get ?? (typeof descriptor.value === "function" ? descriptor.value : null);
        const path = () => memberPath(place.path, key, prototype);
        if (code) {
          if (place.depth >= place.root.callDepth || this.#receivers.get(code) >= RECEIVERS_PER_METHOD)
            continue;
          const inner = { ...place, depth: place.depth + 1 };
          if (descriptor.get) this.member({ ...inner, path: path() }, descriptor, object);
          else {
            if (mightAnswer(code)) this.#askFor(inner, `${path()}()`, code, object);
            if (!(this.#offered.get(code)?.size >= TRIED_RECEIVERS))
              this.#offer({ ...inner, path: path() }, code, object);
          }
        } else if (!this.#receivers.has(prototype)) this.member(child(path, key), descriptor, object);
      }
      this.#receivers.set(prototype, 1);
    }
  }

  /** An array of plain values is one value. */
  #plainList(place, array, keys) {
    if (keys.length !== ownValue(array, "length") + 1) return false;
    const texts = [];
    for (let index = 0; index < keys.length - 1; index++) {
      const descriptor = describe(array, index);
      if (!descriptor || descriptor.get || isObject(descriptor.value)) return false;
      texts.push(primitiveText(descriptor.value));
    }
    this.#leaf(place, `[${texts.join()}]`);
    return true;
  }

  /** Traps are page code, so they are called like getters: with the keys of the target, and those they name. */
  #expandProxy(place, proxy) {
    const { target, handler } = this.proxies.get(proxy);
    if (!target) return;
    this.value(place, target);
    const [get, list, call] = ["get", "ownKeys", "apply"].map((trap) => ownValue(handler, trap));
    if (typeof call === "function")
      this.#askFor(place, `${place.path}()`, call, handler, [target, undefined, []]);
    if (typeof get !== "function") return;
    const child = this.#children(place);
    const own = this.proxies.has(target) ? [] : ownKeys(target);
    const named = [...sourceOf(get).matchAll(/["'`]([\w$]+)["'`]/g)].map((match) => match[1]);
    // With nothing else to go on, one key shows whether the trap answers to any.
    const keys = new Set([...own.slice(0, 20), ...named.slice(0, 20), ...(own.length > 0 ? [] : ["state"])]);
    for (const key of keys) {
      const inner = child(() => memberPath(place.path, key, target), key);
      this.#askFor(inner, inner.path, get, handler, [target, key, proxy]);
    }
    if (own.length === 0 || list)
      this.calls.push({ place, fn: get, receiver: handler, forwards: [target, proxy] });
  }

  *#weakKeys() {
    for (const known of [
      this.builtIns,
      this.nodePaths,
      this.#seen,
      ...(this.parent ? [this.parent.#seen] : []),
    ]) {
      let count = 0;
      for (const [key, path] of known) {
        if (path === null || count++ > LISTED_PER_ROOT) break;
        yield [key, path];
      }
    }
  }

  #classId(source) {
    const index = this.classes.indexOf(source);
    return index < 0 ? this.classes.push(source) - 1 : index;
  }

  result() {
    const roots = this.roots.map(({ surface, path, library, framework, leaves, folds, methods, aliases }) => {
      // A hash of part of an object would differ for no better reason than where the walk stopped.
      const hashed = this.outOfRoom ? [] : folds.map((fold) => [fold.path, digest(fold.hash), fold.classId]);
      const folded = folds.length > 0;
      return { surface, path, library, framework, methods, aliases, folded, leaves: [...leaves, ...hashed] };
    });
    return { roots, classes: this.classes, outOfRoom: this.outOfRoom };
  }
}
