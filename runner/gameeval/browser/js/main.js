// What the host can ask of the game's world. It holds this object by a remote handle, under no name.

import { inputArrives } from "./arrivals.js";
import { elapsed, installClock, runFrameCallbacks, runTimers, runTimersOfNextTick } from "./clock.js";
import { takeDraws } from "./draws.js";
import { installElementWatch } from "./elements.js";
import { installHandlers } from "./handlers.js";
import { installInput } from "./input.js";
import { nextTask, settle } from "./loads.js";
import { describe, installErrorLog, takeNotes } from "./notes.js";
import { installObserver, takeObservations } from "./observer.js";
import {
  bindHandle,
  bindInstance,
  bindModule,
  evaluate,
  findSyntaxError,
  forgetHandles,
  functionsNaming,
  readJson,
} from "./oracle.js";
import { installPageGuards, lockScrolling, pageStatus, restoreScroll } from "./page-guards.js";
import { announceLoad, loadDocument } from "./parser.js";
import { runPhase } from "./phases.js";
import { installRandom } from "./random.js";
import { giveWorkersTime, installRequests } from "./requests.js";
import { installScripts } from "./scripts.js";
import { installShims } from "./shims.js";
import { stored } from "./storage.js";
import { changedTexts, installTexts } from "./texts.js";
import { endWebglFrame, endWebglStep, installWebgl } from "./webgl.js";

// A call returns after this much real time with the ticks run so far, so that a slow game misses no deadline.
const SLICE_MS = 500;
const realNow = performance.now.bind(performance);

let settings;
let lastState = null;

const read = (key) =>
  key in settings.scripts ? readJson(key, settings.scripts[key], settings.limits) : "null";

/** The state as JSON, or null if the host has it already. */
function changedState() {
  const state = read("oracle.state");
  if (state === lastState) return null;
  lastState = state;
  return state;
}

/** Finish what input has started, in no game time. */
async function catchUp() {
  await settle();
  restoreScroll();
  await runTimers();
}

async function tick() {
  await runTimersOfNextTick();
  await runPhase("animate");
  await frame();
}

async function frame() {
  await runFrameCallbacks();
  // With nothing left due, it makes no difference how the host splits a step into calls.
  await runTimers();
  await runPhase("render");
  await runTimers();
  endWebglFrame(settings.drawEveryTick);
}

function isSelector(text) {
  try {
    document.querySelector(text);
    return true;
  } catch {
    return false;
  }
}

function cropBox() {
  const box = settings.crop && document.querySelector(settings.crop)?.getBoundingClientRect();
  return box ? [box.left, box.top, box.width, box.height, globalThis.scrollX, globalThis.scrollY] : null;
}

/** All that the host reads once a step. */
async function endStep(watch) {
  // Layout asks for the images and fonts that the next frame needs.
  document.documentElement?.getBoundingClientRect();
  if (document.fonts.status === "loading") await settle();
  await runPhase("show");
  endWebglStep();
  const report = { notes: takeNotes(), crop: cropBox(), storedMore: stored.outlasts };
  try {
    if (watch) report.channels = `[${["effect", "events", "errors"].map((name) => read(`oracle.${name}`))}]`;
  } catch (error) {
    report.fault = error.message;
  }
  return report;
}

export const runtime = {
  /** Gives what is wrong with the manifest, or null. */
  async load(given, html) {
    settings = given;
    const fault = findSyntaxError(settings.scripts);
    if (fault) return fault;
    if (settings.crop && !isSelector(settings.crop)) return "crop is not a CSS selector";
    if (document.readyState !== "complete") {
      await new Promise((done) => addEventListener("load", done, { once: true }));
      // A document that is opened during its load event never gets another.
      await nextTask();
    }
    document.open();
    installErrorLog();
    installRandom(settings.seeds, settings.draws);
    installClock(settings.epoch);
    installElementWatch();
    installInput(settings);
    installPageGuards(settings);
    installRequests();
    installScripts();
    installHandlers();
    installShims(settings);
    installWebgl();
    if (settings.masks) installTexts(settings.masks);
    if (settings.observer) installObserver(settings.observer);
    await loadDocument(html);
    return null;
  },

  async announceLoad() {
    await announceLoad();
    lockScrolling();
    await runTimers();
  },

  /** A browser runs the frame callbacks before it first draws a page. No game time passes. */
  async firstFrame() {
    await catchUp();
    await frame();
    return endStep(false);
  },

  /**
   * Once `inputs` events have come, run up to `count` ticks, and then end the step if it `ends` here.
   * Gives an entry for the state before the ticks and after each, or null if the input has not come.
   */
  async advance(count, { watch, inputs, ends }) {
    if (!(await inputArrives(inputs))) return null;
    const report = { states: [] };
    const until = realNow() + SLICE_MS;
    let bytes = 0;
    const look = () => {
      try {
        report.states.push(watch ? changedState() : null);
        bytes += report.states.at(-1)?.length ?? 0;
      } catch (error) {
        report.states.push(null);
        report.fault = error.message;
      }
    };
    // The event that was counted last is still on its way to the game's listeners.
    await catchUp();
    look();
    while (report.states.length <= count && !pageStatus.reloadAt && !report.fault) {
      await tick();
      look();
      if (bytes > settings.limits.maxBytes || realNow() > until) break;
    }
    const reachedEnd = ends && report.states.length > count && !pageStatus.reloadAt;
    return {
      ...report,
      reloadAt: pageStatus.reloadAt,
      end: reachedEnd && (await endStep(watch && !report.fault)),
    };
  },

  /** Run ticks until `ready` holds, up to `count`. Gives why it does not hold, or null. */
  async untilReady(count) {
    for (let ticks = 0; ; ticks++) {
      let reason = "it is false";
      try {
        if (evaluate(settings.scripts.ready)) return null;
      } catch (error) {
        reason = describe(error);
      }
      if (ticks === count) return reason;
      await giveWorkersTime();
      await tick();
    }
  },

  async run(key, source) {
    try {
      evaluate(source);
    } catch (error) {
      throw new Error(`${key} failed: ${describe(error)}`);
    }
    await catchUp();
  },

  /** Scroll the cropped element into view. Gives whether there is one. */
  showCrop() {
    document.querySelector(settings.crop)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const [, , width, height] = cropBox() ?? [];
    return width >= 1 && height >= 1;
  },

  /** For the audit: what has been drawn at random, and as text. */
  inspect: () => ({ draws: takeDraws(), texts: settings.masks ? changedTexts() : null }),

  endStep,
  now: () => settings.epoch + elapsed(),
  readJson: (key, source) => readJson(key, source, settings.limits),
  evaluate,
  bindAccessor: (name, [get, set]) => bindHandle(name, get, set),
  bindInstance,
  bindModule,
  forgetHandles,
  functionsNaming,
  takeObservations,
};
