// Prepares a page that is not sealed: the chance, date and house rules of an episode, on the browser's clock.

import { installRandom } from "../../browser/js/random.js";
import { serialize } from "../../browser/js/serialize.js";
import { observe } from "./observe.js";

const CONTROLS = Symbol.for("gameeval");
const TICK_MS = 1000 / 60;
const onNextFrame = requestAnimationFrame.bind(globalThis);
const realTime = performance.now.bind(performance);

function shiftDates(offset) {
  const realDate = Date.now;
  const shifted = () => realDate() + offset;
  Date.now = shifted;
  globalThis.Date = new Proxy(Date, {
    apply: () => new Date(shifted()).toString(),
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length ? args : [shifted()], newTarget),
  });
  Date.prototype.constructor = globalThis.Date;
}

function adoptStyle(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets.push(sheet);
}

/** What a sealed page refuses on purpose is no difference, so this one refuses it too. */
function keepOnScreen(dialogs) {
  const accepts = dialogs === "accept";
  Object.assign(globalThis, {
    alert() {},
    confirm: () => accepts,
    prompt: (_, preset = "") => (accepts ? `${preset}` : null),
    open: () => null,
  });
  navigation.addEventListener("navigate", (event) => {
    if (new URL(event.destination.url).origin !== globalThis.origin) event.preventDefault();
  });
  if (globalThis !== top) return;
  addEventListener("load", () => {
    const [root, body] = [document.documentElement, document.body].map(
      (element) => element && getComputedStyle(element).overflow,
    );
    adoptStyle(
      `${root === "visible" && body !== "visible" ? "body" : "html"} { overflow: hidden !important }`,
    );
  });
}

/** Wait for both the frames and the time of so many ticks. Gives false if the frames fell far behind. */
function passTicks(ticks) {
  const end = realTime() + (ticks - 0.5) * TICK_MS;
  return new Promise((resolve) => {
    const count = (left) =>
      left <= 0 && realTime() >= end ? resolve(true) : onNextFrame(() => count(left - 1));
    count(ticks);
    setTimeout(() => resolve(false), 500 + 4 * ticks * TICK_MS);
  });
}

/** An expression in brackets, so that an object is not taken for a block. Statements stay as they are. */
function forEval(source) {
  try {
    new Function(`(${source}\n)`);
    return `(${source}\n)`;
  } catch {
    return source;
  }
}

function pageControls({ seeds, epoch, css, crop, limits }) {
  installRandom(seeds, null);
  adoptStyle(`* { caret-animation: manual !important }\n${css ?? ""}`);
  return {
    random: Math.random,
    randomValues: Crypto.prototype.getRandomValues,
    dateOffset: epoch - Date.now(),
    looks: [],
    passTicks,
    forEval,
    asJson: (value) => serialize(value, limits),
    look() {
      for (const look of this.looks) look();
    },
    /** Where the crop is in the viewport. */
    corner(reveal) {
      const element = crop && document.querySelector(crop);
      if (reveal) element?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      const box = element?.getBoundingClientRect();
      return [box?.left ?? 0, box?.top ?? 0];
    },
  };
}

/** `settings.binding` names the function that reaches the host. A frame shares its page's chance and date. */
export function preparePlainPage(settings) {
  const send = globalThis[settings.binding];
  delete globalThis[settings.binding];
  if (globalThis === top) Object.defineProperty(top, CONTROLS, { value: pageControls(settings) });
  const controls = top[CONTROLS];
  Math.random = controls.random;
  Crypto.prototype.getRandomValues = controls.randomValues;
  shiftDates(controls.dateOffset);
  keepOnScreen(settings.dialogs);
  controls.looks.push(observe((kind, text) => send(`${kind} ${text}`)));
}
