// Where things lie on the table, in pixels. What can be clicked is a board, as kit/board.js describes it.

export const TABLE_WIDTH = 456;
export const MIDDLE = TABLE_WIDTH / 2;
export const CARD = { width: 56, height: 80 };
const CARD_PITCH = 62;

/** The row in which a hand of `size` cards is laid out. */
export function handBoard(size) {
  const left = MIDDLE - (size * CARD_PITCH) / 2;
  return { left, top: 386, columns: size, rows: 1, cellWidth: CARD_PITCH, cellHeight: 88 };
}

export const NEXT_BUTTON = {
  left: MIDDLE - 70,
  top: 168,
  columns: 1,
  rows: 1,
  cellWidth: 140,
  cellHeight: 42,
};
