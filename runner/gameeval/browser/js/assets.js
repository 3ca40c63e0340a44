// A document's images and style sheets in the queue of loads.

import { onEnter, onMakeDetached, onSetAttribute, reportChanges } from "./elements.js";
import { inTurn, queueLoad } from "./loads.js";
import { isServed } from "./modules.js";
import { afterSetter, holdEvents, replaceGetter, replaceMethod } from "./patch.js";
import { stored } from "./storage.js";

const toBlob = Response.prototype.blob;

const copyNode = Node.prototype.cloneNode;
const isReallyComplete = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "complete").get;
const MAX_KEPT_IMAGES = 2000;
const IN_PICTURE = "picture > source[srcset]:not([media], [type]) ~ img";
const PRELOADED = /^(image|font|fetch|style)$/;

// For each image or style sheet that is loading, a promise of "load" or "error".
export const arrivals = new WeakMap();
const arrivers = new WeakMap();
// The images that are not yet complete for the game, though the browser may have them.
const incomplete = new Set();
const unarrived = new Set();
// An image that the game has had is complete at once. A copy of each keeps the browser from forgetting it.
const keptImages = new Map();
let isMarkup = false;

/** Call `write`, whose elements come from the page's own markup and not from a script. */
export function asMarkup(write) {
  reportChanges();
  isMarkup = true;
  const result = write();
  isMarkup = false;
  return result;
}

const imageKey = (image) => `${image.crossOrigin} ${image.src} ${image.srcset}`;
const linkKey = (link) => `${link.rel} ${link.href}`;

function keepImage(image) {
  if (keptImages.has(imageKey(image))) return;
  keptImages.set(imageKey(image), copyNode.call(image));
  if (keptImages.size > MAX_KEPT_IMAGES) keptImages.delete(keptImages.keys().next().value);
}

/** Wait until the browser has every image that was asked for, so that none is there only by luck. */
export function imagesArrived() {
  const waiting = [...unarrived].filter(willLoad).map((image) => arrivals.get(image));
  unarrived.clear();
  return Promise.all(waiting);
}

function expect(element, what) {
  const isImage = element instanceof HTMLImageElement;
  if (isImage && !(keptImages.has(imageKey(element)) && isReallyComplete.call(element)))
    incomplete.add(element);
  else incomplete.delete(element);
  if (isImage) unarrived.add(element);
  // The server lets no other image be cached, and the parser waits for its sheets wherever they come from.
  stored.hasWarmCache ||= isImage ? /\bdata:/i.test(imageKey(element)) : !isMarkup;
  if (!arrivers.has(element)) {
    holdEvents(element, ["load", "error"], ({ type }) => arrivers.get(element)(type));
  }
  // A new source takes the place of one that the game has not yet heard of.
  arrivers.get(element)?.(null);
  const arrival = new Promise((resolve) => arrivers.set(element, resolve));
  arrivals.set(element, arrival);
  const isCurrent = () => arrivals.get(element) === arrival;
  const wait = async () => {
    if (!isCurrent() || !willLoad(element)) return null;
    if (isImage) await imagesArrived();
    return arrival;
  };
  const announce = (type) => {
    if (!isCurrent()) return;
    for (const list of [arrivals, incomplete, unarrived]) list.delete(element);
    if (isImage && type === "load") keepImage(element);
    if (type) dispatchEvent.call(element, new Event(type));
  };
  queueLoad(what, wait, announce);
}

function willLoad(element) {
  if (element instanceof HTMLImageElement) {
    const hasSource = element.hasAttribute("src") || element.srcset !== "" || element.matches(IN_PICTURE);
    return element.ownerDocument === document && hasSource;
  }
  if (!element.isConnected) return false;
  if (element instanceof HTMLStyleElement)
    return /^\s*@import\b/m.test(element.textContent) && !!element.sheet;
  if (element.rel === "preload") {
    return PRELOADED.test(element.as) && !element.media && !element.type && isServed(element.href);
  }
  const isCss = element.relList.contains("stylesheet") && /^(text\/css)?$/i.test(element.type);
  return isCss && !element.disabled && !!element.getAttribute("href")?.trim();
}

function installElements() {
  const seen = new WeakSet();
  const load = (element) => {
    const isImage = element instanceof HTMLImageElement;
    if (!isImage && !(element instanceof HTMLLinkElement || element instanceof HTMLStyleElement)) return;
    if (!willLoad(element) || (!isImage && arrivals.has(element))) return;
    seen.add(element);
    if (element.loading === "lazy") element.loading = "eager";
    expect(element, isImage ? "An image" : "A style sheet");
  };
  afterSetter(HTMLImageElement.prototype, "src", load);
  afterSetter(HTMLImageElement.prototype, "srcset", load);
  const sheetOf = new WeakMap();
  const relink = (link) => {
    if (sheetOf.get(link) !== linkKey(link) && link.isConnected) load(link);
    sheetOf.set(link, linkKey(link));
  };
  for (const name of ["href", "rel"]) afterSetter(HTMLLinkElement.prototype, name, relink);
  onSetAttribute((element, name) => {
    if (name === "src" || name === "srcset") load(element);
    else if ((name === "href" || name === "rel") && element instanceof HTMLLinkElement) relink(element);
  });
  onEnter((element) => {
    if (element instanceof HTMLLinkElement) sheetOf.set(element, linkKey(element));
    if (!seen.has(element)) load(element);
    else if (element instanceof HTMLImageElement && !arrivals.has(element) && !element.complete)
      load(element);
  });
  onMakeDetached((element) => element instanceof HTMLImageElement && !seen.has(element) && load(element));
  replaceGetter(HTMLImageElement.prototype, "complete", (image, native) => {
    // Markup that the running script has just written is not yet known here.
    if (!seen.has(image)) reportChanges();
    const isEmpty = image.getAttribute("src") === "" && !image.srcset;
    return incomplete.has(image) && willLoad(image) && !isEmpty ? false : native();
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
  replaceMethod(HTMLCanvasElement.prototype, "toBlob", (canvas, [callback, ...format]) => {
    if (typeof callback !== "function") throw new TypeError("toBlob needs a function");
    const address = canvas.toDataURL(...format);
    const isEmpty = address === "data:,";
    const encode = () => (isEmpty ? null : fetch(address).then((file) => toBlob.call(file)));
    queueLoad("Encoding an image", encode, callback);
  });
}

export function installAssets() {
  installElements();
  installDecoding();
}
