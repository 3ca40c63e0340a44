// Plays every recorded solution in node, with the page's own turn logic, for puzzlescript_index.py.
// It reads {sources, games} on its input, and writes a line of JSON for each game.
import { readFileSync } from "node:fs";
import { Level, levelPositions, positionKey } from "../web_games/gameeval_games/puzzlescript/page/level.js";
import { loadEngine } from "../web_games/gameeval_games/puzzlescript/page/loader.js";

const MAX_AGAIN_TURNS = 600;
const OTHER_STREAMS = 3;
const MIN_MOVES = 3;
const RANDOM_PRESSES = 100;

const { sources, games } = JSON.parse(readFileSync(0, "utf-8"));
const engine = loadEngine(sources);
// The engine logs the messages of a level's first turn.
console.log = () => {};

const withoutOffsets = (tree) =>
  JSON.stringify(tree, (key, value) => (key === "_sourceOffset" ? undefined : value));
const position = (level) => positionKey(level.rows.map((row) => row.map((cell) => cell.toSnapshot())));

function settle(level) {
  for (let turn = 0; turn < MAX_AGAIN_TURNS && level.isBusy && !level.isLooping; turn++) level.advance();
  return level;
}

/** The number of presses after which the level is won, or 0. */
function pressesToWin(level, buttons) {
  const winning = buttons.findIndex((button) => {
    level.press(button);
    return settle(level).won;
  });
  return winning + 1;
}

function randomButtons(level, seed) {
  const buttons = ["up", "down", "left", "right", ...level.extraButtons];
  let state = seed;
  return Array.from({ length: RANDOM_PRESSES }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return buttons[Math.floor((state / 2 ** 32) * buttons.length)];
  });
}

/** Whether the solution wins when the engine's random numbers start from elsewhere in their sequence. */
function winsWithOtherDraws(open, solution) {
  const { util } = engine;
  const reset = util.resetRandomSeed;
  try {
    return Array.from({ length: OTHER_STREAMS }).every((_, stream) => {
      util.resetRandomSeed = () => {
        reset();
        for (let draw = 0; draw < 101 * (stream + 1); draw++) util.nextRandom(2);
      };
      return pressesToWin(open(), solution) > 0;
    });
  } finally {
    util.resetRandomSeed = reset;
  }
}

/** Whether undo leads back to `start`, from where the solution still wins. */
function winsAfterUndo(level, start, solution) {
  if (!level.extraButtons.includes("undo")) return true;
  for (let press = 0; press < RANDOM_PRESSES; press++) level.press("undo");
  return position(level) === start && pressesToWin(level, solution) > 0;
}

function surveyLevel(open, recording, usesChance) {
  const first = open();
  const recorded = recording.filter((button) => button !== "action" || first.extraButtons.includes(button));
  if (first.won) return { fault: "trivial" };
  const start = position(first);
  const moves = first.isBusy ? 0 : pressesToWin(first, recorded);
  if (!moves) return { fault: "solution does not win" };
  const solution = recorded.slice(0, moves);
  if (moves < MIN_MOVES || solution.every((button) => button === "action")) return { fault: "trivial" };
  if (usesChance && !winsWithOtherDraws(open, solution)) return { fault: "chance" };
  // The best of three random plays.
  let [wins, losses] = [0, 0];
  while (wins < 2 && losses < 2) {
    const level = open();
    if (pressesToWin(level, randomButtons(level, 7919 * (wins + losses + 1) + moves))) wins++;
    else if (++losses === 1 && !winsAfterUndo(level, start, solution)) return { fault: "engine fault" };
  }
  return wins === 2 ? { fault: "trivial" } : { moves, buttons: first.extraButtons };
}

function gameFault(tree, original) {
  if (withoutOffsets(tree) !== withoutOffsets(engine.parser.parseToAST(original))) {
    throw new Error(`${tree.title} is another game without its comments.`);
  }
  if (tree.metadata.some(({ type }) => type === "REALTIME_INTERVAL")) return "real time";
  return JSON.stringify(tree.rules).includes('"isRigid":true') ? "rigid bodies" : null;
}

for (const { folder, script, original, solutions, leftOut } of games) {
  const tree = engine.parser.parseToAST(script);
  const fault = leftOut ?? gameFault(tree, original);
  const usesChance = /"isRandom":true|RANDOMDIR/.test(JSON.stringify(tree.rules));
  const levels = levelPositions(tree.levels).flatMap((position, index) => {
    if (!solutions[position]?.length) return [];
    const open = () => settle(new Level(engine, script, structuredClone(tree), position));
    const facts = { number: index + 1, position };
    try {
      return { ...facts, ...(fault ? { fault } : surveyLevel(open, solutions[position], usesChance)) };
    } catch (error) {
      console.error(`${folder}, level ${facts.number}: ${error.message.split("\n")[0]}`);
      return { ...facts, fault: "engine fault" };
    }
  });
  const author = tree.metadata.find(({ type }) => type === "AUTHOR")?.value ?? "";
  process.stdout.write(`${JSON.stringify({ folder, title: tree.title, author, levels })}\n`);
}
