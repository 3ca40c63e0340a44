import { cellAt } from "../kit/board.js";
import { setUpCanvas } from "../kit/canvas.js";
import { watchPointer } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { LEVELS, MineField } from "./game.js";

const field = new MineField(chooseLevel(LEVELS));
const ctx = setUpCanvas();
const pointer = watchPointer(ctx.canvas);
const paint = createPainter(ctx, field);

run({
  update() {
    for (const press of pointer.presses) field.press(cellAt(field.board, press), press.button);
  },
  draw: () => paint(cellAt(field.board, pointer)),
});

export const snapshot = () => field.snapshot();
export const visible = () => field.visible();
