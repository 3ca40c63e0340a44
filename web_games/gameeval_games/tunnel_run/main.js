import { addHud, showBanner } from "../kit/dom.js";
import { watchKeys } from "../kit/input.js";
import { chooseLevel, run } from "../kit/loop.js";
import { CYAN, GEM, HURDLE, WALL } from "./course.js";
import { createPainter } from "./draw.js";
import { LEVELS, TunnelRun } from "./game.js";

const level = chooseLevel(LEVELS);
const race = new TunnelRun(level);
const keys = watchKeys();
const stage = document.querySelector(".stage");
const showReadings = addHud(stage, "Tunnel Run");

// Without a GPU every pixel costs CPU time, so there is no antialiasing.
const gl = stage.querySelector("canvas").getContext("webgl", { antialias: false, alpha: false });
if (!gl) {
  showBanner(stage, false, "No WebGL", "This game needs a browser with WebGL.");
  throw new Error("Tunnel Run needs WebGL, which this browser does not offer.");
}
const paint = createPainter(gl, race, level.hue);

const OBSTACLES = { [WALL]: "a wall", [HURDLE]: "a hurdle" };
const allGems = race.course.filter(({ lanes }) => lanes.includes(GEM)).length;

const steering = (isOn) => isOn("ArrowRight", "d") - isOn("ArrowLeft", "a");

function update() {
  race.update({
    held: steering(keys.held),
    tapped: steering(keys.pressed),
    jump: keys.held(" ", "ArrowUp", "w"),
  });
}

function draw() {
  paint();
  const gates = race.course.length;
  if (race.color) showReadings({ Ship: race.color === CYAN ? "cyan" : "violet" });
  showReadings({ Gates: `${race.passed}/${gates}`, Gems: race.gems });
  if (race.finished) showBanner(stage, true, "You made it!", `You took ${race.gems} of ${allGems} gems.`);
  if (race.crashedInto) {
    const obstacle = OBSTACLES[race.crashedInto] ?? "the wrong door";
    showBanner(stage, false, "Crashed!", `You hit ${obstacle} at gate ${race.passed + 1}.`);
  }
}

run({ update, draw });

export const snapshot = () => race.snapshot();
