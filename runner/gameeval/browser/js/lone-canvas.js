// Finds the canvas that is all there is to see in a part of the page. Anything in doubt counts against it.

import { shadowRootOf } from "./elements.js";
import { afterMethod } from "./patch.js";

const CONTAINERS = /^(html|body|div|main|section|article|center|span)$/;
const LAYOUTS = /^(inline-)?(block|flex|grid|flow-root|inline)$/;
const MAX_SIBLINGS = 200;
// The properties that could move, tint, cut or cover a canvas, with the values under which they do not.
const INERT = Object.entries({
  "-webkit-box-reflect": "none",
  "-webkit-mask-box-image-source": "none",
  "border-radius": "0px",
  "border-shape": "none",
  clip: "auto",
  "clip-path": "none",
  columns: "auto",
  contain: "none",
  content: "normal",
  "content-visibility": "visible",
  filter: "none",
  "mask-image": "none",
  "mix-blend-mode": "normal",
  "offset-path": "none",
  opacity: "1",
  "outline-style": "none",
  resize: "none",
  rotate: "none",
  scale: "none",
  "scroll-marker-group": "none",
  "scrollbar-gutter": "auto",
  transform: "none",
  translate: "none",
  zoom: "1",
});
const INERT_ON_CANVAS = Object.entries({
  "border-width": "0px",
  "object-position": "50% 50%",
  "object-view-box": "none",
  padding: "0px",
  visibility: "visible",
});

const { getBoundingClientRect } = Element.prototype;
const { getSelection } = Document.prototype;
// Those whose context is 2D, with the screen's colours.
const plainCanvases = new WeakSet();
const screenPart = globalThis.visualViewport;
const canvasElements = document.getElementsByTagName("canvas");

/** A property that this browser does not have can do nothing. */
const hasValues = (style, values) =>
  values.every(([name, inert]) => (style.getPropertyValue(name) || inert) === inert);

function holds({ left, top, width, height }, view) {
  const isAcross = left <= view.left && view.left + view.width <= left + width;
  return isAcross && top <= view.top && view.top + view.height <= top + height;
}

function isUnrendered(node) {
  if (node.nodeType === Node.ELEMENT_NODE) return getComputedStyle(node).display === "none";
  return node.nodeType !== Node.TEXT_NODE || !/[^ \t\n\r]/.test(node.data);
}

function isInert(style) {
  return LAYOUTS.test(style.display) && !style.zIndex.startsWith("-") && hasValues(style, INERT);
}

/** Whether the box by which an element cuts off its contents, if it does, leaves all of the view. */
function leavesView(element, style, view) {
  const { documentElement: root, body } = document;
  // Their overflow is the viewport's.
  const isPages = element === root || (element === body && getComputedStyle(root).overflow === "visible");
  if (isPages || style.overflow === "visible") return true;
  const { left, top } = getBoundingClientRect.call(element);
  const { clientLeft, clientTop, clientWidth: width, clientHeight: height } = element;
  const inside = { left: left + clientLeft, top: top + clientTop, width, height };
  return style.overflowClipMargin === "0px" && holds(inside, view);
}

/** Whether an ancestor of the canvas draws nothing above `child`, and leaves it as it is. */
function onlyHolds(parent, child, view) {
  if (!CONTAINERS.test(parent.localName) || shadowRootOf(parent) || parent.shadowRoot) return false;
  if (parent.childNodes.length > MAX_SIBLINGS) return false;
  for (const node of parent.childNodes) if (node !== child && !isUnrendered(node)) return false;
  const style = getComputedStyle(parent);
  const hasPseudo = (name) => getComputedStyle(parent, name).content !== "none";
  return isInert(style) && leavesView(parent, style, view) && !["::before", "::after"].some(hasPseudo);
}

/**
 * The 2D canvas that alone fills the box `view` of the viewport, pixel for pixel, or null. `x` and `y` are where
 * the box begins in it. Whether its pixels are opaque is left to the caller.
 */
export function findLoneCanvas(view) {
  const canvas = Array.prototype.find.call(canvasElements, (it) => it.checkVisibility());
  if (!plainCanvases.has(canvas) || canvas.isContentEditable || getSelection.call(document).type === "Range")
    return null;
  const box = getBoundingClientRect.call(canvas);
  const [x, y] = [view.left - box.left, view.top - box.top];
  const isToScale = box.width === canvas.width && box.height === canvas.height;
  if (!isToScale || !Number.isInteger(x) || !Number.isInteger(y) || !holds(box, view)) return null;
  // A scrollbar would be part of the picture.
  const { width, height } = screenPart;
  if (!holds({ left: 0, top: 0, width, height }, view)) return null;
  const style = getComputedStyle(canvas);
  if (!isInert(style) || !hasValues(style, INERT_ON_CANVAS)) return null;
  for (let child = canvas; child !== document.documentElement; child = child.parentElement) {
    if (!onlyHolds(child.parentElement, child, view)) return null;
  }
  return { canvas, x, y };
}

export function installLoneCanvas() {
  const { getContextAttributes } = CanvasRenderingContext2D.prototype;
  afterMethod(HTMLCanvasElement.prototype, "getContext", (canvas, [kind], context) => {
    if (kind !== "2d" || !context || plainCanvases.has(canvas)) return;
    const { colorSpace, colorType = "unorm8" } = getContextAttributes.call(context);
    if (colorSpace === "srgb" && colorType === "unorm8") plainCanvases.add(canvas);
  });
}
