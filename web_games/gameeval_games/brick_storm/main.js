import { setUpCanvas } from "../kit/canvas.js";
import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { BrickStorm, LEVELS } from "./game.js";

const game = new BrickStorm(chooseLevel(LEVELS));
const keys = watchKeys();
const readInput = () => ({
  move: keys.held("ArrowRight", "d") - keys.held("ArrowLeft", "a"),
  serve: keys.held(" "),
});

run({ update: () => game.update(readInput()), draw: createPainter(setUpCanvas(), game) });

export const snapshot = () => game.snapshot();
