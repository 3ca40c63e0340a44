// `postMessage` between windows, on the clock.

import { schedule } from "./clock.js";
import { queueLoad } from "./loads.js";
import { listenToWindow } from "./patch.js";
import { deliverParcel, pack } from "./ports.js";
import { isFrame, siteOrigin } from "./realm.js";

const nativePostMessage = globalThis.postMessage;
const PROBE = "\0who is calling";
// The functions that wait for a probe, to learn which window sent it.
const askingForSource = [];
let tellsSenders = false;

function sendToWindow(findSource, [message, options, transfer]) {
  const hasOptions = typeof options !== "string";
  const target = (hasOptions ? options?.targetOrigin : options) ?? "/";
  if (target !== "*" && target !== "/" && !URL.canParse(target)) {
    throw new DOMException(`Invalid target origin '${target}' in a call to 'postMessage'.`, "SyntaxError");
  }
  const parcel = pack(message, hasOptions ? options : transfer);
  if (URL.canParse(target) && new URL(target).origin !== siteOrigin) return;
  findSource((source) => schedule(() => deliverParcel(globalThis, parcel, { origin: siteOrigin, source })));
}

/** From now on, more than one window may send to this one. */
export function tellSenders() {
  if (tellsSenders) return;
  tellsSenders = true;
  const send = (...args) => {
    const source = new Promise((resolve) => askingForSource.push(resolve));
    sendToWindow(
      (then) =>
        queueLoad(
          "A message",
          () => source,
          ([sender]) => then(sender),
        ),
      args,
    );
  };
  // Only the browser knows who calls, and only while no function of ours is running. The getter of the trap
  // is the browser's own postMessage, so it runs before `send` does, as if the caller had called it.
  const traps = Object.defineProperty({}, "apply", { get: nativePostMessage.bind(globalThis, PROBE, "*") });
  globalThis.postMessage = new Proxy(send, traps);
}

export function installWindowMessages() {
  listenToWindow("message", (event) => {
    if (!event.isTrusted || event.data !== PROBE) return;
    event.stopImmediatePropagation();
    askingForSource.shift()?.([event.source]);
  });
  if (isFrame) tellSenders();
  else globalThis.postMessage = (...args) => sendToWindow((then) => then(globalThis), args);
}
