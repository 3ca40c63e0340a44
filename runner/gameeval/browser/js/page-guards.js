// Keeps the game on the screen: no scrolling away, and no dialogs.

import { listenToWindow } from "./patch.js";

const STILL = `* { caret-animation: manual !important; scroll-behavior: auto !important }
  input::-webkit-calendar-picker-indicator { visibility: hidden !important }`;

let pinnedScroll = null;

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

export function pinScroll() {
  pinnedScroll ??= [globalThis.scrollX, globalThis.scrollY];
}

/** Undo the jump that Tab or a link within the page has made. */
export function restoreScroll() {
  if (pinnedScroll) scrollTo(...pinnedScroll);
  pinnedScroll = null;
}

export function installPageGuards({ css, dialogs }) {
  const accept = dialogs === "accept";
  globalThis.alert = () => {};
  globalThis.confirm = () => accept;
  globalThis.prompt = (_, preset = "") => (accept ? `${preset}` : null);
  listenToWindow("keydown", ({ key }) => key === "Tab" && pinScroll());
  scrollLock = addStyle("");
  addStyle(`${STILL}\n${css ?? ""}`);
}
