import { setUpCanvas } from "../kit/canvas.js";
import { watchPointer } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { LEVELS, WireTangle } from "./game.js";

const ctx = setUpCanvas();
const game = new WireTangle(chooseLevel(LEVELS));
const pointer = watchPointer(ctx.canvas);

run({ update: () => game.update(pointer), draw: createPainter(ctx, game) });

export const snapshot = () => game.snapshot();
