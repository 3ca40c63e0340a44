import { setUpCanvas } from "../kit/canvas.js";
import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { LanternHalls, LEVELS } from "./game.js";
import { watchLook } from "./look.js";

const game = new LanternHalls(chooseLevel(LEVELS));
const ctx = setUpCanvas();
const { held } = watchKeys();
const takeTurn = watchLook(ctx.canvas);

function update() {
  game.update({
    turn: takeTurn(),
    ahead: held("w", "ArrowUp") - held("s", "ArrowDown"),
    right: held("d", "ArrowRight") - held("a", "ArrowLeft"),
  });
}

run({ update, draw: createPainter(ctx, game) });
