// Everything that can be clicked is a board, as kit/board.js describes it. A button is a board of one cell.
import { ROW_LENGTH } from "./pieces.js";

const board = (left, top, columns, rows, cellWidth, cellHeight) => ({
  left,
  top,
  columns,
  rows,
  cellWidth,
  cellHeight,
});

export const LAYOUT = {
  slots: board(22, 80, ROW_LENGTH, 1, 56, 56),
  tray: board(22, 192, 6, 3, 53, 44),
  test: board(18, 332, 1, 1, 190, 34),
  startExam: board(216, 332, 1, 1, 128, 34),
  handIn: board(101, 332, 1, 1, 160, 34),
};

/** The exam's two columns. Each cell holds a specimen, and then its two buttons. */
export const examBoard = (questions) => board(13, 74, 2, questions / 2, 174, Math.floor(504 / questions));

/** For each column of the exam, a board with a row for each specimen: accept, then reject. */
export function answerBoards(questions) {
  const { left, top, rows, cellWidth, cellHeight } = examBoard(questions);
  return [0, 1].map((column) => board(left + column * cellWidth + 110, top, 2, rows, 26, cellHeight));
}
