import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { CodeBreaker, LEVELS } from "./game.js";
import { createView } from "./view.js";

const game = new CodeBreaker(chooseLevel(LEVELS));
const keys = watchKeys();
const show = createView(document.querySelector(".stage"), game);

show();
run({
  update() {
    for (const key of keys.presses) game.press(key);
    if (keys.presses.length > 0) show();
  },
});

export const snapshot = () => game.snapshot();
export const visible = () => game.visible();
