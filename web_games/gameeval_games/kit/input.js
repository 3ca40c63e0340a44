// Input is queued until the next update has seen it, so a tap between two frames is never lost.
const queues = [];

function tickQueue() {
  const queue = [];
  queues.push(queue);
  return queue;
}

/** Forget the presses that this update has seen. The loop calls it. */
export function endInputTick() {
  for (const queue of queues) queue.length = 0;
}

const keyName = ({ key }) => (key.length === 1 ? key.toLowerCase() : key);
const scrollsThePage = (name) => name === " " || name.startsWith("Arrow");

/** Keys by their `event.key`, with letters in lower case: "ArrowUp", "w", " ", "Enter". */
export function watchKeys() {
  const down = new Set();
  const presses = tickQueue();
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const name = keyName(event);
    if (scrollsThePage(name)) event.preventDefault();
    if (event.repeat) return;
    down.add(name);
    presses.push(name);
  });
  addEventListener("keyup", (event) => down.delete(keyName(event)));
  addEventListener("blur", () => down.clear());

  return {
    /** The keys that went down since the last update, in order. */
    presses,
    /** Whether any of these went down since the last update. */
    pressed: (...names) => names.some((name) => presses.includes(name)),
    /** Whether any of these is down, or was tapped since the last update. */
    held: (...names) => names.some((name) => down.has(name) || presses.includes(name)),
  };
}

const BUTTONS = ["left", "middle", "right"];

/**
 * The mouse over `element`, in pixels from its top left corner.
 *
 * `x`, `y` are where it is, and `drag` is `{x, y, button}` of the press while a button is down, else null.
 * Since the last update: `presses` are `{x, y, button}`, and `releases` are `{x, y, button, from: {x, y}}`.
 * `button` is "left", "middle" or "right".
 */
export function watchPointer(element) {
  const pointer = { x: -1, y: -1, drag: null, presses: tickQueue(), releases: tickQueue() };

  function follow(event) {
    const box = element.getBoundingClientRect();
    pointer.x = event.clientX - box.left;
    pointer.y = event.clientY - box.top;
    return { x: pointer.x, y: pointer.y, button: BUTTONS[event.button] };
  }

  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener("pointerdown", (event) => {
    pointer.drag = follow(event);
    pointer.presses.push(pointer.drag);
  });
  addEventListener("pointermove", follow);
  addEventListener("pointerup", (event) => {
    const at = follow(event);
    if (pointer.drag) pointer.releases.push({ ...at, from: { x: pointer.drag.x, y: pointer.drag.y } });
    pointer.drag = null;
  });
  return pointer;
}
