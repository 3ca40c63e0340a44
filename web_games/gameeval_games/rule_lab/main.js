import { setUpCanvas } from "../kit/canvas.js";
import { watchPointer } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { paint } from "./draw.js";
import { RuleLab } from "./game.js";
import { LEVELS } from "./levels.js";

const lab = new RuleLab(chooseLevel(LEVELS));
const ctx = setUpCanvas();
const pointer = watchPointer(ctx.canvas);

paint(ctx, lab);
run({
  update() {
    for (const press of pointer.presses) if (press.button === "left") lab.click(press);
    if (pointer.presses.length > 0) paint(ctx, lab);
  },
});
