// Where a game may go: to a page of its own, and nowhere else. The host loads the page's next one, and seals it.

import { schedule } from "./clock.js";
import { onEnter } from "./elements.js";
import { expectOwnLoad } from "./frames.js";
import { queueLoad } from "./loads.js";
import { isServed, marked } from "./modules.js";
import { note } from "./notes.js";
import { pinScroll } from "./page-guards.js";
import { afterMethod, holdEvents, listenToWindow, replaceGetter, wrapMethod } from "./patch.js";
import { isFrame, shared } from "./realm.js";

const REFRESH = /^\s*([\d.]+)\s*(?:[;,]?\s*(?:url\s*=\s*)?["']?([^"']*))?/i;

// `next` is the page that the host must load: its `address`, and `how`, "push", "replace", "reload" or "back".
export const voyage = shared("voyage", () => ({ next: null }));

const blockNavigation = (address) => note("blocked", `navigation to ${address}`);

function goTo(address, how) {
  if (new URL(address).pathname === location.pathname) {
    voyage.next = { address, how: how === "back" ? how : "reload" };
    return;
  }
  // A link to a script or a data file would show the agent what the game hides.
  const answer = fetch(marked(address, "page"), { method: "HEAD" });
  const decide = ({ ok }) => {
    if (ok) voyage.next = { address, how };
    else blockNavigation(address);
  };
  queueLoad("A page", () => answer, decide);
}

function onNavigate(event) {
  const { url, sameDocument } = event.destination;
  if (sameDocument) {
    if (event.sourceElement) pinScroll();
    return;
  }
  const isOwn = isServed(url) || (isFrame && /^(about|blob|data):/.test(url));
  const isAllowed = isOwn && event.downloadRequest === null && !event.formData;
  if (isAllowed && isFrame) {
    expectOwnLoad();
    return;
  }
  event.preventDefault();
  if (isAllowed) goTo(url, event.navigationType);
  else blockNavigation(url);
  if (isFrame) expectOwnLoad(false);
}

/** The browser sends a form in a later task, and ticks must not overtake it. A toggle event is in the same queue. */
function waitForSubmission() {
  const afterQueuedTasks = (resolve) => {
    const marker = document.createElement("details");
    addEventListener.call(marker, "toggle", resolve);
    marker.open = true;
  };
  queueLoad("A form", () => new Promise(afterQueuedTasks));
}

/** The server has renamed the page's `refresh`, which would use real time. */
function followRefresh(element) {
  if (element.localName !== "meta" || element.httpEquiv?.toLowerCase() !== "x-refresh") return;
  const [, seconds, address] = REFRESH.exec(element.content) ?? [];
  if (!seconds) return;
  const follow = () => (address?.trim() ? location.replace(address.trim()) : location.reload());
  schedule(follow, (Number.parseInt(seconds, 10) || 0) * 1000);
}

/** The browser's own history is cleared at each load, so that no episode can go back to another's page. */
function installHistory(previous) {
  replaceGetter(Document.prototype, "referrer", () => previous);
  const goBack = (native) =>
    function (...args) {
      const isBack = native.name === "back" || Number(args[0]) === -1;
      if (isBack && !navigation.canGoBack) goTo(previous, "back");
      else native.apply(this, args);
    };
  for (const name of ["back", "go"]) wrapMethod(History.prototype, name, goBack);
}

/** An isolated page cannot have the sandbox that keeps links from opening windows. */
function blockNewWindow(event) {
  const link = event.composedPath().find((node) => node.target === "_blank");
  if (!link || event.defaultPrevented) return;
  event.preventDefault();
  note("blocked", `a new window for ${link.href ?? link.action}`);
}

/** Tell the game that its page is going, which is when many save. */
export function announceUnload() {
  dispatchEvent(new Event("beforeunload", { cancelable: true }));
  dispatchEvent(new PageTransitionEvent("pagehide"));
  dispatchEvent(new Event("unload"));
}

export function installNavigation({ previousPage }) {
  navigation.addEventListener("navigate", onNavigate);
  if (!isFrame) holdEvents(globalThis, ["beforeunload", "pagehide", "unload"]);
  if (!isFrame && previousPage) installHistory(previousPage);
  if (crossOriginIsolated)
    for (const type of ["click", "submit"]) listenToWindow(type, blockNewWindow, false);
  listenToWindow("submit", waitForSubmission);
  afterMethod(HTMLFormElement.prototype, "submit", waitForSubmission);
  onEnter(followRefresh);
  globalThis.open = (address, target) => {
    if (["_self", "_parent", "_top"].includes(target)) {
      const opened = globalThis[target.slice(1)];
      opened.location.assign(new URL(address, document.baseURI));
      return opened;
    }
    note("blocked", `a new window for ${address}`);
    return null;
  };
  globalThis.close = globalThis.print = () => {};
}
