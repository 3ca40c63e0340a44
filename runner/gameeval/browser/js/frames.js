// Seals the frames of a document. The server gives each a blank page, and this starts a copy of the runtime
// there. A frame's window, reached from the game's world, is in that world too.

import { onEnter, onLeave, onSetAttribute } from "./elements.js";
import { abort, patiently, queueWork, whileThere } from "./loads.js";
import { isServed, marked, requestText } from "./modules.js";
import { note } from "./notes.js";
import { afterSetter, holdEvents, replaceGetter } from "./patch.js";
import { common, isGone, shared } from "./realm.js";
import { tellSenders } from "./window-messages.js";

const MAX_FRAMES = 100;
const MAX_FRAME_DEPTH = 8;
const SCRIPTED = /<script\b|<[^<>]*\son[a-z]+\s*=/i;
const ownFrameElement = globalThis.frameElement;
const readFrame = (type, name) => Object.getOwnPropertyDescriptor(type.prototype, name).get;
const documentReaders = {
  iframe: readFrame(HTMLIFrameElement, "contentDocument"),
  frame: readFrame(HTMLFrameElement, "contentDocument"),
};

const framing = shared("framing", () => ({
  // By frame element: its `expect` and `cancel`, and `arrive` while a load is awaited.
  watched: new WeakMap(),
  // By sealed document, its depth.
  depths: new Map(),
  // The windows that have a runtime, each known by a built-in of its own.
  realms: new WeakSet(),
  hasHadFrames: false,
}));
let frameSettings;

export const hasHadFrames = () => framing.hasHadFrames;
const isFrameElement = (element) => Object.hasOwn(documentReaders, element.localName);
const documentIn = (element) => documentReaders[element.localName].call(element);
const realmOf = (inner) => Object.getPrototypeOf(inner.defaultView);
const isBlank = (address) => !address || /^(about:blank|javascript:)/.test(address);

/** Start a copy of the runtime in a frame's document. Gives null if the frames are over their limits. */
function startRuntime(inner) {
  for (const sealed of framing.depths.keys()) if (isGone(sealed)) framing.depths.delete(sealed);
  const depth = (framing.depths.get(document) ?? 0) + 1;
  if (depth > MAX_FRAME_DEPTH || framing.depths.size >= MAX_FRAMES) {
    abort(`The game has over ${MAX_FRAMES} frames, or nests them over ${MAX_FRAME_DEPTH} deep.`);
    return null;
  }
  framing.depths.set(inner, depth);
  framing.realms.add(realmOf(inner));
  tellSenders();
  return inner.defaultView.eval(`(${bundled})\n//# sourceURL=runtime`)(inner.defaultView, common);
}

/** The HTML that a frame stands for, or null if it shows something else. */
function frameSource(element, inner) {
  const address = inner?.URL ?? (element.hasAttribute("srcdoc") ? "about:srcdoc" : element.src);
  if (address.startsWith("about:srcdoc")) return element.srcdoc;
  if (inner && inner.contentType !== "text/html") return null;
  if (!isServed(address) && !/^(blob:|data:text\/html)/.test(address)) return null;
  return requestText(isServed(address) ? marked(address, "page") : address).catch(() => null);
}

const mayRunScripts = (element) =>
  !element.hasAttribute("sandbox") || element.sandbox?.contains("allow-scripts");

/** Gives whether the frame's own runtime will send the load event. */
async function sealFrame(element) {
  const inner = documentIn(element);
  const html = await frameSource(element, inner);
  if (inner !== documentIn(element) || !element.isConnected) return true;
  if (html === null) adoptBlank(element);
  if (html === null || framing.depths.has(inner)) return false;
  if (!inner || !mayRunScripts(element)) {
    const reason = "it has an iframe with scripts that has an origin of its own, or may not run them";
    if (SCRIPTED.test(html)) note("unsealable", reason);
    return false;
  }
  if (framing.realms.has(realmOf(inner))) {
    // A frame's first page takes over the window of its empty document, and with it that one's runtime.
    framing.watched.get(element).expect();
    inner.location.reload();
    return true;
  }
  const runtime = startRuntime(inner);
  if (runtime) await whileThere(inner, runtime.loadFrame(frameSettings, html));
  return true;
}

/** An empty frame is there at once, for the game to fill. */
function adoptBlank(element) {
  const inner = documentIn(element);
  if (!inner || !isBlank(inner.URL) || framing.realms.has(realmOf(inner)) || !mayRunScripts(element)) return;
  if (!framing.watched.get(element)?.arrive) startRuntime(inner)?.adoptFrame(frameSettings);
}

function watchFrame(element) {
  if (framing.watched.has(element)) return framing.watched.get(element);
  const watch = { arrive: null };
  const end = (hasLoaded) => {
    watch.arrive?.(hasLoaded);
    watch.arrive = null;
  };
  watch.cancel = () => end(false);
  watch.expect = () => {
    if (watch.arrive) return;
    const arrival = new Promise((resolve) => {
      watch.arrive = resolve;
    });
    const seal = async () => {
      await patiently("A frame", arrival);
      const hasLoaded = await Promise.race([arrival, false]);
      // The game hears of a frame that could not be loaded, as it does of any other.
      if (hasLoaded && !(await sealFrame(element))) dispatchEvent.call(element, new Event("load"));
    };
    queueWork(seal);
  };
  holdEvents(element, ["load"], () => {
    // A sealed document's own load comes from its runtime.
    if (framing.depths.has(documentIn(element))) return;
    watch.expect();
    end(true);
  });
  framing.hasHadFrames = true;
  framing.watched.set(element, watch);
  return watch;
}

function frameChanged(element, isNew = false) {
  if (!isFrameElement(element) || !element.isConnected || element.ownerDocument !== document) return;
  const watch = watchFrame(element);
  if (element.loading === "lazy") element.loading = "eager";
  const address = element.hasAttribute("srcdoc")
    ? "about:srcdoc"
    : element.getAttribute("src") && element.src;
  const inner = documentIn(element);
  const staysInDocument = address?.includes("#") && address.split("#")[0] === inner?.URL.split("#")[0];
  if (isBlank(address)) adoptBlank(element);
  else if (!staysInDocument && !(isNew && framing.depths.has(inner) && !isBlank(inner.URL))) watch.expect();
}

/** In a frame: its window is about to load another document, or after all is not. */
export function expectOwnLoad(isComing = true) {
  framing.watched.get(ownFrameElement)?.[isComing ? "expect" : "cancel"]();
}

export function announceFrameLoad() {
  if (ownFrameElement) dispatchEvent.call(ownFrameElement, new Event("load"));
}

export function installFrames(settings) {
  frameSettings = { ...settings, fresh: false };
  onEnter((element) => frameChanged(element, true));
  onLeave((element) => element.isConnected || framing.watched.get(element)?.cancel());
  onSetAttribute((element, name) => (name === "src" || name === "srcdoc") && frameChanged(element));
  afterSetter(HTMLIFrameElement.prototype, "srcdoc", frameChanged);
  for (const { prototype } of [HTMLIFrameElement, HTMLFrameElement]) {
    afterSetter(prototype, "src", frameChanged);
    for (const name of ["contentWindow", "contentDocument"]) {
      replaceGetter(prototype, name, (element, native) => {
        if (!framing.watched.has(element)) frameChanged(element, true);
        return native();
      });
    }
  }
}
