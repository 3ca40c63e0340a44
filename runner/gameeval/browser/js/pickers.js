// The browser shows a drop-down list or a calendar in a window of its own, which no screenshot has.
// Lists are drawn in the page instead. Dates and colours keep their fields, but get no pop-up.

import { listenToWindow } from "./patch.js";

const ROW_HEIGHT = 18;
const POP_UP_TYPES = /^(color|date|datetime-local|file|month|time|week)$/;
const POINTER_EVENTS = ["pointerdown", "pointerup", "mousedown", "mouseup", "click"];
const ROW_STYLE = `height: ${ROW_HEIGHT}px; line-height: ${ROW_HEIGHT}px; padding: 0 4px; white-space: nowrap`;

// The open list: its select, its box, its rows, and the index of the one that is lit.
let list = null;
// The rest of a click that has closed a list is not for the game.
let swallowsClick = false;

const isDropDown = (node) => node instanceof HTMLSelectElement && !node.multiple && node.size <= 1;
const hasPopUp = (node) => node instanceof HTMLInputElement && POP_UP_TYPES.test(node.type);
const canChoose = (option) => option && !option.hidden && !option.matches(":disabled");

function light(index) {
  list.lit = index;
  for (const [at, row] of list.rows.entries()) {
    row.style.background = at === index ? "#1967d2" : "";
    row.style.color = at === index ? "#fff" : canChoose(list.select.options[at]) ? "#000" : "#888";
  }
  list.rows[index]?.scrollIntoView({ block: "nearest" });
}

function openList(select) {
  if (list || select.matches(":disabled")) return;
  const box = document.createElement("game-list");
  const rows = [...select.options].map(({ label, hidden }) => {
    const row = Object.assign(document.createElement("div"), { textContent: label, hidden });
    row.style.cssText = ROW_STYLE;
    return row;
  });
  box.attachShadow({ mode: "closed" }).append(...rows);
  const { left, top, bottom, width } = select.getBoundingClientRect();
  const below = globalThis.innerHeight - bottom;
  const opensDown = below >= Math.min(top, rows.length * ROW_HEIGHT + 2);
  box.style.cssText = `all: initial; position: fixed; left: ${left}px; min-width: ${width}px; overflow: auto;
    box-sizing: border-box; border: 1px solid #767676; background: #fff; font: ${getComputedStyle(select).font};
    ${opensDown ? `top: ${bottom}px; max-height: ${below}px` : `bottom: calc(100% - ${top}px); max-height: ${top}px`}`;
  box.popover = "manual";
  (select.closest("dialog") ?? document.documentElement).append(box);
  box.showPopover();
  list = { select, box, rows };
  light(select.selectedIndex);
}

function closeList(chosen) {
  const { select, box } = list;
  list = null;
  box.remove();
  if (!canChoose(select.options[chosen]) || chosen === select.selectedIndex) return;
  select.selectedIndex = chosen;
  for (const type of ["input", "change"]) dispatchEvent.call(select, new Event(type, { bubbles: true }));
}

function onPointer(event) {
  const [target] = event.composedPath();
  if (event.type === "pointerdown") swallowsClick = list !== null;
  if (swallowsClick) {
    event.stopImmediatePropagation();
    if (event.type !== "pointerdown") event.preventDefault();
    if (event.type === "click") swallowsClick = false;
    if (event.type !== "mouseup" || !list) return;
    const isUnder = (row) => event.clientY < row.getBoundingClientRect().bottom;
    closeList(target === list.box ? list.rows.findIndex(isUnder) : -1);
  } else if (event.type === "mousedown" && event.button === 0 && isDropDown(target)) {
    event.preventDefault();
    target.focus();
    openList(target);
  } else if (event.type === "click" && hasPopUp(target)) event.preventDefault();
}

function onKey(event) {
  const { key } = event;
  if (!list) {
    const [target] = event.composedPath();
    const opens = key === " " || key === "F4" || (event.altKey && /^Arrow(Up|Down)$/.test(key));
    if (isDropDown(target) && (opens || key === "Enter")) openList(target);
    if (list || (opens && hasPopUp(target))) event.preventDefault();
    return;
  }
  event.stopImmediatePropagation();
  event.preventDefault();
  const options = [...list.select.options].filter(canChoose);
  const [before, after] = [
    options.filter((it) => it.index < list.lit),
    options.filter((it) => it.index > list.lit),
  ];
  const moves = { ArrowUp: before.at(-1), ArrowDown: after[0], Home: options[0], End: options.at(-1) };
  const typed = [...after, ...before].find(({ label }) => label[0]?.toLowerCase() === key.toLowerCase());
  if (key === "Escape") closeList(-1);
  else if (key === "Enter" || key === "Tab") closeList(list.lit);
  else light((moves[key] ?? typed)?.index ?? list.lit);
}

export function installPickers() {
  const real = (handle) => (event) => event.isTrusted && handle(event);
  for (const type of POINTER_EVENTS) listenToWindow(type, real(onPointer));
  listenToWindow("keydown", real(onKey));
  HTMLInputElement.prototype.showPicker = () => {};
  HTMLSelectElement.prototype.showPicker = function () {
    openList(this);
  };
}
