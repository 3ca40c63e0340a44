import { endInputTick } from "./input.js";

export const TICKS_PER_SECOND = 60;
const MAX_CATCH_UP = 5;

/** Draw once now, then call `update` 60 times a second at any refresh rate, and `draw` after it. */
export function run({ update, draw = () => {} }) {
  let previous = null;
  let owed = 0;

  function frame(now) {
    requestAnimationFrame(frame);
    owed += previous === null ? 1 : ((now - previous) * TICKS_PER_SECOND) / 1000;
    previous = now;
    // Rounding absorbs the error in timestamps, so a 60 Hz frame is always exactly one update.
    const due = Math.round(owed);
    owed -= due;
    for (let tick = 0; tick < Math.min(due, MAX_CATCH_UP); tick++) {
      update();
      endInputTick();
    }
    if (due > 0) draw();
  }

  draw();
  requestAnimationFrame(frame);
}

/** The entry of `levels` that `?level=N` names, counting from 1. Anything else gives the first. */
export function chooseLevel(levels) {
  return levels[levelNumber(levels.length) - 1];
}

/** The N of `?level=N` if it is from 1 to `count`, and otherwise 1. */
export function levelNumber(count) {
  const level = Number(new URLSearchParams(location.search).get("level"));
  return Number.isInteger(level) && level >= 1 && level <= count ? level : 1;
}
