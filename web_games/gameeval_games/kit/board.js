// For games played by clicking on a board of equal cells, numbered from 0 in reading order.
// A board is `{left, top, columns, rows, cellWidth, cellHeight}`, in pixels of the stage.

/** The numbers of all the cells. */
export const cellsOf = ({ columns, rows }) => Array.from({ length: columns * rows }, (_, index) => index);

/** The cell under a point, or null. */
export function cellAt(board, { x, y }) {
  const column = Math.floor((x - board.left) / board.cellWidth);
  const row = Math.floor((y - board.top) / board.cellHeight);
  const inside = column >= 0 && column < board.columns && row >= 0 && row < board.rows;
  return inside ? row * board.columns + column : null;
}

/** The top left corner of a cell, in pixels. */
export function cornerOf(board, index) {
  return {
    x: board.left + (index % board.columns) * board.cellWidth,
    y: board.top + Math.floor(index / board.columns) * board.cellHeight,
  };
}

/** The cells that touch a cell, diagonals included. */
export function cellsAround({ columns, rows }, index) {
  const column = index % columns;
  const row = Math.floor(index / columns);
  const around = [];
  for (let y = Math.max(0, row - 1); y <= Math.min(rows - 1, row + 1); y++) {
    for (let x = Math.max(0, column - 1); x <= Math.min(columns - 1, column + 1); x++) {
      if (x !== column || y !== row) around.push(y * columns + x);
    }
  }
  return around;
}

/** Call `paint` with the canvas moved and scaled so that the cell is `size` units square. */
export function onCell(ctx, board, index, size, paint) {
  const { x, y } = cornerOf(board, index);
  ctx.save();
  ctx.translate(x, y);
  ctx.scale(board.cellWidth / size, board.cellHeight / size);
  paint(ctx);
  ctx.restore();
}
