// ResizeObserver on the clock: boxes are measured at each tick, after the frame callbacks.

import { layoutParent } from "./elements.js";
import { settle } from "./loads.js";
import { guarded, replaceMethod, standIn, wrapConstructor } from "./patch.js";
import { onRender } from "./phases.js";

const REPLACED = /^(img|canvas|video|audio|iframe|embed|object|svg|input|button|select|textarea)$/;
// For each observer: its callback, its place among the others, and the box and last size of each target.
const resizeWatches = new WeakMap();
const activeResizeWatches = new Set();
let resizeWatchCount = 0;

// Layout is in 64ths of a pixel, which a computed style gives to six digits.
const toLayoutUnit = (pixels) => Math.round(pixels * 64) / 64;

/** The content box's place in the padding box, and the sizes of the content box and the border box. */
function measureBoxes(element) {
  const empty = { left: 0, top: 0, content: [0, 0], border: [0, 0], isVertical: false };
  if (element.getClientRects().length === 0) return empty;
  if (element.ownerSVGElement && element instanceof SVGGraphicsElement) {
    const { width, height } = element.getBBox();
    return { ...empty, content: [width, height], border: [width, height] };
  }
  const style = getComputedStyle(element);
  if (style.display === "inline" && !REPLACED.test(element.localName)) return empty;
  const pixels = (name) => Number.parseFloat(style[name]) || 0;
  const along = (size, start, end, overflow, outer, inner) => {
    const border = pixels(`border${start}Width`) + pixels(`border${end}Width`);
    const hasBar = /auto|scroll/.test(overflow) && element !== document.scrollingElement;
    const bar = hasBar ? Math.max(0, Math.round(outer - inner - border) || 0) : 0;
    const around = border + bar + pixels(`padding${start}`) + pixels(`padding${end}`);
    const content = style.boxSizing === "border-box" ? pixels(size) - around : pixels(size);
    return [toLayoutUnit(Math.max(0, content)), toLayoutUnit(content + around)];
  };
  const across = along("width", "Left", "Right", style.overflowY, element.offsetWidth, element.clientWidth);
  const down = along("height", "Top", "Bottom", style.overflowX, element.offsetHeight, element.clientHeight);
  return {
    left: pixels("paddingLeft"),
    top: pixels("paddingTop"),
    content: [across[0], down[0]],
    border: [across[1], down[1]],
    isVertical: !style.writingMode.startsWith("horizontal"),
  };
}

function boxSize({ content, border }, box) {
  if (box === "device-pixel-content-box") return content.map(Math.round);
  return box === "border-box" ? border : content;
}

function resizeEntry(target, boxes) {
  const sizes = (box) => {
    const [width, height] = boxSize(boxes, box);
    const [inlineSize, blockSize] = boxes.isVertical ? [height, width] : [width, height];
    return Object.freeze([standIn(ResizeObserverSize, { inlineSize, blockSize })]);
  };
  return standIn(ResizeObserverEntry, {
    target,
    contentRect: new DOMRectReadOnly(boxes.left, boxes.top, ...boxes.content),
    contentBoxSize: sizes("content-box"),
    borderBoxSize: sizes("border-box"),
    devicePixelContentBoxSize: sizes("device-pixel-content-box"),
  });
}

function treeDepth(element) {
  let depth = 0;
  for (let node = element; node; node = layoutParent(node)) depth++;
  return depth;
}

function resizedTargets({ targets }) {
  const hasChanged = ([target, { box, told }]) => `${boxSize(measureBoxes(target), box)}` !== told;
  return [...targets].filter(hasChanged).map(([target]) => target);
}

function tellResized(watch, targets) {
  const entries = [];
  for (const target of targets.filter((it) => watch.targets.has(it))) {
    const boxes = measureBoxes(target);
    const observed = watch.targets.get(target);
    observed.told = `${boxSize(boxes, observed.box)}`;
    entries.push(resizeEntry(target, boxes));
  }
  if (entries.length) guarded(() => watch.callback.call(watch.observer, entries, watch.observer));
}

/** As in a browser, what a callback resizes is told in the same frame only if it lies deeper in the tree. */
async function runResizeObservers() {
  for (let floor = 0; ; ) {
    const watches = [...activeResizeWatches].sort((a, b) => a.order - b.order);
    const changed = watches.map(resizedTargets);
    const due = changed.map((targets) => targets.filter((target) => treeDepth(target) > floor));
    if (due.flat().length === 0) {
      const message = "ResizeObserver loop completed with undelivered notifications.";
      if (changed.flat().length) dispatchEvent(new ErrorEvent("error", { message, filename: location.href }));
      return;
    }
    floor = due
      .flat()
      .reduce((least, target) => Math.min(least, treeDepth(target)), Number.POSITIVE_INFINITY);
    for (const [index, watch] of watches.entries()) {
      tellResized(watch, due[index]);
      if (due[index].length) await settle();
    }
  }
}

export function installResizeObserver() {
  const owner = ResizeObserver.prototype;
  onRender(() => activeResizeWatches.size > 0 && runResizeObservers());
  wrapConstructor("ResizeObserver", (construct, args) => {
    const observer = construct(args);
    resizeWatches.set(observer, {
      observer,
      callback: args[0],
      order: ++resizeWatchCount,
      targets: new Map(),
    });
    return observer;
  });
  replaceMethod(owner, "observe", (observer, [target, options]) => {
    if (target?.nodeType !== Node.ELEMENT_NODE) throw new TypeError("observe needs an element");
    const watch = resizeWatches.get(observer);
    const box = options?.box ?? "content-box";
    if (watch.targets.get(target)?.box === box) return;
    watch.targets.delete(target);
    watch.targets.set(target, { box, told: null });
    activeResizeWatches.add(watch);
  });
  for (const method of ["unobserve", "disconnect"]) {
    replaceMethod(owner, method, (observer, [target]) => {
      const watch = resizeWatches.get(observer);
      if (method === "disconnect") watch.targets.clear();
      else watch.targets.delete(target);
      if (watch.targets.size === 0) activeResizeWatches.delete(watch);
    });
  }
}
