// Keeps the game on the screen: no leaving, no scrolling away, and no dialogs.

import { onEnter } from "./elements.js";
import { note } from "./notes.js";
import { holdEvents } from "./patch.js";

const STILL = `* { caret-animation: manual !important; scroll-behavior: auto !important }
  input::-webkit-calendar-picker-indicator { visibility: hidden !important }`;

export const pageStatus = {
  // Where the game has asked to be loaded again, which the host must do.
  reloadAt: null,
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

export function installPageGuards({ css, dialogs }) {
  installNavigation();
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
