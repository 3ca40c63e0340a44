import { hidden, shown } from "../kit/random.js";
import { distance } from "./geometry.js";
import { buildPuzzle, findOverstretched, findShorts, PEG_RADIUS } from "./puzzle.js";

export const LEVELS = [
  { pegs: 6, wires: 9 },
  { pegs: 9, wires: 17 },
  { pegs: 13, wires: 27 },
  { pegs: 15, wires: 31, reach: 220 },
  { pegs: 16, wires: 34, solders: true },
];

const BOARD = { left: 28, top: 68, right: 612, bottom: 452 };
const GRAB_RADIUS = PEG_RADIUS + 8;

export class WireTangle {
  moves = 0;
  /** The index of the peg in hand, or -1. */
  lifted = -1;
  /** The indices of the pegs that can no longer move. */
  soldered = [];

  constructor(level) {
    this.level = level;
    Object.assign(this, buildPuzzle(level, shown, hidden));
    this.#settle();
    this.shortsAtStart = this.shortsLeft;
  }

  get solved() {
    return this.shortsLeft === 0;
  }

  get stuck() {
    return !this.solved && this.soldered.length === this.pegs.length;
  }

  update(pointer) {
    for (const { from, button, ...to } of pointer.releases) if (button === "left") this.#drop(from, to);
    const lifted = pointer.drag?.button === "left" ? this.#pegAt(pointer.drag) : -1;
    if (lifted >= 0) this.#show(this.pegs.with(lifted, this.#carry(lifted, pointer.drag, pointer)));
    else if (this.lifted >= 0) this.#show(this.pegs);
    this.lifted = lifted;
  }

  #drop(from, to) {
    const index = this.#pegAt(from);
    if (index < 0) return;
    const target = this.#carry(index, from, to);
    const isTaken = this.pegs.some((peg, other) => other !== index && distance(peg, target) < 2 * PEG_RADIUS);
    if (isTaken || distance(target, this.pegs[index]) === 0) return;
    this.pegs = this.pegs.with(index, target);
    this.moves++;
    if (this.level.solders) this.soldered = [...this.soldered, index];
    this.#settle();
  }

  /** The nearest peg in reach, or -1. A solved board is locked, and so is a soldered peg. */
  #pegAt(point) {
    const distances = this.pegs.map((peg) => distance(peg, point));
    const nearest = Math.min(...distances);
    const index = distances.indexOf(nearest);
    return nearest <= GRAB_RADIUS && !this.solved && !this.soldered.includes(index) ? index : -1;
  }

  #carry(index, from, to) {
    const { x, y } = this.pegs[index];
    return {
      x: Math.round(Math.max(BOARD.left, Math.min(BOARD.right, x + to.x - from.x))),
      y: Math.round(Math.max(BOARD.top, Math.min(BOARD.bottom, y + to.y - from.y))),
    };
  }

  #settle() {
    this.#show(this.pegs);
    this.shortsLeft = this.view.shorts.length;
  }

  /** The view follows the peg in hand, but only a peg that has been put down counts. */
  #show(pegs) {
    const overstretched = findOverstretched(pegs, this.wires, this.level.reach);
    this.view = { pegs, shorts: [...findShorts(pegs, this.wires), ...overstretched] };
  }

  snapshot() {
    const extraMoves = Math.max(0, this.moves - this.pegs.length);
    return {
      pegs: this.pegs,
      wires: this.wires,
      solution: this.solution,
      shorts: this.shortsLeft,
      percentCleared: Math.floor(100 * (1 - this.shortsLeft / this.shortsAtStart)),
      moves: this.moves,
      solved: this.solved,
      score: this.solved ? Math.max(100, 1000 - 25 * extraMoves) : 0,
      ...(this.level.reach && { reach: this.level.reach }),
      ...(this.level.solders && { soldered: this.soldered, stuck: this.stuck }),
    };
  }
}
