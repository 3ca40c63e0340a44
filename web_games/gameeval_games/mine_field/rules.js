// What a number counts.
import { cellsAround, cellsOf } from "../kit/board.js";

/** For each cell: `around`, the cells that its number counts, and `weights`, what a mine on it counts as. */
export function rulesOf({ board, knightMoves, darkCountsTwice }) {
  const neighbours = knightMoves ? knightMovesFrom : cellsAround;
  return {
    around: cellsOf(board).map((cell) => neighbours(board, cell)),
    weights: cellsOf(board).map((cell) => (darkCountsTwice ? 1 + shadeOf(board, cell) : 1)),
  };
}

/** 0 for a light square of the chequered field, and 1 for a dark one. */
export const shadeOf = ({ columns }, cell) => ((cell % columns) + Math.floor(cell / columns)) % 2;

/** The number that `cell` would show if the set `mines` were all the mines. */
export function weightAround({ around, weights }, cell, mines) {
  return around[cell].reduce((total, other) => (mines.has(other) ? total + weights[other] : total), 0);
}

function knightMovesFrom(board, cell) {
  const across = (other) => (other % board.columns) - (cell % board.columns);
  const down = (other) => Math.floor(other / board.columns) - Math.floor(cell / board.columns);
  return cellsOf(board).filter((other) => Math.abs(across(other) * down(other)) === 2);
}
