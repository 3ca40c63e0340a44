import { cellsOf } from "../kit/board.js";
import { hidden, shown } from "../kit/random.js";
import { countMines, layMines, openFrom } from "./mines.js";
import { rulesOf, weightAround } from "./rules.js";

function centredBoard(columns, rows, size) {
  const left = 320 - (columns * size) / 2;
  return { left, top: 250 - (rows * size) / 2, columns, rows, cellWidth: size, cellHeight: size };
}

export const LEVELS = [
  { board: centredBoard(9, 6, 64), mines: 8, comparesNumbers: false, needsFlags: false },
  { board: centredBoard(12, 8, 48), mines: 17, comparesNumbers: true, needsFlags: false },
  { board: centredBoard(16, 11, 36), mines: 34, comparesNumbers: true, needsFlags: true },
  {
    board: centredBoard(18, 12, 32),
    mines: 54,
    comparesNumbers: true,
    needsFlags: true,
    darkCountsTwice: true,
  },
  { board: centredBoard(20, 13, 30), mines: 60, comparesNumbers: true, needsFlags: true, knightMoves: true },
];

export class MineField {
  open = new Set();
  flags = new Set();
  /** The mine that went off. */
  blast = null;
  moves = 0;

  constructor(level) {
    const { board } = level;
    this.level = level;
    this.board = board;
    this.rules = rulesOf(level);
    this.start = shown.int(1, board.rows - 2) * board.columns + shown.int(1, board.columns - 2);
    this.lastMove = this.start;
    this.mines = layMines(level, this.rules, this.start, hidden);
    this.counts = countMines(this.rules, this.mines);
  }

  get safeCells() {
    return this.counts.length - this.level.mines;
  }

  get cleared() {
    return this.open.size === this.safeCells;
  }

  get lost() {
    return this.blast !== null;
  }

  get won() {
    return this.cleared && !this.lost && (!this.level.needsFlags || this.flags.size === this.level.mines);
  }

  get over() {
    return this.won || this.lost;
  }

  /** The left button digs, and the right button plants or lifts a flag. */
  press(cell, button) {
    if (cell === null || this.over) return;
    this.lastMove = cell;
    this.moves++;
    if (button === "right") this.#toggleFlag(cell);
    else if (this.open.has(cell)) this.#digAround(cell);
    else this.#dig(cell);
  }

  #toggleFlag(cell) {
    if (!this.open.has(cell) && !this.flags.delete(cell)) this.flags.add(cell);
  }

  #digAround(cell) {
    const unflagged = this.rules.around[cell].filter((other) => !this.flags.has(other));
    if (weightAround(this.rules, cell, this.flags) === this.counts[cell])
      for (const other of unflagged) this.#dig(other);
  }

  #dig(cell) {
    if (this.flags.has(cell) || this.lost) return;
    if (this.mines.has(cell)) {
      this.blast = cell;
      return;
    }
    openFrom(cell, this);
    for (const flag of this.flags) if (this.open.has(flag)) this.flags.delete(flag);
  }

  /** What the screen shows and the snapshot lacks: the number on each dug square, and null for each other. */
  visible() {
    return { numbers: this.counts.map((count, cell) => (this.open.has(cell) ? count : null)) };
  }

  snapshot() {
    return {
      board: this.board,
      start: this.start,
      cells: cellsOf(this.board).map((cell) => ({ mine: this.mines.has(cell), open: this.open.has(cell) })),
      flags: [...this.flags],
      // Flags count once they can only be on mines, or flagging at random would earn something.
      done: this.open.size + (this.cleared && this.level.needsFlags ? this.flags.size : 0),
      won: this.won,
      lost: this.lost,
      ...(this.level.darkCountsTwice && { darkCountsTwice: true }),
      ...(this.level.knightMoves && { knightMoves: true }),
    };
  }
}
