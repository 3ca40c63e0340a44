// IntersectionObserver on the clock: targets are measured at each tick, after the frame callbacks.

import { elapsed, schedule } from "./clock.js";
import { layoutParent } from "./elements.js";
import { replaceMethod, standIn, wrapConstructor } from "./patch.js";
import { onRender } from "./phases.js";

// For each observer: its callback, the entries that it has yet to hear of, and each target's last threshold.
const intersectionWatches = new WeakMap();
const activeIntersectionWatches = new Set();
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

const asRect = ({ left, top, right, bottom }) => new DOMRectReadOnly(left, top, right - left, bottom - top);
const clipsContent = (style) => style.overflow !== "visible" || /paint|strict|content/.test(style.contain);

/** The edges at which a box cuts off what is in it. */
function clipEdges(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const {
    clientLeft,
    clientTop,
    clientWidth,
    clientHeight,
    offsetWidth = width,
    offsetHeight = height,
  } = element;
  const [scaleX, scaleY] = [width / offsetWidth || 1, height / offsetHeight || 1];
  const [x, y] = [left + clientLeft * scaleX, top + clientTop * scaleY];
  return { left: x, top: y, right: x + clientWidth * scaleX, bottom: y + clientHeight * scaleY };
}

function rootEdges({ root, rootMargin }) {
  const { width, height } = globalThis.visualViewport;
  let box = { left: 0, top: 0, right: width, bottom: height };
  if (root instanceof Element)
    box = clipsContent(getComputedStyle(root)) ? clipEdges(root) : root.getBoundingClientRect();
  const [top, right, bottom, left] = rootMargin.split(" ").map((margin, index) => {
    const whole = index % 2 ? box.right - box.left : box.bottom - box.top;
    return Number.parseFloat(margin) * (margin.endsWith("%") ? whole / 100 : 1);
  });
  return { left: box.left - left, top: box.top - top, right: box.right + right, bottom: box.bottom + bottom };
}

/** The boxes that contain `target`, each with its style. A positioned box passes over some ancestors. */
function* containingBoxes(target) {
  let { position } = getComputedStyle(target);
  for (let box = layoutParent(target); box; box = layoutParent(box)) {
    const style = getComputedStyle(box);
    const holdsFixed =
      style.transform !== "none" ||
      style.filter !== "none" ||
      /paint|layout|strict|content/.test(style.contain);
    const holdsAbsolute = holdsFixed || style.position !== "static";
    if ((position === "fixed" && !holdsFixed) || (position === "absolute" && !holdsAbsolute)) continue;
    position = style.position;
    yield [box, style];
  }
}

function cutTo(edges, clip, across = true, down = true) {
  if (across)
    Object.assign(edges, { left: Math.max(edges.left, clip.left), right: Math.min(edges.right, clip.right) });
  if (down)
    Object.assign(edges, { top: Math.max(edges.top, clip.top), bottom: Math.min(edges.bottom, clip.bottom) });
}

/** The edges of a target, of its root and of what shows of it. Null if it is not drawn inside the root. */
function measureIntersection(observer, target) {
  if (target.getClientRects().length === 0) return null;
  const { left, top, right, bottom } = target.getBoundingClientRect();
  const shown = { left, top, right, bottom };
  let isInRoot = !(observer.root instanceof Element);
  for (const [box, style] of containingBoxes(target)) {
    isInRoot ||= box === observer.root;
    if (box === observer.root) break;
    // The overflow of these two is the viewport's.
    if (box === document.documentElement || box === document.body || !clipsContent(style)) continue;
    const isContained = style.overflow === "visible";
    cutTo(
      shown,
      clipEdges(box),
      isContained || style.overflowX !== "visible",
      isContained || style.overflowY !== "visible",
    );
  }
  if (!isInRoot) return null;
  const root = rootEdges(observer);
  cutTo(shown, root);
  return { whole: { left, top, right, bottom }, root, shown };
}

function checkIntersection(watch, target) {
  const { whole = NOWHERE, root = NOWHERE, shown } = measureIntersection(watch.observer, target) ?? {};
  const touches = !!shown && shown.left <= shown.right && shown.top <= shown.bottom;
  const [boundingClientRect, intersectionRect] = [whole, touches ? shown : NOWHERE].map(asRect);
  const area = ({ width, height }) => width * height;
  const share = area(boundingClientRect)
    ? area(intersectionRect) / area(boundingClientRect)
    : Number(touches);
  const intersectionRatio = Math.fround(share);
  const isPassed = (threshold) => touches && Math.fround(threshold) <= intersectionRatio;
  const passed = watch.observer.thresholds.filter(isPassed).length;
  if (watch.targets.get(target) === passed) return;
  watch.targets.set(target, passed);
  const measures = { boundingClientRect, intersectionRect, intersectionRatio, rootBounds: asRect(root) };
  const fields = { ...measures, target, time: elapsed(), isIntersecting: passed > 0, isVisible: false };
  if (watch.entries.push(standIn(IntersectionObserverEntry, fields)) > 1) return;
  schedule(() => {
    const entries = watch.entries.splice(0);
    if (entries.length) watch.callback.call(watch.observer, entries, watch.observer);
  });
}

export function installIntersectionObserver() {
  const owner = IntersectionObserver.prototype;
  onRender(() => {
    for (const watch of activeIntersectionWatches) {
      if (watch.targets.size === 0) activeIntersectionWatches.delete(watch);
      for (const target of watch.targets.keys()) checkIntersection(watch, target);
    }
  });
  wrapConstructor("IntersectionObserver", (construct, args) => {
    const observer = construct(args);
    intersectionWatches.set(observer, { observer, callback: args[0], targets: new Map(), entries: [] });
    return observer;
  });
  const methods = {
    observe(watch, target) {
      if (target?.nodeType !== Node.ELEMENT_NODE) throw new TypeError("observe needs an element");
      if (!watch.targets.has(target)) watch.targets.set(target, null);
      activeIntersectionWatches.add(watch);
    },
    unobserve: (watch, target) => void watch.targets.delete(target),
    disconnect(watch) {
      watch.targets.clear();
      watch.entries = [];
    },
    takeRecords: (watch) => watch.entries.splice(0),
  };
  for (const [name, act] of Object.entries(methods)) {
    replaceMethod(owner, name, (observer, [target]) => act(intersectionWatches.get(observer), target));
  }
}
