// Live play: input goes to the server as it happens, and frames come back as they are drawn.
import { ask, liveSocket, pause, Refused } from "./client.js";
import { allowsKey, isForGame, keyName, takesKey } from "./keys.js";
import { buttonOf, pixelAt, wheelPixels } from "./screen.js";

const RECONNECT_MS = 500;

/** Plays an episode in real time. Resolves with its outcome. */
export async function playLive(view, opening, signal) {
  let { id, start, outcome } = await opening;
  let socket = null;
  const send = (action) => {
    if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(action));
  };
  const giveUp = () => ask("DELETE", `episodes/${id}`, undefined, view.offline);
  view.offerTools(start, { giveUp });
  view.setBusy(0);
  forwardInput(view, start, send, signal);
  while (!outcome) {
    socket = liveSocket(id);
    outcome = await showFrames(view, socket);
    if (outcome) break;
    // The game runs on meanwhile.
    view.offline();
    await pause(RECONNECT_MS);
    ({ outcome } = await ask("GET", `episodes/${id}`, undefined, view.offline));
  }
  return outcome;
}

/** Draws the newest frame whenever the last is done. Resolves with the outcome, or null if cut off. */
function showFrames(view, socket) {
  return new Promise((resolve, reject) => {
    let newest = null;
    let outcome = null;
    let drawing = Promise.resolve();
    const draw = async () => {
      const message = newest && JSON.parse(newest);
      newest = null;
      if (message?.error?.code === "env_error") reject(new Refused(message.error));
      if (!message?.step) return;
      await view.showStep(message.step);
      ({ outcome } = message);
    };
    socket.onopen = () => view.say("");
    socket.onmessage = ({ data }) => {
      newest = data;
      drawing = drawing.then(draw);
    };
    socket.onclose = () => drawing.then(() => resolve(outcome), reject);
  });
}

function forwardInput({ canvas, say }, start, send, signal) {
  const on = (target, type, listener) => target.addEventListener(type, listener, { signal, passive: false });
  const allows = (type) => start.actions.includes(type);
  const keys = new Map();
  const release = (code) => {
    if (keys.has(code)) send({ type: "key_up", keys: [keys.get(code)] });
    keys.delete(code);
  };
  on(window, "keydown", (event) => {
    if (!isForGame(event)) return;
    const name = keyName(event);
    if (takesKey(start, event)) {
      event.preventDefault();
      if (event.repeat) return;
      keys.set(event.code, name);
      send({ type: "key_down", keys: [name] });
    } else if (!allows("key_down") || !allowsKey(start, name))
      say(`This game does not take the key ${name}.`);
  });
  on(window, "keyup", (event) => release(event.code));
  on(window, "blur", () => [...keys.keys()].forEach(release));

  let pressed = null;
  // The newest move, or the wheel's turns so far. At most one is sent for each frame.
  let pending = null;
  const flush = () => {
    if (pending) send(pending);
    pending = null;
  };
  const sendSoon = (action) => {
    if (pending?.type !== action.type) flush();
    if (!pending) setTimeout(flush, 1000 / 60);
    pending = action;
  };
  const lift = (event) => {
    if (!pressed) return;
    flush();
    send({ type: "mouse_up", ...pixelAt(canvas, event), button: pressed });
    pressed = null;
  };
  on(canvas, "contextmenu", (event) => event.preventDefault());
  on(canvas, "pointerdown", (event) => {
    if (!allows("mouse_down")) return say("This game takes no click.");
    if (pressed || !buttonOf(event)) return;
    canvas.setPointerCapture(event.pointerId);
    pressed = buttonOf(event);
    flush();
    send({ type: "mouse_down", ...pixelAt(canvas, event), button: pressed });
  });
  on(canvas, "pointerup", lift);
  on(canvas, "pointercancel", lift);
  on(canvas, "pointermove", (event) => {
    if (allows("move") && (pressed || !start.touch)) sendSoon({ type: "move", ...pixelAt(canvas, event) });
  });
  on(canvas, "wheel", (event) => {
    if (!allows("scroll")) return;
    event.preventDefault();
    const [{ dx, dy }, before] = [
      wheelPixels(event),
      pending?.type === "scroll" ? pending : { dx: 0, dy: 0 },
    ];
    sendSoon({ type: "scroll", ...pixelAt(canvas, event), dx: before.dx + dx, dy: before.dy + dy });
  });
}
