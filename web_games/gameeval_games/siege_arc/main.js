import { setUpCanvas } from "../kit/canvas.js";
import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { createPainter } from "./draw.js";
import { LEVELS, SiegeArc } from "./game.js";

const game = new SiegeArc(chooseLevel(LEVELS));
const keys = watchKeys();
const readInput = () => ({
  turn: keys.held("ArrowUp", "w") - keys.held("ArrowDown", "s"),
  turnIsNew: keys.pressed("ArrowUp", "w", "ArrowDown", "s"),
  charge: keys.held(" "),
});

// Firing now, and not at the next update, lets a step that ends with the release wait for the flight.
addEventListener("keyup", ({ key }) => key === " " && game.fire());

run({ update: () => game.update(readInput()), draw: createPainter(setUpCanvas(), game) });
