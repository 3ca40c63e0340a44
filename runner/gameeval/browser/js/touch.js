// A touch screen with no gesture on real time. The browser's own gestures are stopped at each touchstart. The
// host sends a tap's mouse events in their place, and swipes.js does what a moving finger would.

import { listenLast } from "./last-listener.js";
import { queueLoad } from "./loads.js";
import { afterMethod, listenToWindow, replaceGetter, wrapMethod } from "./patch.js";
import { shared } from "./realm.js";
import { beginSwipe, endSwipe, isScrolling, moveSwipe } from "./swipes.js";

const TAP_POINTER_EVENTS = ["over", "enter", "rawupdate", "move", "down", "up", "out", "leave"];
const TAP_MOUSE_EVENTS = ["over", "enter", "move", "down", "up", "out", "leave"];
const { preventDefault: cancelTouch } = Event.prototype;

// The latest touch: its pointerdown and touchend, and whether the game has cancelled its touchstart.
const gesture = shared("gesture", () => ({ press: null, end: null, isCancelled: false }));
// Ends the listeners that wait for the game to be done with a touchstart.
let awaitingGame = new AbortController();

/** Cancel a touchstart once the game has had its say. Gives false in a passive listener, which cannot. */
function stopGestures(event) {
  gesture.isCancelled ||= event.defaultPrevented;
  cancelTouch.call(event);
  if (event.defaultPrevented) awaitingGame.abort();
  return event.defaultPrevented;
}

/** Get behind the game's listeners for the touchstart that follows a pointerdown, wherever it is stopped. */
function onTouchPress(press) {
  Object.assign(gesture, { press, end: null, isCancelled: false });
  beginSwipe(press);
  awaitingGame.abort();
  awaitingGame = new AbortController();
  listenLast(press.composedPath(), "touchstart", stopGestures, awaitingGame.signal);
  // If the game removes the element, its touches no longer pass the window.
  addEventListener.call(press.composedPath()[0], "touchend", onTouchEnd, { once: true });
}

function onTouchMove(event) {
  const move = () => gesture.isCancelled || event.defaultPrevented || moveSwipe(event.touches[0]);
  if (event.isTrusted && event.touches.length === 1) queueLoad("A swipe", () => {}, move);
}

function onTouchEnd(event) {
  if (!event.isTrusted) return;
  gesture.end = event;
  queueLoad("A swipe", () => {}, endSwipe);
}

function onAnyPointer(event) {
  if (!event.isTrusted) return;
  if (readPointerType.call(event) === "mouse" || isScrolling(event)) event.stopImmediatePropagation();
  else if (event.type === "pointerdown") onTouchPress(event);
}

function onTapMouse(event) {
  if (!event.isTrusted) return;
  const isCancelled = gesture.isCancelled || gesture.end?.defaultPrevented;
  if (isCancelled) event.preventDefault();
  const isPressCancelled = gesture.press?.defaultPrevented && /^mouse(move|down|up)$/.test(event.type);
  if (isCancelled || isPressCancelled) event.stopImmediatePropagation();
}

const readPointerType = Object.getOwnPropertyDescriptor(PointerEvent.prototype, "pointerType").get;

export function installTouch() {
  for (const part of TAP_POINTER_EVENTS) listenToWindow(`pointer${part}`, onAnyPointer);
  for (const type of [...TAP_MOUSE_EVENTS.map((part) => `mouse${part}`), "click", "dblclick"]) {
    listenToWindow(type, onTapMouse);
  }
  // With a listener that is not passive, the browser waits for the page before it acknowledges a touch.
  const blocking = { capture: true, passive: false };
  listenToWindow("touchstart", () => {}, blocking);
  listenToWindow("touchmove", onTouchMove, blocking);
  listenToWindow("touchend", onTouchEnd, blocking);

  const isRealStart = (event) => event.isTrusted && event.type === "touchstart";
  wrapMethod(
    Event.prototype,
    "stopImmediatePropagation",
    (native) =>
      function () {
        if (!isRealStart(this) || awaitingGame.signal.aborted || stopGestures(this)) native.call(this);
        else this.stopPropagation();
      },
  );
  afterMethod(Event.prototype, "preventDefault", (event) => {
    if (isRealStart(event)) gesture.isCancelled ||= event.defaultPrevented;
  });
  replaceGetter(PointerEvent.prototype, "pointerType", (event, native) =>
    event.isTrusted && native() === "mouse" ? "touch" : native(),
  );
  replaceGetter(InputDeviceCapabilities.prototype, "firesTouchEvents", () => true);
}
