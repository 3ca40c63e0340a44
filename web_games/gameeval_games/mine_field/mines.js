import { cellsOf } from "../kit/board.js";
import { prove } from "./proofs.js";
import { weightAround } from "./rules.js";

const LARGEST_OPENING = 0.4;

/** The set of mined cells. Starting from `start`, logic alone clears the rest, and one click does not. */
export function layMines(level, rules, start, random) {
  const { board } = level;
  const { around } = rules;
  const places = cellsOf(board).filter((cell) => cell !== start && !around[start].includes(cell));
  const safeCells = around.length - level.mines;
  for (;;) {
    const mines = new Set(random.shuffle(places).slice(0, level.mines));
    const open = new Set();
    const counts = countMines(rules, mines);
    openFrom(start, { rules, counts, open });
    if (open.size > safeCells * LARGEST_OPENING) continue;
    clearByLogic({ rules, counts, open }, level.comparesNumbers);
    if (open.size === safeCells) return mines;
  }
}

/** For each cell, the number that it shows once it is dug. */
export function countMines(rules, mines) {
  return rules.around.map((_, cell) => weightAround(rules, cell, mines));
}

/** Add a safe cell to `open`, and spread from every cell that counts no mine. */
export function openFrom(cell, field) {
  if (field.open.has(cell)) return;
  field.open.add(cell);
  if (field.counts[cell] === 0) for (const other of field.rules.around[cell]) openFrom(other, field);
}

/** Open all that a player can prove safe. It reads the numbers of open cells and nothing else. */
function clearByLogic(field, comparesNumbers) {
  const { around, weights } = field.rules;
  const flagged = new Set();
  const clueAt = (cell) => ({
    cells: around[cell].filter((other) => !field.open.has(other) && !flagged.has(other)),
    total: field.counts[cell] - weightAround(field.rules, cell, flagged),
  });
  for (;;) {
    const clues = [...field.open].map(clueAt).filter(({ cells }) => cells.length > 0);
    const proofs = prove(clues, weights, comparesNumbers);
    if (proofs.length === 0) return;
    for (const { cell, mined } of proofs) {
      if (mined) flagged.add(cell);
      else openFrom(cell, field);
    }
  }
}
