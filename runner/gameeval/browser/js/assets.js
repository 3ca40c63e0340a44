// A document's images, style sheets and sounds in the queue of loads.

import { onEnter, onSetAttribute } from "./elements.js";
import { inTurn, queueLoad } from "./loads.js";
import { afterSetter, holdEvents, replaceGetter, wrapMethod } from "./patch.js";

const toBlob = Response.prototype.blob;

// For each image or style sheet that is loading, a promise of "load" or "error".
export const arrivals = new WeakMap();
const arrivers = new WeakMap();

function expect(element, what) {
  if (arrivals.has(element)) return;
  if (!arrivers.has(element))
    holdEvents(element, ["load", "error"], ({ type }) => arrivers.get(element)(type));
  const arrival = new Promise((resolve) => arrivers.set(element, resolve));
  arrivals.set(element, arrival);
  const announce = (type) => {
    arrivals.delete(element);
    if (type) dispatchEvent.call(element, new Event(type));
  };
  queueLoad(what, () => (willLoad(element) ? arrival : null), announce);
}

function willLoad(element) {
  if (element instanceof HTMLImageElement) {
    return element.ownerDocument === document && (element.hasAttribute("src") || element.srcset !== "");
  }
  if (!element.isConnected) return false;
  if (element instanceof HTMLStyleElement)
    return /^\s*@import\b/m.test(element.textContent) && !!element.sheet;
  const isCss = element.relList.contains("stylesheet") && /^(text\/css)?$/i.test(element.type);
  return isCss && !element.disabled && !!element.getAttribute("href")?.trim();
}

function installElements() {
  const seen = new WeakSet();
  const load = (element) => {
    const isImage = element instanceof HTMLImageElement;
    if (!isImage && !(element instanceof HTMLLinkElement || element instanceof HTMLStyleElement)) return;
    if (!willLoad(element)) return;
    seen.add(element);
    if (element.loading === "lazy") element.loading = "eager";
    expect(element, isImage ? "An image" : "A style sheet");
  };
  afterSetter(HTMLImageElement.prototype, "src", load);
  afterSetter(HTMLImageElement.prototype, "srcset", load);
  const sheetOf = new WeakMap();
  const relink = (link) => {
    if (sheetOf.get(link) !== link.href && link.isConnected) load(link);
    sheetOf.set(link, link.href);
  };
  afterSetter(HTMLLinkElement.prototype, "href", relink);
  onSetAttribute((element, name) => {
    if (name === "src") load(element);
    else if (name === "href" && element instanceof HTMLLinkElement) relink(element);
  });
  onEnter((element) => {
    if (element instanceof HTMLLinkElement) sheetOf.set(element, element.href);
    if (element instanceof HTMLImageElement ? !element.complete : !seen.has(element)) load(element);
  });
}

function installDecoding() {
  // The browser's own promises for these wait for a frame to be drawn.
  replaceGetter(Object.getPrototypeOf(document.fonts), "ready", (fonts) =>
    inTurn("A font", Promise.resolve(fonts)),
  );
  HTMLImageElement.prototype.decode = function () {
    return new Promise((resolve, reject) => {
      const failure = new DOMException("The source image cannot be decoded.", "EncodingError");
      queueLoad(
        "An image",
        () => arrivals.get(this),
        () => (this.naturalWidth ? resolve() : reject(failure)),
      );
    });
  };
  wrapMethod(
    HTMLCanvasElement.prototype,
    "toBlob",
    () =>
      function (callback, ...format) {
        const address = this.toDataURL(...format);
        queueLoad("Encoding an image", () => fetch(address).then((file) => toBlob.call(file)), callback);
      },
  );
  wrapMethod(
    BaseAudioContext.prototype,
    "decodeAudioData",
    (native) =>
      function (data, success, failure) {
        const decoded = inTurn("Decoding sound", native.call(this, data));
        if (success || failure) decoded.then(success, failure ?? (() => {}));
        return decoded;
      },
  );
}

export function installAssets() {
  installElements();
  installDecoding();
}
