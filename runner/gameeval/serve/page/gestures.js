// Stepped play: each gesture becomes one action. A gesture is a function of the opening message, since a
// key may be pressed before the level has arrived.
import { Refused } from "./client.js";
import { allowsKey, isForGame, isModifier, keyName, takesKey } from "./keys.js";
import { buttonOf, pixelAt, wheelPixels } from "./screen.js";

// A shorter press is a tap, and takes the length of a step.
const HOLD_MS = 400;
const DRAG_PIXELS = 6;
const STRAIGHT_PIXELS = 3;
const MOST_TICKS = 3600;
const MOST_POINTS = 1000;
const WHEEL_REST_MS = 150;

function refuse(message) {
  throw new Refused({ code: "gesture", message: `${message} No step was used.` });
}

function ticksOf(milliseconds) {
  return milliseconds < HOLD_MS ? undefined : Math.min(Math.round(milliseconds * 0.06), MOST_TICKS);
}

/** Turns keys and the pointer into gestures for `stage.play`, until the signal aborts. */
export function listenForGestures(stage, signal) {
  const on = (target, type, listener) => target.addEventListener(type, listener, { signal, passive: false });
  const down = new Map();
  listenToKeys(stage, on, down);
  listenToPointer(stage, on, down);
}

function listenToKeys(stage, on, down) {
  on(window, "keydown", (event) => {
    if (!isForGame(event)) return;
    const isTaken = takesKey(stage.start, event);
    if (isTaken) event.preventDefault();
    const isBrowsers = stage.start && !isTaken && (event.ctrlKey || event.altKey || event.key === "Tab");
    if (isBrowsers) return;
    const id = event.code || event.key;
    if (!event.repeat) down.set(id, { name: keyName(event), text: event.key, at: event.timeStamp });
    const ticks = down.has(id) && !down.get(id).isUsed && ticksOf(event.timeStamp - down.get(id).at);
    if (ticks) stage.say(`Holding ${keyName(event)} for ${ticks} ticks. Let go to play it.`);
  });
  on(window, "keyup", (event) => {
    const id = event.code || event.key;
    const released = down.get(id);
    const chord = [...down.values()];
    down.delete(id);
    if (!released || released.isUsed) return;
    // Keys that overlap are one chord. One that stays down is part of the next too, and makes none itself.
    const began = Math.max(...chord.map((key) => key.at));
    for (const key of chord) key.isUsed = true;
    const [isKept, ticks] = [stage.mode === "hold", ticksOf(event.timeStamp - began)];
    stage.play((start) => (isKept ? keptKeys(stage, start, chord) : pressedKeys(start, chord, ticks)));
  });
  on(window, "blur", () => down.clear());
}

function pressedKeys(start, chord, ticks) {
  const typed = chord.filter(({ name }) => !name.startsWith("Shift"));
  const text = typed.map(({ text }) => (text === "Enter" ? "\n" : [...text].length === 1 && text));
  const isText = text.length && text.every(Boolean);
  // A sign says itself whether it needs Shift, on any layout. A capital under Caps Lock has to be typed.
  const keys = (isText && !/[a-z\s]/i.test(text.join("")) ? typed : chord).map(({ name }) => name);
  const isCapital = isText && typed.length === chord.length && /[A-Z]/.test(text.join(""));
  const [mayPress, mayType] = ["key", "type"].map((type) => start.actions.includes(type));
  if (!mayPress && !(mayType && isText)) refuse("This game takes no such key.");
  checkKeys(start, keys);
  if (!mayPress || (isCapital && mayType)) return { type: "type", text: text.join(""), ticks };
  return { type: "key", keys, ticks };
}

function keptKeys(stage, start, chord) {
  const keys = chord.map(({ name }) => name);
  checkKeys(start, keys);
  return { type: keys.every((key) => stage.held.has(key)) ? "key_up" : "key_down", keys };
}

function checkKeys(start, keys) {
  const unknown = keys.find((name) => !allowsKey(start, name));
  if (unknown) refuse(`This game does not take the key ${unknown}.`);
}

