import { cellAt } from "../kit/board.js";
import { watchPointer } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { CardPairs, LEVELS } from "./game.js";
import { createView } from "./view.js";

const game = new CardPairs(chooseLevel(LEVELS));
const stage = document.querySelector(".stage");
const pointer = watchPointer(stage);

run({
  update() {
    game.update();
    for (const press of pointer.presses) if (press.button === "left") game.pick(cellAt(game.board, press));
  },
  draw: createView(stage, game),
});

export const snapshot = () => game.snapshot();
export const visible = () => game.visible();
