// What the host can ask of the game's world. It holds this object by a remote handle, under no name.

import { inputArrives } from "./arrivals.js";
import { elapsed, runFrameCallbacks, runTimers, runTimersOfNextTick } from "./clock.js";
import { takeDraws } from "./draws.js";
import { hasHadFrames } from "./frames.js";
import { installRuntime, sealDocument } from "./install.js";
import { loadingFonts, settle } from "./loads.js";
import { announceUnload, voyage } from "./navigation.js";
import { describe, note, takeNotes } from "./notes.js";
import { takeObservations } from "./observer.js";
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
import { lockScrolling, restoreScroll } from "./page-guards.js";
import { announceLoad } from "./parser.js";
import { runPhase } from "./phases.js";
import { canvasPicture, repackedPicture } from "./pictures.js";
import { clearStaleStorage, stored } from "./storage.js";
import { realNow } from "./tasks.js";
import { changedTexts } from "./texts.js";

// A call returns after this much real time with the ticks run so far, so that a slow game misses no deadline.
const SLICE_MS = 500;

let settings;
let lastState = null;
// On a page that the oracle may not be written for: why it has not been read there yet, or null.
let unread = null;

const read = (key) =>
  key in settings.scripts ? readJson(key, settings.scripts[key], settings.limits) : "null";

/** The state as JSON, or null if the host has it already. */
function changedState() {
  let state = null;
  try {
    state = read("oracle.state");
    unread = null;
  } catch (error) {
    if (unread === null) throw error;
    unread = error.message;
  }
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
  await runPhase("paint");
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
async function endStep(watch, order = null) {
  // Layout asks for the images and fonts that the next frame needs.
  document.documentElement?.getBoundingClientRect();
  if (loadingFonts().length) await settle();
  await runPhase("show");
  await runPhase("capture");
  if (watch && unread) note("error", `The last state stands on ${location.pathname}, where ${unread}`);
  const report = {
    notes: takeNotes(),
    crop: cropBox(),
    isScrolled: Boolean(globalThis.scrollX || globalThis.scrollY),
    storedMore: stored.outlasts,
    hasWarmCache: stored.hasWarmCache,
    hasHadFrames: hasHadFrames(),
    isUnread: unread !== null,
    wantsNextPage: voyage.next !== null,
    picture: order && { order, rows: await canvasPicture(order) },
  };
  try {
    if (watch && unread === null)
      report.channels = `[${["effect", "events", "errors"].map((name) => read(`oracle.${name}`))}]`;
  } catch (error) {
    report.fault = error.message;
  }
  return report;
}

export const runtime = {
  /** Gives what is wrong with the manifest, or null. */
  async load(given, html) {
    settings = given;
    if (settings.mayLackState) unread = "";
    const fault = findSyntaxError(settings.scripts);
    if (fault) return fault;
    if (settings.crop && !isSelector(settings.crop)) return "crop is not a CSS selector";
    await sealDocument(settings, html);
    return null;
  },

  /** In a frame, for the runtime of its parent. */
  async loadFrame(given, html) {
    await sealDocument(given, html);
    await announceLoad();
  },

  adoptFrame: installRuntime,

  /** Let the game hear that its page is going. Gives the last report, with the game's time. */
  async leave() {
    clearStaleStorage();
    announceUnload();
    await settle();
    return { ...(await endStep(false)), now: settings.epoch + elapsed() };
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
  async advance(count, { watch, inputs, ends, picture }) {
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
    while (report.states.length <= count && !voyage.next && !report.fault) {
      await tick();
      look();
      if (bytes > settings.limits.maxBytes || realNow() > until) break;
    }
    const reachedEnd = ends && report.states.length > count && !voyage.next;
    return {
      ...report,
      nextPage: voyage.next,
      end: reachedEnd && (await endStep(watch && !report.fault, picture)),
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
      if (ticks === count || voyage.next) return reason;
      await tick();
    }
  },

  /** Gives whether the game has asked for another page. */
  async run(key, source) {
    try {
      evaluate(source);
    } catch (error) {
      throw new Error(`${key} failed: ${describe(error)}`);
    }
    await catchUp();
    return voyage.next !== null;
  },

  /** Scroll the cropped element into view. Gives whether there is one. */
  showCrop() {
    document.querySelector(settings.crop)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const [, , width, height] = cropBox() ?? [];
    return width >= 1 && height >= 1;
  },

  /** For the audit: what has been drawn at random, and as text. */
  inspect: () => ({ draws: takeDraws(), texts: settings.masks ? changedTexts() : null }),

  readJson: (key, source) => readJson(key, source, settings.limits),
  canvasPicture,
  repackedPicture,
  evaluate,
  bindAccessor: (name, [get, set]) => bindHandle(name, get, set),
  bindInstance,
  bindModule,
  forgetHandles,
  functionsNaming,
  takeObservations,
};
