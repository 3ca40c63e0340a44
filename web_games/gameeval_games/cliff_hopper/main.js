import { setUpCanvas } from "../kit/canvas.js";
import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { CliffHopper, LEVELS } from "./game.js";

const game = new CliffHopper(chooseLevel(LEVELS));
const keys = watchKeys();
const readInput = () => ({
  move: keys.held("ArrowRight", "d") - keys.held("ArrowLeft", "a"),
  jump: keys.held(" ", "ArrowUp", "w"),
});

run({ update: () => game.update(readInput()), draw: createPainter(setUpCanvas(), game) });

export const snapshot = () => game.snapshot();
export const visible = () => game.visible();
