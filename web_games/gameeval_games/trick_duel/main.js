import { setUpCanvas } from "../kit/canvas.js";
import { watchPointer } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { LEVELS, TrickDuel } from "./game.js";

const duel = new TrickDuel(chooseLevel(LEVELS));
const ctx = setUpCanvas();
const pointer = watchPointer(ctx.canvas);

run({
  update() {
    duel.update();
    for (const press of pointer.presses) if (press.button === "left") duel.click(press);
  },
  draw: createPainter(ctx, duel),
});
