// Full screen, where the screen is the viewport. The browser's own needs frames drawn and a press in real time.

import { spendActivation } from "./activation.js";
import { onLeave } from "./elements.js";
import { atNextFrame } from "./frame-events.js";
import { inTurn } from "./loads.js";
import { listenToWindow, once, replaceGetter, replaceMethod } from "./patch.js";
import { shared } from "./realm.js";
import { rewritePseudoClass } from "./selectors.js";

// A popover is the one way into the top layer that a script has. Any unknown value makes a manual one.
const FILLING = "[popover=fullscreen]";
const FULLSCREEN_CLASS = /:(fullscreen|-webkit-full-screen)(?![\w-])/g;
// The browser's own rules for full screen, after those that undo its rules for a popover.
const FULLSCREEN_CSS = `@layer {
  :where(${FILLING}:not(iframe, canvas, video, img)) { overflow: visible }
  ${FILLING} { border: none; padding: 0; color: inherit; background: none; object-fit: contain; z-index: 2147483647 }
  ${FILLING}::backdrop { background: black }
  ${FILLING} {
    position: fixed !important; inset: 0 !important; margin: 0 !important; box-sizing: border-box !important;
    width: 100% !important; height: 100% !important; min-width: 0 !important; min-height: 0 !important;
    max-width: none !important; max-height: none !important; transform: none !important;
  }
  iframe${FILLING} { border: none !important; padding: 0 !important }
}`;
// For the page and each frame, by document: how to put one of its elements in full screen, and how to leave.
const screens = shared("fullscreen", () => new WeakMap());
// The last is the one on show. Each has whether it was asked for by a prefixed name, and its own `popover`.
const fullscreenStack = [];
let fullscreenSheet;
let isEscapeLocked = false;

const topElement = () => fullscreenStack.at(-1)?.element ?? null;
const refusal = (message) => Promise.reject(new TypeError(message));

/** The element in full screen as `root` sees it: the host stands for one in a shadow tree. */
function fullscreenElementIn(root) {
  let element = topElement();
  while (element && element.getRootNode() !== root) element = element.getRootNode().host;
  return element ?? null;
}

function tellFullscreen(element, type, isPrefixed) {
  const target = element.isConnected ? element : document;
  const name = `${isPrefixed ? "webkit" : ""}fullscreen${type}`;
  dispatchEvent.call(target, new Event(name, { bubbles: true, composed: true }));
}

function restyleFullscreen() {
  const isRoot = fullscreenStack.some(({ element }) => element === document.documentElement);
  rewritePseudoClass(FULLSCREEN_CLASS, isRoot ? `:is(${FILLING}, :root)` : FILLING);
}

const prepareFullscreen = once(() => {
  fullscreenSheet = new CSSStyleSheet();
  fullscreenSheet.replaceSync(FULLSCREEN_CSS);
  onLeave((element) => {
    if (fullscreenStack.some((entry) => entry.element === element)) leaveFullscreen(true);
  });
});

function fillScreen(element) {
  const { adoptedStyleSheets } = element.getRootNode();
  if (!adoptedStyleSheets.includes(fullscreenSheet)) adoptedStyleSheets.unshift(fullscreenSheet);
  element.setAttribute("popover", "fullscreen");
  element.showPopover?.();
}

function enterFullscreen(element, isPrefixed) {
  if (element === topElement()) return;
  const frame = globalThis.frameElement;
  if (frame) screens.get(frame.ownerDocument)?.enter(frame, isPrefixed);
  prepareFullscreen();
  fullscreenStack.push({ element, isPrefixed, popover: element.getAttribute("popover") });
  if (element !== document.documentElement) fillScreen(element);
  restyleFullscreen();
  tellFullscreen(element, "change", isPrefixed);
}

/** Take the last element out of full screen, or all of them. */
function leaveFullscreen(wholly) {
  const left = fullscreenStack.splice(wholly ? 0 : -1).reverse();
  if (left.length === 0) return;
  for (const { element, popover } of left) {
    screens.get(element.contentDocument)?.leave(true);
    if (popover === null) element.removeAttribute("popover");
    else element.setAttribute("popover", popover);
  }
  restyleFullscreen();
  if (!topElement()) screens.get(globalThis.frameElement?.ownerDocument)?.leave(false);
  atNextFrame(() => tellFullscreen(left[0].element, "change", left[0].isPrefixed));
}

function requestFullscreen(element, isPrefixed) {
  const isFit = () => element.isConnected && element.ownerDocument === document;
  const isAllowed = isFit() && !(element instanceof HTMLDialogElement) && spendActivation();
  return new Promise((resolve, reject) =>
    atNextFrame(() => {
      if (isAllowed && isFit()) return resolve(enterFullscreen(element, isPrefixed));
      reject(new TypeError("Permissions check failed"));
      tellFullscreen(element, "error", isPrefixed);
    }),
  );
}

function exitFullscreen() {
  if (!topElement()) return refusal("Document not active");
  return inTurn("Leaving full screen", Promise.resolve()).then(() => {
    leaveFullscreen(false);
    return new Promise(atNextFrame);
  });
}

function installFullscreenKeys() {
  // As in a browser, the press that leaves full screen does not reach the page.
  listenToWindow("keydown", (event) => {
    if (!event.isTrusted || event.key !== "Escape" || !topElement() || isEscapeLocked) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    leaveFullscreen(true);
  });
  replaceMethod(Keyboard?.prototype, "lock", (_, [keys]) => {
    isEscapeLocked = !keys?.length || [...keys].includes("Escape");
    return inTurn("A keyboard lock", Promise.resolve());
  });
  replaceMethod(Keyboard?.prototype, "unlock", () => {
    isEscapeLocked = false;
  });
  replaceMethod(ScreenOrientation.prototype, "lock", (_, args, native) =>
    inTurn("A screen lock", native(...args)),
  );
}

export function installFullscreen() {
  screens.set(document, { enter: enterFullscreen, leave: leaveFullscreen });
  const quietly = (promise) => void promise.catch(() => {});
  replaceMethod(Element.prototype, "requestFullscreen", (element) => requestFullscreen(element, false));
  for (const name of ["webkitRequestFullscreen", "webkitRequestFullScreen"]) {
    replaceMethod(Element.prototype, name, (element) => quietly(requestFullscreen(element, true)));
  }
  replaceMethod(Document.prototype, "exitFullscreen", exitFullscreen);
  for (const name of ["webkitExitFullscreen", "webkitCancelFullScreen"]) {
    replaceMethod(Document.prototype, name, () => quietly(exitFullscreen()));
  }
  for (const name of ["fullscreenElement", "webkitFullscreenElement", "webkitCurrentFullScreenElement"]) {
    replaceGetter(Document.prototype, name, fullscreenElementIn);
  }
  replaceGetter(ShadowRoot.prototype, "fullscreenElement", fullscreenElementIn);
  for (const name of ["fullscreen", "webkitIsFullScreen"]) {
    replaceGetter(Document.prototype, name, (root) => fullscreenElementIn(root) !== null);
  }
  // The game made no popover, so it hears of none.
  const ours = new WeakSet();
  const hide = (event) => {
    if (event.target.matches?.(FILLING)) ours.add(event.target);
    if (event.isTrusted && ours.has(event.target)) event.stopImmediatePropagation();
  };
  for (const type of ["beforetoggle", "toggle"]) listenToWindow(type, hide);
  installFullscreenKeys();
}
