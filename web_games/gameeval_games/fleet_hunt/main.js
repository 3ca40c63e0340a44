import { cellAt } from "../kit/board.js";
import { setUpCanvas } from "../kit/canvas.js";
import { watchPointer } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { FleetHunt, LEVELS } from "./game.js";

const hunt = new FleetHunt(chooseLevel(LEVELS));
const ctx = setUpCanvas();
const pointer = watchPointer(ctx.canvas);
const paint = createPainter(ctx, hunt);

run({
  update() {
    for (const press of pointer.presses) if (press.button === "left") hunt.fire(cellAt(hunt.board, press));
  },
  draw: () => paint(cellAt(hunt.board, pointer)),
});

export const snapshot = () => hunt.snapshot();
export const visible = () => hunt.visible();
