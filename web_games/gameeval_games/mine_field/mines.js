import { cellsAround, cellsOf } from "../kit/board.js";

const LARGEST_OPENING = 0.4;

/** The set of mined cells. Starting from `start`, logic alone clears the rest, and one click does not. */
export function layMines(level, start, random) {
  const { board } = level;
  const around = cellsOf(board).map((cell) => cellsAround(board, cell));
  const places = cellsOf(board).filter((cell) => cell !== start && !around[start].includes(cell));
  const safeCells = around.length - level.mines;
  for (;;) {
    const mines = new Set(random.shuffle(places).slice(0, level.mines));
    const open = new Set();
    const counts = countMines(board, mines);
    openFrom(start, { board, counts, open });
    if (open.size > safeCells * LARGEST_OPENING) continue;
    clearByLogic({ board, counts, open }, around, level.comparesNumbers);
    if (open.size === safeCells) return mines;
  }
}

/** For each cell, how many mines touch it. */
export function countMines(board, mines) {
  return cellsOf(board).map((cell) => cellsAround(board, cell).filter((other) => mines.has(other)).length);
}

/** Add a safe cell to `open`, and spread from every cell that no mine touches. */
export function openFrom(cell, field) {
  if (field.open.has(cell)) return;
  field.open.add(cell);
  if (field.counts[cell] === 0) for (const other of cellsAround(field.board, cell)) openFrom(other, field);
}

/** Open all that a player can prove safe. It reads the numbers of open cells and nothing else. */
function clearByLogic(field, around, comparesNumbers) {
  const flagged = new Set();
  const clueAt = (cell) => ({
    cells: around[cell].filter((other) => !field.open.has(other) && !flagged.has(other)),
    mines: field.counts[cell] - around[cell].filter((other) => flagged.has(other)).length,
  });
  for (;;) {
    const clues = [...field.open].map(clueAt).filter(({ cells }) => cells.length > 0);
    let proofs = clues.flatMap(readAlone);
    if (proofs.length === 0 && comparesNumbers)
      proofs = clues.flatMap((a) => clues.flatMap((b) => compare(a, b)));
    if (proofs.length === 0) return;
    for (const { safe = [], mined = [] } of proofs) {
      for (const cell of safe) openFrom(cell, field);
      for (const cell of mined) flagged.add(cell);
    }
  }
}

function readAlone({ cells, mines }) {
  if (mines === 0) return [{ safe: cells }];
  return mines === cells.length ? [{ mined: cells }] : [];
}

/** If `a` needs all its own cells to have that many more mines than `b`, then `b` has none in its own. */
function compare(a, b) {
  const onlyA = a.cells.filter((cell) => !b.cells.includes(cell));
  if (a.mines - b.mines !== onlyA.length) return [];
  const onlyB = b.cells.filter((cell) => !a.cells.includes(cell));
  return onlyA.length + onlyB.length > 0 ? [{ mined: onlyA, safe: onlyB }] : [];
}
