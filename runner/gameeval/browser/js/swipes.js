// What a moving finger does unless the game objects: it scrolls a box, or moves a slider. It never flings.

// The host has the same distance for a tap.
const SWIPE_PIXELS = 15;

// The first finger's pointerdown and path, and once it has gone far enough, what it moves and where it was last.
let swipe = null;

const isSlider = (node) => node instanceof HTMLInputElement && node.type === "range" && !node.disabled;
const tellOfSlider = (slider, type) => dispatchEvent.call(slider, new Event(type, { bubbles: true }));

/** The nearest box that scrolls along the axis "x" or "y", unless `touch-action` forbids it. */
function boxToScroll(path, axis) {
  const allowing = new RegExp(`auto|manipulation|pan-(${axis === "x" ? "x|left|right" : "y|up|down"})`);
  for (const box of path.filter((node) => node instanceof Element && node !== document.documentElement)) {
    const style = getComputedStyle(box);
    if (!allowing.test(style.touchAction)) return null;
    const overflows = axis === "x" ? box.scrollWidth > box.clientWidth : box.scrollHeight > box.clientHeight;
    if (overflows && /auto|scroll/.test(style.getPropertyValue(`overflow-${axis}`))) return box;
  }
  return null;
}

function slide(slider, x) {
  const { left, width } = slider.getBoundingClientRect();
  const [least, most, before] = [Number(slider.min || 0), Number(slider.max || 100), slider.value];
  slider.valueAsNumber = least + ((most - least) * (x - left)) / width;
  if (slider.value !== before) tellOfSlider(slider, "input");
}

export function beginSwipe(press) {
  swipe = press.isPrimary ? { press, path: press.composedPath(), last: null } : null;
}

/** Whether this pointer event is of a finger that scrolls. The game has had its pointercancel. */
export function isScrolling(event) {
  return (
    Boolean(swipe?.box) && event.pointerId === swipe.press.pointerId && /move|update|up/.test(event.type)
  );
}

export function moveSwipe(touch) {
  if (!swipe) return;
  const { press, path, last } = swipe;
  const [dx, dy] = [touch.clientX - (last ?? press).clientX, touch.clientY - (last ?? press).clientY];
  if (!last) {
    if (Math.hypot(dx, dy) <= SWIPE_PIXELS) return;
    const axis = Math.abs(dx) > Math.abs(dy) ? "x" : "y";
    if (axis === "x" && isSlider(path[0])) Object.assign(swipe, { slider: path[0], before: path[0].value });
    else swipe.box = boxToScroll(path, axis);
    if (swipe.box) dispatchEvent.call(path[0], new PointerEvent("pointercancel", press));
  }
  swipe.last = touch;
  swipe.box?.scrollBy(-dx, -dy);
  if (swipe.slider) slide(swipe.slider, touch.clientX);
}

export function endSwipe() {
  if (swipe?.slider && swipe.slider.value !== swipe.before) tellOfSlider(swipe.slider, "change");
  swipe = null;
}
