import { codeOf } from "./functions.js";
import { apply, attempt, getPrototypeOf, isNative, isObject, ownKeys, ownValue } from "./intrinsics.js";
import { digest, mix, primitiveText } from "./text.js";

const MAX_PROTOTYPES = 50;
const LISTED_ELEMENTS = 256;
const datePrototype = Date.prototype;
const NO_PROTOTYPE = { natives: new Set(), prototypes: [], classSource: null };

/** For each stand-in of a sandbox, the function that it plays. */
export const played = new WeakMap();

export const snippet = (fn, length = 160) =>
  codeOf(played.get(fn) ?? fn)
    .slice(0, length)
    .toWellFormed();

/** Tells what an object is from its prototypes alone, because `instanceof` and tags can run page code. */
export function classifier(isProxy) {
  const known = new Map([[null, NO_PROTOTYPE]]);
  return (object) => {
    const first = getPrototypeOf(object);
    if (known.has(first)) return known.get(first);
    const kind = { natives: new Set(), prototypes: [], classSource: null };
    for (let link = first; link && kind.prototypes.length < MAX_PROTOTYPES; link = getPrototypeOf(link)) {
      if (isProxy(link)) break;
      const maker = ownValue(link, "constructor");
      if (link === datePrototype) kind.natives.add("Date");
      else if (isNative(maker) && ownValue(maker, "prototype") === link)
        kind.natives.add(ownValue(maker, "name"));
      else if (kind.natives.size === 0 && !isNative(link)) {
        kind.prototypes.push(link);
        // A prototype that was written as an object has no constructor, and a method stands for it.
        const code = [
          maker,
          ...ownKeys(link)
            .slice(0, 5)
            .map((key) => ownValue(link, key)),
        ].find((value) => typeof value === "function");
        if (code) kind.classSource ??= snippet(code);
      }
    }
    // Its properties are all that it holds.
    kind.isPlain = [...kind.natives].every((name) => name === "Object" || name === "Array");
    known.set(first, kind);
    return kind;
  };
}

function bytesText(buffer, offset, length) {
  const bytes = new Uint8Array(buffer, offset, length);
  if (length <= LISTED_ELEMENTS) return `[${bytes.join()}]`;
  let hash = length;
  for (let index = 0; index < length; index++) hash = mix(hash, bytes[index]);
  return digest(hash);
}

const viewText = (view) =>
  view.length <= LISTED_ELEMENTS
    ? `[${view.join()}]`
    : bytesText(view.buffer, view.byteOffset, view.byteLength);

/** Objects that are one value. Each reader gives its text. */
const WHOLE = {
  TypedArray: viewText,
  DataView: viewText,
  ArrayBuffer: (buffer) => bytesText(buffer, 0, buffer.byteLength),
  SharedArrayBuffer: (buffer) => bytesText(buffer, 0, buffer.byteLength),
  Memory: ({ buffer }) => bytesText(buffer, 0, buffer.byteLength),
  ImageData: (image) => viewText(image.data),
  Date: (date) => String(apply(datePrototype.getTime, date, [])),
  String: (boxed) => primitiveText(apply(String.prototype.valueOf, boxed, [])),
  Number: (boxed) => String(apply(Number.prototype.valueOf, boxed, [])),
  Boolean: (boxed) => String(apply(Boolean.prototype.valueOf, boxed, [])),
  RegExp: (pattern) => primitiveText(pattern.source),
  URL: (url) => primitiveText(url.href),
  URLSearchParams: (parameters) => primitiveText(String(parameters)),
  Headers: (headers) => JSON.stringify([...headers]),
  FormData: (form) => JSON.stringify([...form]),
  DOMPointReadOnly: (point) => JSON.stringify(point),
  DOMRectReadOnly: (box) => JSON.stringify(box),
};

export function wholeText(object, { natives }) {
  for (const name of natives) if (Object.hasOwn(WHOLE, name)) return attempt(() => WHOLE[name](object));
  return undefined;
}

/** Call `found(step, value)` for what an object holds apart from its properties. `step()` extends its path. */
export function eachContent(object, { natives }, weakKeys, found) {
  if (natives.size < 2) return;
  let index = 0;
  if (natives.has("Map")) {
    const visit = (value, key) => {
      const place = index++;
      if (!isObject(key) && typeof key !== "symbol")
        return found(() => `.get(${primitiveText(key)})`, value, key);
      found(() => `.keys().toArray()[${place}]`, key);
      return found(() => `.values().toArray()[${place}]`, value);
    };
    apply(Map.prototype.forEach, object, [visit]);
  } else if (natives.has("Set")) {
    const visit = (value) => {
      const place = index++;
      found(() => `.values().toArray()[${place}]`, value);
    };
    apply(Set.prototype.forEach, object, [visit]);
  } else if (natives.has("WeakMap") || natives.has("WeakSet")) {
    const [method, owner] = natives.has("WeakMap") ? ["get", WeakMap] : ["has", WeakSet];
    for (const [key, path] of weakKeys()) {
      const value = apply(owner.prototype[method], object, [key]);
      if (value !== undefined && value !== false) found(() => `.${method}(${path})`, value);
    }
  } else if (natives.has("WeakRef")) found(() => ".deref()", apply(WeakRef.prototype.deref, object, []));
  else if (natives.has("CustomEvent")) found(() => ".detail", object.detail);
  else if (natives.has("Instance")) found(() => ".exports", object.exports);
  else if (natives.has("Global")) found(() => ".value", object.value);
}
