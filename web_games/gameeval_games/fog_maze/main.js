import { setUpCanvas } from "../kit/canvas.js";
import { watchSteps } from "../kit/grid.js";
import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { FogMaze, LEVELS } from "./game.js";

const maze = new FogMaze(chooseLevel(LEVELS));
const nextStep = watchSteps(watchKeys());

run({ update: () => maze.update(nextStep()), draw: createPainter(setUpCanvas(), maze) });

export const snapshot = () => maze.snapshot();
export const visibleMap = () => maze.visibleMap();
export const lastEffect = () => maze.takeEffect();
export const takeEvents = () => maze.takeEvents();
export const takeErrors = () => maze.takeErrors();
