import { boardPainter } from "./board.js";
import { Level, levelPositions } from "./level.js";
import { loadEngine } from "./loader.js";
import { panelPainter } from "./panel.js";

const BUTTONS = new Map([
  ["arrowup", "up"],
  ["arrowdown", "down"],
  ["arrowleft", "left"],
  ["arrowright", "right"],
  ["x", "action"],
  ["z", "undo"],
  ["r", "restart"],
]);

const query = new URLSearchParams(location.search);
const game = query.get("game");
let level = null;
let fault = null;

/** Whether the level is on the screen and waits for its first move. A fault ends the wait too. */
export const isReady = () => Boolean(fault || (level && !state().busy));

/** What the host reads. After a fault of the engine's, the level cannot be trusted, so this throws. */
export function state() {
  if (fault) throw fault;
  return { game, won: level.won, busy: level.isBusy && !level.isLooping };
}

async function download(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`There is no ${path}.`);
  return response.text();
}

async function start() {
  const [sources, script] = await Promise.all(["engine.json", `games/${game}.txt`].map(download));
  const engine = loadEngine(JSON.parse(sources));
  const tree = engine.parser.parseToAST(script);
  const position = levelPositions(tree.levels)[query.get("level") - 1];
  level = new Level(engine, script, tree, position);
  const painters = [boardPainter(document.querySelector("canvas"), level), panelPainter(level, position)];
  let isScheduled = false;

  function show() {
    for (const paint of painters) paint();
    if (level.isBusy && !isScheduled) {
      isScheduled = true;
      requestAnimationFrame(frame);
    }
  }

  function play(change) {
    try {
      change();
      show();
    } catch (error) {
      fault ??= error;
    }
  }

  function frame() {
    isScheduled = false;
    if (level.isBusy) play(() => level.advance());
  }

  addEventListener("keydown", (event) => {
    const button = BUTTONS.get(event.key.toLowerCase());
    if (!button) return;
    event.preventDefault();
    if (!event.repeat) play(() => level.press(button));
  });
  show();
}

start().catch((error) => {
  fault = error;
});
