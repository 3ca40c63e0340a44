// Script cannot tell a proxy without running its traps. Where no recorder saw them made, the host looks at
// each level of the graph before the walker touches it.

import { apply, attempt, describe, isObject, ownKeys } from "./intrinsics.js";

const MAX_VETTED = 20000;

export class ProxyCheck {
  level = [];
  #seen = new Set();

  constructor(proxies, builtIns) {
    Object.assign(this, { proxies, builtIns });
  }

  add(value) {
    if (!isObject(value) || this.builtIns.has(value) || this.#seen.has(value)) return;
    if (this.#seen.size < MAX_VETTED) this.#seen.add(value) && this.level.push(value);
  }

  /** The host has marked the proxies in `level`: go on to what it holds. */
  descend() {
    const add = (value) => this.add(value);
    for (const object of this.level.splice(0)) {
      if (this.proxies.has(object)) add(this.proxies.get(object).target);
      else if (this.#seen.size < MAX_VETTED && !ArrayBuffer.isView(object)) {
        attempt(() => {
          for (const key of ownKeys(object)) key === "prototype" || add(describe(object, key)?.value);
          const kind = Object.getPrototypeOf(object);
          if (kind === Map.prototype || kind === Set.prototype) apply(kind.forEach, object, [add]);
        });
      }
    }
  }
}
