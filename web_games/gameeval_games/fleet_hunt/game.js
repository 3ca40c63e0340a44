import { cellsOf } from "../kit/board.js";
import { hidden, shown } from "../kit/random.js";
import { packFleet, placeFleet } from "./fleet.js";

function squareBoard(side, size) {
  return { left: 32, top: 68, columns: side, rows: side, cellWidth: size, cellHeight: size };
}

export const LEVELS = [
  { board: squareBoard(7, 57), islands: 4, lengths: [4, 3, 3], shots: 28 },
  { board: squareBoard(8, 50), islands: 5, lengths: [4, 3, 3, 2], shots: 35 },
  { board: squareBoard(10, 40), islands: 7, lengths: [5, 4, 3, 3, 2], shots: 46 },
  { board: squareBoard(12, 33), islands: 9, lengths: [5, 4, 4, 3, 3, 3, 2, 2], shots: 50, sonar: true },
  {
    board: squareBoard(13, 29),
    islands: 10,
    lengths: [5, 5, 4, 4, 4, 3, 3, 3, 2, 2],
    shots: 54,
    radar: true,
  },
];

const LARGEST_SPARSE_FLEET = 5;

export class FleetHunt {
  shots = new Set();
  lastShot = null;
  #occupied;

  constructor(level) {
    this.level = level;
    this.board = level.board;
    this.islands = new Set(shown.shuffle(cellsOf(level.board)).slice(0, level.islands));
    const place = level.lengths.length > LARGEST_SPARSE_FLEET ? packFleet : placeFleet;
    this.ships = place(level.board, this.islands, level.lengths, hidden);
    this.#occupied = new Set(this.ships.flat());
  }

  isHit(cell) {
    return this.shots.has(cell) && this.#occupied.has(cell);
  }

  isSunk(ship) {
    return ship.every((cell) => this.shots.has(cell));
  }

  get hits() {
    return [...this.shots].filter((cell) => this.isHit(cell)).length;
  }

  get shotsLeft() {
    return this.level.shots - this.shots.size;
  }

  get won() {
    return this.hits === this.#occupied.size;
  }

  get over() {
    return this.won || this.shotsLeft === 0;
  }

  canFireAt(cell) {
    return cell !== null && !this.over && !this.shots.has(cell) && !this.islands.has(cell);
  }

  fire(cell) {
    if (!this.canFireAt(cell)) return;
    this.shots.add(cell);
    this.lastShot = cell;
  }

  /** What sonar has found: for each miss, `{cell, distance}` in steps across and down to the nearest ship. */
  get soundings() {
    if (!this.level.sonar) return [];
    const steps = (a, b) =>
      Math.abs(this.#rowOf(a) - this.#rowOf(b)) + Math.abs(this.#columnOf(a) - this.#columnOf(b));
    return [...this.shots]
      .filter((cell) => !this.isHit(cell))
      .map((cell) => ({ cell, distance: Math.min(...this.ships.flat().map((other) => steps(cell, other))) }));
  }

  /** What radar has found: the ship squares in each of the `rows` and `columns`, or null before a shot in it. */
  get tallies() {
    if (!this.level.radar) return { rows: [], columns: [] };
    const tally = (lines, lineOf) =>
      Array.from({ length: lines }, (_, line) => {
        const inLine = (cell) => lineOf(cell) === line;
        return [...this.shots].some(inLine) ? this.ships.flat().filter(inLine).length : null;
      });
    return { rows: tally(this.board.rows, this.#rowOf), columns: tally(this.board.columns, this.#columnOf) };
  }

  #rowOf = (cell) => Math.floor(cell / this.board.columns);
  #columnOf = (cell) => cell % this.board.columns;

  /** What the screen shows besides hits and misses. */
  visible() {
    return {
      islands: [...this.islands],
      afloat: this.ships.filter((ship) => !this.isSunk(ship)).map((ship) => ship.length),
      wrecks: this.ships.filter((ship) => this.isSunk(ship)).flat(),
      soundings: this.soundings,
      tallies: this.tallies,
    };
  }

  snapshot() {
    const { hits, shotsLeft, won } = this;
    return {
      board: this.board,
      cells: cellsOf(this.board).map((cell) => ({
        ship: this.#occupied.has(cell),
        shot: this.shots.has(cell),
      })),
      hits,
      shotsLeft,
      score: 10 * hits + (won ? 20 * shotsLeft : 0),
      won,
      lost: this.over && !won,
    };
  }
}
