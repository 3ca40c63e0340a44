// Installed before the page's first script, in the scanner's own loads: keeps what leaves no trace afterwards.

import { apply, attempt, isObject, keepAsOriginal, ownKeys, ownValue, realm } from "./intrinsics.js";
import { quote } from "./text.js";

const MAX_PAYLOADS = 100;
const MAX_DRAWN_TEXTS = 2000;

/** Have `before(receiver, args)` run ahead of each call of a method. */
function watch(owner, name, before) {
  const original = owner[name];
  owner[name] = function (...args) {
    attempt(() => before(this, args));
    return apply(original, this, args);
  };
}

function recordProxies(proxies) {
  const NativeProxy = Proxy;
  const remember = (proxy, [target, handler]) => proxies.set(proxy, { target, handler }) && proxy;
  const { revocable } = NativeProxy;
  NativeProxy.revocable = (...args) => {
    const made = revocable(...args);
    remember(made.proxy, args);
    return made;
  };
  realm.Proxy = new NativeProxy(NativeProxy, {
    construct: (_, args) => remember(new NativeProxy(...args), args),
  });
}

function recordBindings() {
  const { bind } = Function.prototype;
  Function.prototype.bind = function (...given) {
    const made = apply(bind, this, given);
    const args = [];
    for (let index = 1; index < given.length; index++) args[index - 1] = given[index];
    boundTo.set(made, { fn: this, receiver: given[0], args });
    return made;
  };
  keepAsOriginal(Function.prototype, "bind");
}

/** The browser gives the host a response only when its body has been read, which the page may never do. */
function drainJson() {
  const { fetch: original } = realm;
  const { then } = Promise.prototype;
  const drain = (response) =>
    /json/.test(response.headers.get("content-type")) && response.clone().arrayBuffer();
  const ignore = () => undefined;
  realm.fetch = (...args) => {
    const answer = apply(original, realm, args);
    apply(then, apply(then, answer, [drain]), [ignore, ignore]);
    return apply(then, answer, []);
  };
}

/** Payloads by the expression that would listen for them. The first and the latest are kept. */
function recordPayloads(payloads) {
  const keep = (surface, path, value) => {
    if (!payloads.has(path)) payloads.set(path, { surface, values: [] });
    const { values } = payloads.get(path);
    values[Math.min(values.length, MAX_PAYLOADS)] = value;
  };
  const listen = (target, type, field) =>
    `${target}.addEventListener(${quote(type)}, e => console.log(e.${field}))`;
  addEventListener(
    "message",
    (event) => keep("message", listen("window", "message", "data"), event.data),
    true,
  );
  watch(BroadcastChannel.prototype, "postMessage", ({ name }, [data]) =>
    keep("message", listen(`new BroadcastChannel(${quote(name)})`, "message", "data"), data),
  );
  watch(EventTarget.prototype, "dispatchEvent", (target, [event]) => {
    const source = target ?? realm;
    if (source !== realm && !(source instanceof Node && source.isConnected)) return;
    const captured = (field) => `${listen("window", event.type, field).slice(0, -1)}, true)`;
    for (const field of ["detail", "data", ...ownKeys(event)]) {
      if (field !== "isTrusted" && event[field] != null) keep("event", captured(String(field)), event[field]);
    }
  });
}

function recordClickListeners(listening) {
  watch(EventTarget.prototype, "addEventListener", (target, [type]) => {
    if (/^(click|(mouse|pointer)(down|up))$/.test(type)) listening.set(target, true);
  });
}

function recordCanvasText(texts) {
  for (const context of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    for (const method of ["fillText", "strokeText"]) {
      watch(
        context.prototype,
        method,
        (_, [text]) => texts.size < MAX_DRAWN_TEXTS && texts.add(String(text)),
      );
    }
  }
}

/** The keys that each global had when its script ended, which tells a library's members from later additions. */
function recordFirstKeys(firstKeys, proxies) {
  const known = new Set(Object.keys(realm));
  const look = (event) => {
    if (event.target.localName !== "script") return;
    for (const name of Object.keys(realm).filter((key) => !known.has(key))) {
      const value = ownValue(realm, name);
      known.add(name);
      if (isObject(value) && !proxies.has(value)) firstKeys.set(value, ownKeys(value));
    }
  };
  document.addEventListener("load", (event) => attempt(() => look(event)), true);
}

/** A map that still works after the page has changed `WeakMap.prototype`. */
export function sturdyWeakMap() {
  const { get, has, set } = WeakMap.prototype;
  return Object.assign(new WeakMap(), { get, has, set });
}

/** For each bound function, the `{fn, receiver, args}` that it was made from. */
export const boundTo = sturdyWeakMap();

export function startRecording() {
  const record = {
    proxies: sturdyWeakMap(),
    firstKeys: sturdyWeakMap(),
    listening: sturdyWeakMap(),
    payloads: new Map(),
    texts: new Set(),
  };
  recordProxies(record.proxies);
  recordBindings();
  drainJson();
  recordPayloads(record.payloads);
  recordClickListeners(record.listening);
  recordCanvasText(record.texts);
  recordFirstKeys(record.firstKeys, record.proxies);
  return record;
}
