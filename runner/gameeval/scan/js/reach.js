// What a function can read: the variables that its source names, and those of the functions that it calls.

import { TIMER_ID } from "./clock.js";
import { codeOf, isCallable, isOpaque, signatureOf } from "./functions.js";
import { describe, getPrototypeOf, isNative, isObject, realm } from "./intrinsics.js";
import { boundTo, sturdyWeakMap } from "./recorder.js";
import { hashText, wordsOf } from "./text.js";

const MAX_FUNCTIONS = 30;
const MIN_SHOWN_TEXT = 3;
const DATE_IN_MS = /\b[12]\d{12}\b/g;
// Their only variables are globals, so the host need not look inside them again.
const topLevel = sturdyWeakMap();

export const USES_NETWORK =
  /\b(fetch|XMLHttpRequest|ajax|axios|sendBeacon|WebSocket)\b|\.(send|postMessage)\(/;

/** Whether a function's source matches, or that of any function that it calls. */
export const mentions = (reach, pattern) => !!reach?.signatures.some(({ code }) => pattern.test(code));

export class Reach {
  /** The functions and objects that the host must look inside before `of` is whole. */
  wanted = new Set();
  #leaves = new Map();

  /** `page` is as for `Trials`. `walker` took the snapshot, and `read(value)` gives a value's leaves. */
  constructor(page, { builtIns, proxies, inTheOpen }, read) {
    Object.assign(this, page, { builtIns, proxies, inTheOpen, read, shown: wordsOf(page.shown) });
  }

  /** Gives `{values, signatures, isWhole, isOpen}`. It is open if it reads globals alone. */
  of({ fn, receiver }) {
    const [values, signatures] = [new Set(), []];
    const queue = new Map([[fn, receiver]]);
    let [isWhole, isOpen] = [true, true];
    const take = (value, holder) => {
      if (value === undefined || this.builtIns.has(value)) return;
      if (typeof value !== "function") values.add(value);
      else if (isCallable(value) && !queue.has(value)) queue.set(value, holder);
    };
    for (const [each, self] of queue) {
      if (signatures.length >= MAX_FUNCTIONS) return { values: [...values], signatures, isWhole: false };
      const bound = boundTo.get(each);
      if (bound) {
        isOpen &&= bound.args.length === 0;
        for (const value of [bound.fn, ...bound.args]) take(value, bound.receiver);
        continue;
      }
      const scopes = isOpaque(each) ? null : this.#scopesOf(each);
      isWhole &&= !!scopes;
      if (!scopes) continue;
      signatures.push(signatureOf(each));
      for (const [name, ...members] of signatureOf(each).outside) {
        const start = name === "this" ? self : this.#variable(scopes, name);
        if (this.libraries.has(start)) continue;
        const isClosed = scopes.some((scope) => Object.hasOwn(scope, name)) && typeof start !== "function";
        isOpen &&= this.inTheOpen.has(start) || (!isClosed && name !== "this");
        this.#follow(start, members, take);
      }
      if (codeOf(each).includes(".#") && isObject(self)) {
        isOpen = false;
        isWhole &&= !!this.#inside(self);
        for (const [, value] of this.#inside(self)?.privates ?? []) take(value, self);
      }
    }
    return { values: [...values], signatures, isWhole, isOpen };
  }

  leavesOf(value) {
    if (!this.#leaves.has(value)) this.#leaves.set(value, this.read(value));
    return this.#leaves.get(value);
  }

  /** A hash of all the values, and one of those that are not written on the screen. */
  hashes(values) {
    let [all, unshown] = [0, 0];
    for (const value of values) {
      for (const [path, text] of this.leavesOf(value)) {
        const leaf = path + text.replace(DATE_IN_MS, "").replace(TIMER_ID, "");
        const words = wordsOf(text.slice(0, 500));
        all = hashText(leaf, all);
        if (words.trim().length < MIN_SHOWN_TEXT || !this.shown.includes(words))
          unshown = hashText(leaf, unshown);
      }
    }
    return [all, unshown];
  }

  #inside(object) {
    if (!this.insides.has(object)) this.wanted.add(object);
    return this.insides.get(object);
  }

  #scopesOf(fn) {
    if (topLevel.has(fn)) return [];
    const closures = this.#inside(fn)?.closures;
    if (closures?.length === 0) topLevel.set(fn, true);
    return closures;
  }

  #variable(scopes, name) {
    const holder = scopes.find((variables) => Object.hasOwn(variables, name));
    if (holder) return holder[name];
    if (this.lexicals.has(name)) return this.lexicals.get(name);
    const descriptor = name === "window" ? { value: realm } : describe(realm, name);
    return descriptor && this.#isThePages(realm, descriptor) ? descriptor.value : undefined;
  }

  /** Whether a member is data or the page's code. The scanner has code of its own on some built-ins. */
  #isThePages(holder, { get, value }) {
    const code = get ?? value;
    if (typeof code !== "function") return true;
    return !isNative(code) && (!this.builtIns.has(holder) || this.added.has(code));
  }

  /** Go down `members` for as long as they are the page's own properties, and `take` what is there. */
  #follow(start, members, take) {
    let [holder, value] = [undefined, start];
    for (const member of members) {
      const descriptor = isObject(value) && this.#lookUp(value, member);
      if (!descriptor || !this.#isThePages(value, descriptor)) break;
      [holder, value] = [value, descriptor.get ?? descriptor.value];
      if (descriptor.get) break;
    }
    take(value, holder);
  }

  #lookUp(object, key) {
    for (let link = object; link; link = getPrototypeOf(link)) {
      if (this.proxies.has(link)) return link === object && this.#lookUp(this.proxies.get(link).target, key);
      if (describe(link, key)) return describe(link, key);
    }
    return undefined;
  }
}
