// Keeps the game on the screen: no leaving, no scrolling away, no dialogs, and a pointer lock that works.

import { schedule } from "./clock.js";
import { onEnter } from "./elements.js";
import { note } from "./notes.js";
import { afterMethod, afterSetter, holdEvents, replaceGetter } from "./patch.js";

const STILL = `* { caret-animation: manual !important; scroll-behavior: auto !important }
  input::-webkit-calendar-picker-indicator { visibility: hidden !important }`;

export const pageStatus = {
  // Where the game has asked to be loaded again, which the host must do.
  reloadAt: null,
  // Whether the game has stored something that a new document would not clear.
  storedMore: false,
};
let pinnedScroll = null;

function installNavigation() {
  navigation.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) {
      if (event.sourceElement) pinnedScroll ??= [globalThis.scrollX, globalThis.scrollY];
      return;
    }
    event.preventDefault();
    const target = new URL(event.destination.url);
    const isSamePage = target.origin === location.origin && target.pathname === location.pathname;
    if (isSamePage && !event.sourceElement) pageStatus.reloadAt = target.href;
    else note("blocked", `navigation to ${target.href}`);
  });
  holdEvents(globalThis, ["beforeunload", "pagehide", "unload"]);
  globalThis.open = (address) => {
    note("blocked", `a new window for ${address}`);
    return null;
  };
  globalThis.close = globalThis.print = () => {};
  onEnter((element) => {
    if (element instanceof HTMLIFrameElement && /<script|\son\w+\s*=/i.test(element.srcdoc)) {
      note("unsealable", "it has an iframe with scripts in srcdoc");
    }
  });
}

/** The browser would measure the first move from where an earlier episode left the pointer. */
function installMovement() {
  const firstMoves = new Map();
  for (const type of ["mousemove", "pointermove"]) {
    addEventListener(
      type,
      (event) => event.isTrusted && firstMoves.set(type, firstMoves.get(type) ?? event),
      true,
    );
  }
  for (const name of ["movementX", "movementY"]) {
    replaceGetter(MouseEvent.prototype, name, (event, native) =>
      firstMoves.get(event.type) === event ? 0 : native(),
    );
  }
}

function installPointerLock() {
  let locked = null;
  const lock = (element) => {
    locked = element;
    schedule(() => dispatchEvent.call(document, new Event("pointerlockchange", { bubbles: true })));
    return Promise.resolve();
  };
  Element.prototype.requestPointerLock = function () {
    return lock(this);
  };
  Document.prototype.exitPointerLock = () => void (locked && lock(null));
  replaceGetter(Document.prototype, "pointerLockElement", () => locked);
  addEventListener("keydown", ({ key }) => key === "Escape" && document.exitPointerLock(), true);
  // Under a lock, mouse events go to the locked element wherever the pointer is.
  for (const type of [
    "mousemove",
    "mousedown",
    "mouseup",
    "click",
    "pointermove",
    "pointerdown",
    "pointerup",
  ]) {
    const retarget = (event) => {
      if (!locked?.isConnected || !event.isTrusted || locked.contains(event.target)) return;
      event.stopImmediatePropagation();
      dispatchEvent.call(locked, new event.constructor(type, event));
    };
    addEventListener(type, retarget, true);
  }
  // The screenshot is the whole screen already.
  Element.prototype.requestFullscreen = Element.prototype.webkitRequestFullscreen = () => Promise.resolve();
}

function installStorage(fresh) {
  if (fresh) {
    localStorage.clear();
    sessionStorage.clear();
    globalThis.name = "";
    globalThis.history.replaceState(null, "");
  }
  const remember = () => {
    pageStatus.storedMore = true;
  };
  afterSetter(Document.prototype, "cookie", remember);
  afterMethod(CookieStore?.prototype, "set", remember);
  afterMethod(IDBFactory.prototype, "open", remember);
  afterMethod(CacheStorage.prototype, "open", remember);
  afterMethod(StorageManager.prototype, "getDirectory", remember);
  // A service worker would answer requests in place of the server that seals them.
  ServiceWorkerContainer.prototype.register = () => new Promise(() => {});
}

function addStyle(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets.push(sheet);
  return sheet;
}

let scrollLock;

/** Stop keys and the wheel from scrolling the page as a whole. Boxes inside it still scroll. */
export function lockScrolling() {
  const overflows = (element) => element && getComputedStyle(element).overflow !== "visible";
  // The body's overflow is the page's if the root has none, and giving the root one would change the layout.
  const owner = !overflows(document.documentElement) && overflows(document.body) ? "body" : "html";
  scrollLock.replaceSync(`${owner} { overflow: hidden !important }`);
}

/** Undo the jump that Tab or a link within the page has made. */
export function restoreScroll() {
  if (pinnedScroll) scrollTo(...pinnedScroll);
  pinnedScroll = null;
}

export function installPageGuards({ css, dialogs, fresh }) {
  installNavigation();
  installMovement();
  installPointerLock();
  installStorage(fresh);
  const accept = dialogs === "accept";
  globalThis.alert = () => {};
  globalThis.confirm = () => accept;
  globalThis.prompt = (_, preset = "") => (accept ? `${preset}` : null);
  const pin = ({ key }) => {
    if (key === "Tab") pinnedScroll ??= [globalThis.scrollX, globalThis.scrollY];
  };
  addEventListener("keydown", pin, true);
  scrollLock = addStyle("");
  addStyle(`${STILL}\n${css ?? ""}`);
}
