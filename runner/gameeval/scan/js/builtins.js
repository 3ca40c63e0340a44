import {
  attempt,
  describe,
  isNative,
  isObject,
  ownKeys,
  ownValue,
  realm,
  setAside,
  sourceOf,
} from "./intrinsics.js";
import { hashText, memberPath } from "./text.js";

// On these, every member is checked. On the many web interfaces, members are checked when their count differs.
const CHECKED_IN_FULL =
  /^(window|document|navigator|console|Math|JSON|Reflect|Object|Function|Array|String|Number|Boolean|Date|Map|Set|Promise|RegExp|Error)(\.prototype)?$/;
// Their own keys are their contents, which are read as storage.
const STORES = new Set(["localStorage", "sessionStorage"]);

const codes = new WeakMap();

function code(fn) {
  if (fn && !codes.has(fn)) codes.set(fn, isNative(fn) ? "" : `f${hashText(sourceOf(fn))}`);
  return codes.get(fn) ?? "";
}

function signature(descriptor) {
  const { value, get, set } = descriptor;
  if (get || set) return code(get) + code(set);
  if (typeof value === "function") return code(value);
  return isObject(value) ? "object" : `=${String(value)}`;
}

/** The built-in objects that a page can add to, by path. `names` are the keys of a blank page's window. */
function holders(names) {
  const found = new Map([[realm, "window"]]);
  const add = (value, path) => isObject(value) && !found.has(value) && found.set(value, path);
  for (const [name, expected] of Object.entries(names)) {
    const descriptor = describe(realm, name);
    if (!descriptor || STORES.has(name) || /^(on|event$|top$|parent$|opener$|frameElement$)/.test(name))
      continue;
    if (signature(descriptor) !== expected) continue;
    const value = descriptor.get ? attempt(() => realm[name]) : descriptor.value;
    if (add(value, name) && typeof value === "function")
      add(ownValue(value, "prototype"), `${name}.prototype`);
  }
  for (const [name, namespace] of Object.entries({ Intl, WebAssembly })) {
    for (const key of Object.getOwnPropertyNames(namespace ?? {})) {
      const member = ownValue(namespace, key);
      if (isNative(member) && add(member, `${name}.${key}`))
        add(member.prototype, `${name}.${key}.prototype`);
    }
  }
  add(Object.getPrototypeOf(Uint8Array.prototype), "Object.getPrototypeOf(Uint8Array.prototype)");
  return found;
}

/** Run in a blank page: what is there before any script. */
export function describeBlankPage() {
  const signatures = (owner) => ownKeys(owner).map((key) => [String(key), signature(describe(owner, key))]);
  const names = Object.fromEntries(signatures(realm));
  const members = {};
  for (const [owner, path] of holders(names)) {
    const all = signatures(owner);
    members[path] = [all.length, Object.fromEntries(all.filter(([, text]) => text !== ""))];
  }
  return { names, members };
}

/** What the page has added or replaced, as `{surface, path, owner, key, descriptor}`, and the built-ins. */
export function findAdditions(blank) {
  const builtIns = holders(blank.names);
  const additions = [];
  const add = (owner, path, key, descriptor) => {
    const surface = owner === realm ? "global" : "built-in";
    additions.push({ surface, path: memberPath(path, key, owner), owner, key, descriptor });
  };
  for (const [owner, path] of builtIns) {
    const [count, known] = blank.members[path] ?? [-1, {}];
    const keys = ownKeys(owner);
    if (keys.length === count && !CHECKED_IN_FULL.test(path)) continue;
    for (const key of keys) {
      const descriptor = describe(owner, key);
      // A window's numbered keys are its frames, which are scanned on their own.
      if (!descriptor || (owner === realm && /^\d+$/.test(String(key)))) continue;
      const text = signature(descriptor);
      if (text !== (Object.hasOwn(known, String(key)) ? known[String(key)] : ""))
        add(owner, path, key, descriptor);
      else if (owner !== realm && text === "" && descriptor.value && !builtIns.has(descriptor.value)) {
        const method = descriptor.value;
        for (const extra of ownKeys(method)) {
          if (extra === "length" || extra === "name" || extra === "prototype") continue;
          add(method, memberPath(path, key, owner), extra, describe(method, extra));
        }
      }
    }
  }
  for (const { owner, key, theirs } of setAside) {
    if (theirs && builtIns.has(owner)) add(owner, builtIns.get(owner), key, theirs);
  }
  // These keep what they are given behind the browser's own accessor.
  for (const key of ["status", ...Object.keys(blank.names).filter((name) => name.startsWith("on"))]) {
    const value = isNative(describe(realm, key)?.get) && realm[key];
    if (value) add(realm, "window", key, { value });
  }
  return { additions, builtIns };
}
