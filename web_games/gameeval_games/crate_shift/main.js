import { setUpCanvas } from "../kit/canvas.js";
import { watchSteps } from "../kit/grid.js";
import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { CrateShift, LEVELS } from "./game.js";

const puzzle = new CrateShift(chooseLevel(LEVELS));
const keys = watchKeys();
const nextStep = watchSteps(keys);

function nextMove() {
  if (keys.pressed("r")) return "restart";
  return keys.pressed("z") ? "undo" : nextStep();
}

run({ update: () => puzzle.update(nextMove()), draw: createPainter(setUpCanvas(), puzzle) });

export const snapshot = () => puzzle.snapshot();
