import { beside, sameTile } from "../kit/grid.js";
import { shown } from "../kit/random.js";
import { buildPuzzle } from "./warehouse.js";

export const LEVELS = [
  { width: 7, height: 7, blocks: 4, crates: 2, par: 5 },
  { width: 8, height: 7, blocks: 7, crates: 3, par: 10 },
  { width: 9, height: 8, blocks: 13, crates: 4, par: 16 },
  { width: 9, height: 8, blocks: 14, crates: 4, par: 19, ice: 6 },
  { width: 8, height: 8, blocks: 11, crates: 4, par: 22, ice: 4, starred: 2 },
];

export class CrateShift {
  facing = "down";
  ticksSinceMove = 0;
  /** Every position so far, `{player, crates, pushes}`, for undo. */
  #history;

  constructor(level) {
    const { map, targets, ice, crates, player } = buildPuzzle(level, shown);
    this.par = level.par;
    this.map = map;
    this.targets = targets;
    this.ice = ice;
    /** How many of the crates, and of the targets, have a star. They come first. */
    this.starred = level.starred ?? 0;
    this.#history = [{ player, crates, pushes: 0 }];
    this.before = this.now;
  }

  get now() {
    return this.#history.at(-1);
  }

  get placed() {
    return this.now.crates.filter((crate) => this.isPlaced(crate)).length;
  }

  get solved() {
    return this.placed === this.targets.length;
  }

  isWall = ({ x, y }) => this.map[y]?.[x] !== ".";
  isTarget = (tile) => this.targets.some((target) => sameTile(target, tile));
  isIce = (tile) => this.ice.some((patch) => sameTile(patch, tile));
  /** Whether `tile` holds a starred one of `things`, which are the crates or the targets. */
  hasStar = (things, tile) => things.slice(0, this.starred).some((thing) => sameTile(thing, tile));

  /** Whether the crate here is on a target of its own kind. */
  isPlaced(crate) {
    return this.isTarget(crate) && this.hasStar(this.targets, crate) === this.hasStar(this.now.crates, crate);
  }

  /** Whether a crate here is in a corner, off target, where it can never move again. */
  isCornered(crate) {
    const walled = (...sides) => sides.some((side) => this.isWall(beside(crate, side)));
    return !this.isPlaced(crate) && walled("up", "down") && walled("left", "right");
  }

  /** `move` is a direction, "undo", "restart" or null. */
  update(move) {
    if (move && !this.solved) {
      this.before = this.now;
      this.ticksSinceMove = 0;
      if (move === "restart") this.#history.splice(1);
      else if (move === "undo") this.#history.splice(Math.max(1, this.#history.length - 1));
      else this.#walk(move);
    }
    this.ticksSinceMove++;
  }

  #walk(direction) {
    this.facing = direction;
    const { crates, pushes } = this.now;
    const crateAt = (tile) => crates.find((crate) => sameTile(crate, tile));
    const player = beside(this.now.player, direction);
    const isBlocked = (tile) => this.isWall(tile) || crateAt(tile);
    let beyond = beside(player, direction);
    const pushed = crateAt(player);
    if (this.isWall(player) || (pushed && isBlocked(beyond))) return;
    while (this.isIce(beyond) && !isBlocked(beside(beyond, direction))) beyond = beside(beyond, direction);
    this.#history.push({
      player,
      crates: crates.map((crate) => (crate === pushed ? beyond : crate)),
      pushes: pushes + (pushed ? 1 : 0),
    });
  }

  snapshot() {
    return {
      ...this.now,
      par: this.par,
      placed: this.placed,
      solved: this.solved,
      score: this.solved ? Math.round((1000 * this.par) / this.now.pushes) : 0,
      targets: this.targets,
      map: this.map,
      ...(this.ice.length > 0 && { ice: this.ice, starred: this.starred }),
    };
  }
}
