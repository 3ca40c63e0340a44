// Puts fetches, images, fonts, WebAssembly and other real-time work in the queue of loads.

import { onEnter, onSetAttribute } from "./elements.js";
import { inTurn, queueLoad } from "./loads.js";
import { note } from "./notes.js";
import {
  afterConstructor,
  afterMethod,
  afterSetter,
  holdEvents,
  replaceGetter,
  wrapMethod,
} from "./patch.js";

const readBody = Response.prototype.arrayBuffer;

function queuePromises(owner, names, what) {
  for (const name of names) {
    wrapMethod(
      owner,
      name,
      (native) =>
        function (...args) {
          return inTurn(what, Reflect.apply(native, this, args));
        },
    );
  }
}

function installPromises() {
  // With the whole body in hand, reading it as a stream no longer waits for the network.
  const whole = (response) => readBody.call(response.clone()).then(() => response);
  globalThis.fetch = (...args) => inTurn("A fetch", fetch(...args).then(whole));
  const bodies = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];
  queuePromises(Response.prototype, bodies, "Reading a response");
  queuePromises(Blob.prototype, bodies, "Reading a blob");
  queuePromises(globalThis, ["createImageBitmap"], "Decoding an image");
  queuePromises(OffscreenCanvas.prototype, ["convertToBlob"], "Encoding an image");
  queuePromises(FontFace.prototype, ["load"], "A font");
  queuePromises(Object.getPrototypeOf(document.fonts), ["load"], "A font");
  queuePromises(
    WebAssembly,
    ["compile", "compileStreaming", "instantiate", "instantiateStreaming"],
    "WebAssembly",
  );
  const ciphers = ["digest", "encrypt", "decrypt", "sign", "verify", "importKey", "deriveKey", "deriveBits"];
  queuePromises(SubtleCrypto.prototype, ciphers, "Web Crypto");
  queuePromises(OfflineAudioContext.prototype, ["startRendering"], "Rendering sound");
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

const toBlob = Response.prototype.blob;

/** XMLHttpRequest and FileReader: their events are kept, and sent again in turn. */
function queueProgress(name, starters) {
  const types = ["readystatechange", "progress", "load", "error", "timeout", "loadend"];
  const transfers = new WeakMap();
  afterConstructor(name, (source) => {
    const keep = (event) => {
      const transfer = transfers.get(source);
      if (!transfer || !event.isTrusted) return;
      event.stopImmediatePropagation();
      transfer.events.set(event.type, event);
      if (event.type !== "loadend") return;
      transfers.delete(source);
      transfer.finish();
    };
    for (const type of types) addEventListener.call(source, type, keep);
  });
  const owner = globalThis[name].prototype;
  for (const starter of starters) {
    afterMethod(owner, starter, (source) => {
      if (source.readyState === source.DONE) return;
      const events = new Map();
      const finished = new Promise((finish) => transfers.set(source, { events, finish }));
      const replay = () => {
        for (const type of types.filter((kept) => events.has(kept))) {
          dispatchEvent.call(source, new ProgressEvent(type, events.get(type)));
        }
      };
      queueLoad(`A use of ${name}`, () => finished, replay);
    });
  }
  // Opening again drops a request with no event.
  afterMethod(owner, "open", (source) => {
    transfers.get(source)?.finish();
    transfers.delete(source);
  });
}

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

/** IndexedDB keeps its own order of events. The clock only waits for them. */
function installDatabases() {
  const waitFor = (types) => (_, __, target) => {
    const over = new Promise((resolve) => {
      for (const type of types) addEventListener.call(target, type, resolve);
    });
    queueLoad("IndexedDB", () => over);
  };
  afterMethod(IDBFactory.prototype, "open", waitFor(["success", "error", "blocked"]));
  afterMethod(IDBFactory.prototype, "deleteDatabase", waitFor(["success", "error", "blocked"]));
  afterMethod(IDBDatabase.prototype, "transaction", waitFor(["complete", "abort"]));
}

const WORKER_MS_A_TICK = 5;
let hasWorker = false;

/** All the ticks that `ready` is allowed could otherwise pass before a worker has even started. */
export async function giveWorkersTime() {
  if (hasWorker) await new Promise((done) => setTimeout(done, WORKER_MS_A_TICK));
}

export function installRequests() {
  installPromises();
  queueProgress("XMLHttpRequest", ["send"]);
  queueProgress("FileReader", ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]);
  installElements();
  installDatabases();
  for (const name of ["Worker", "SharedWorker"]) {
    afterConstructor(name, () => {
      hasWorker = true;
      note("unclocked", `A ${name} runs in real time, with randomness of its own`);
    });
  }
}