function listenToPointer(stage, on, down) {
  const { canvas } = stage;
  let press = null;
  let wheel = null;
  const heldKeys = () => {
    for (const key of down.values()) key.isUsed = true;
    return down.size ? [...down.values()].map(({ name }) => name) : undefined;
  };
  on(canvas, "contextmenu", (event) => event.preventDefault());
  on(canvas, "pointerdown", (event) => {
    if (press || !buttonOf(event)) return;
    canvas.setPointerCapture(event.pointerId);
    press = { id: event.pointerId, button: buttonOf(event), at: event.timeStamp };
    press.points = [pixelAt(canvas, event)];
  });
  on(canvas, "pointermove", (event) => {
    if (press?.id === event.pointerId) press.points.push(pixelAt(canvas, event));
  });
  on(canvas, "pointercancel", () => {
    press = null;
  });
  on(canvas, "pointerup", (event) => {
    if (press?.id !== event.pointerId) return;
    const gesture = { ...press, mode: stage.mode, keys: heldKeys() };
    gesture.points.push(pixelAt(canvas, event));
    gesture.ticks = ticksOf(event.timeStamp - press.at);
    press = null;
    stage.play((start) => pointed(stage, start, gesture));
  });
  on(canvas, "wheel", (event) => {
    if (!stage.start?.actions.includes("scroll")) return;
    event.preventDefault();
    const { dx, dy } = wheelPixels(event);
    wheel ??= { type: "scroll", ...pixelAt(canvas, event), dx: 0, dy: 0, keys: heldKeys() };
    Object.assign(wheel, { dx: wheel.dx + dx, dy: wheel.dy + dy });
    // A wheel has no release, so a turn is over when it rests, or when another gesture comes.
    stage.playAfter(WHEEL_REST_MS, () => {
      const action = wheel;
      wheel = null;
      return () => action;
    });
  });
}

function pointed(stage, start, { points, button, mode, keys, ticks }) {
  const [first, last] = [points[0], points.at(-1)];
  const isDrag = points.some((point) => distance(point, first) >= DRAG_PIXELS);
  let action = { type: "click", ...first, button, count: mode === "double" ? 2 : undefined };
  if (mode === "move") action = { type: "move", ...last };
  else if (mode === "hold" && stage.held.has(button)) action = { type: "mouse_up", ...last, button };
  else if (mode === "hold") action = { type: "mouse_down", ...first, button };
  else if (isDrag) {
    const path = bends(points).slice(1, -1);
    if (path.length > MOST_POINTS) refuse("That drag has too many bends.");
    action = { type: "drag", ...first, toX: last.x, toY: last.y, button, ticks };
    if (path.length) action.path = path.map(({ x, y }) => [x, y]);
  }
  if (!start.actions.includes(action.type)) refuse(`This game takes no ${action.type.replace("_", " ")}.`);
  if (keys) checkKeys(start, keys);
  if (keys?.some(isModifier) && !start.keys && !start.actions.includes("key")) {
    refuse("This game takes no keys.");
  }
  return { ...action, keys };
}

function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** The points at which a stroke turns, with its ends: Ramer, Douglas and Peucker's method. */
function bends(points) {
  const [first, last] = [points[0], points.at(-1)];
  const [dx, dy] = [last.x - first.x, last.y - first.y];
  const offLine = (point) => {
    const along = ((point.x - first.x) * dx + (point.y - first.y) * dy) / (dx * dx + dy * dy || 1);
    const share = Math.min(Math.max(along, 0), 1);
    return distance(point, { x: first.x + share * dx, y: first.y + share * dy });
  };
  const gaps = points.map(offLine);
  const widest = gaps.reduce((most, gap) => Math.max(most, gap));
  if (widest < STRAIGHT_PIXELS) return [first, last];
  const turn = gaps.indexOf(widest);
  return [...bends(points.slice(0, turn + 1)).slice(0, -1), ...bends(points.slice(turn))];
}
