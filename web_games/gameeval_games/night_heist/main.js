import { setUpCanvas } from "../kit/canvas.js";
import { watchSteps } from "../kit/grid.js";
import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { LEVELS, NightHeist, STAY } from "./game.js";

const heist = new NightHeist(chooseLevel(LEVELS));
const keys = watchKeys();
const nextStep = watchSteps(keys);

run({
  update: () => heist.update(nextStep() ?? (keys.pressed(" ") ? STAY : null)),
  draw: createPainter(setUpCanvas(), heist),
});

export const snapshot = () => heist.snapshot();
export const onScreen = () => heist.onScreen();
