import { shown } from "../kit/random.js";
import { buildCourse, CYAN, DOORS, GEM, HURDLE, OPEN, stops, VIOLET, wrapLane } from "./course.js";

export const LEVELS = [
  { gates: 7, gapTicks: 60, walls: 3, hurdles: 0, hue: [0.16, 0.42, 0.72] },
  { gates: 11, gapTicks: 50, walls: 4, hurdles: 2, hue: [0.1, 0.5, 0.52] },
  { gates: 16, gapTicks: 40, walls: 5, hurdles: 2, hue: [0.38, 0.28, 0.72] },
  { gates: 20, gapTicks: 40, walls: 5, hurdles: 2, turns: [-1, -1, 0, 1, 1], hue: [0.2, 0.34, 0.6] },
  {
    gates: 28,
    gapTicks: 40,
    walls: 5,
    hurdles: 2,
    turns: [-2, -1, 0, 1, 2],
    doorGates: 14,
    hue: [0.36, 0.4, 0.42],
  },
];

const SHIFT_TICKS = 10;
const JUMP_TICKS = 30;
/** The part of a jump's full height that clears a hurdle. */
const CLEARANCE = 0.4;
const RUN_OUT_TICKS = 20;

export class TunnelRun {
  tick = 0;
  passed = 0;
  gems = 0;
  /** The piece that the ship has hit, if any. */
  crashedInto = null;
  /** -1 while moving a lane to the left, 1 to the right, and otherwise 0. */
  shifting = 0;
  #sideways = 0;
  #queuedShift = 0;
  #jumpTicksLeft = 0;

  constructor(level) {
    this.course = buildCourse(level, shown);
    /** CYAN or VIOLET on a course with doors, and otherwise null. */
    this.color = level.doorGates ? CYAN : null;
    this.finishTick = this.course.at(-1).tick + RUN_OUT_TICKS;
  }

  /** In lanes, to the right of the first. It is a fraction between two lanes. */
  get position() {
    return this.#sideways / SHIFT_TICKS;
  }

  get lane() {
    return wrapLane(Math.round(this.position));
  }

  /** From 0 on the ground to 1 at the top of a jump. */
  get height() {
    const part = this.#jumpTicksLeft / JUMP_TICKS;
    return 4 * part * (1 - part);
  }

  get finished() {
    return this.tick >= this.finishTick;
  }

  /** `held` and `tapped` are -1 for left, 1 for right, or 0. */
  update({ held, tapped, jump }) {
    if (this.crashedInto || this.finished) return;
    this.tick++;
    this.#steer(held, tapped);
    if (jump && this.#jumpTicksLeft === 0) this.#jumpTicksLeft = JUMP_TICKS;
    if (this.#jumpTicksLeft > 0) this.#jumpTicksLeft--;
    const gate = this.course[this.passed];
    if (gate?.tick === this.tick) this.#cross(gate);
  }

  /** A shift always runs on to the next lane. A tap in the middle of one is kept for when it ends. */
  #steer(held, tapped) {
    this.#queuedShift = tapped || this.#queuedShift;
    if (this.shifting === 0) {
      this.shifting = this.#queuedShift || held;
      this.#queuedShift = 0;
    }
    this.#sideways += this.shifting;
    if (this.#sideways % SHIFT_TICKS === 0) this.shifting = 0;
  }

  #cross(gate) {
    const piece = gate.lanes[this.lane];
    if (stops(piece, this.color) || (piece === HURDLE && this.height < CLEARANCE)) {
      this.crashedInto = piece;
      return;
    }
    this.passed++;
    if (DOORS.includes(piece)) {
      this.color = piece === CYAN ? VIOLET : CYAN;
      // Left shut, it would hide the ship from behind.
      gate.lanes[this.lane] = OPEN;
    }
    gate.gemTaken = piece === GEM;
    if (gate.gemTaken) this.gems++;
  }

  snapshot() {
    const gate = this.course[this.passed];
    return {
      lane: this.lane,
      height: this.height,
      passed: this.passed,
      gems: this.gems,
      crashed: this.crashedInto !== null,
      finished: this.finished,
      score: 100 * this.passed + 50 * this.gems,
      nextGate: gate ? { ticksAway: gate.tick - this.tick, lanes: gate.lanes.join("") } : null,
      ...(this.color && { color: this.color }),
    };
  }
}
