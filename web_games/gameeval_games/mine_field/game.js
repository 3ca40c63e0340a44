import { cellsAround, cellsOf } from "../kit/board.js";
import { hidden, shown } from "../kit/random.js";
import { countMines, layMines, openFrom } from "./mines.js";

function centredBoard(columns, rows, size) {
  return { left: 32, top: 250 - (rows * size) / 2, columns, rows, cellWidth: size, cellHeight: size };
}

export const LEVELS = [
  { board: centredBoard(9, 6, 64), mines: 8, comparesNumbers: false, needsFlags: false },
  { board: centredBoard(12, 8, 48), mines: 17, comparesNumbers: true, needsFlags: false },
  { board: centredBoard(16, 11, 36), mines: 34, comparesNumbers: true, needsFlags: true },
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
    this.start = shown.int(1, board.rows - 2) * board.columns + shown.int(1, board.columns - 2);
    this.lastMove = this.start;
    this.mines = layMines(level, this.start, hidden);
    this.counts = countMines(board, this.mines);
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
    const around = cellsAround(this.board, cell);
    const unflagged = around.filter((other) => !this.flags.has(other));
    if (around.length - unflagged.length === this.counts[cell])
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
    };
  }
}
