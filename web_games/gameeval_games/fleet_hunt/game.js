import { cellsOf } from "../kit/board.js";
import { hidden, shown } from "../kit/random.js";
import { placeFleet } from "./fleet.js";

function squareBoard(side, size) {
  return { left: 32, top: 68, columns: side, rows: side, cellWidth: size, cellHeight: size };
}

export const LEVELS = [
  { board: squareBoard(7, 57), islands: 4, lengths: [4, 3, 3], shots: 28 },
  { board: squareBoard(8, 50), islands: 5, lengths: [4, 3, 3, 2], shots: 35 },
  { board: squareBoard(10, 40), islands: 7, lengths: [5, 4, 3, 3, 2], shots: 46 },
];

export class FleetHunt {
  shots = new Set();
  lastShot = null;
  #occupied;

  constructor(level) {
    this.level = level;
    this.board = level.board;
    this.islands = new Set(shown.shuffle(cellsOf(level.board)).slice(0, level.islands));
    this.ships = placeFleet(level.board, this.islands, level.lengths, hidden);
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
