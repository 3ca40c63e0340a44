// The pictures of keys, locks, levers and gates. Each is painted over a tile's floor or doorway.

import { circle, rect, roundRect } from "../kit/canvas.js";
import { GATES, isOpenDoorway, KEYS, LEVER, LOCKS } from "./gates.js";

const PAINTS = {
  b: { name: "blue", color: "#2f8bff" },
  g: { name: "green", color: "#2fc94f" },
  1: { name: "orange", color: "#ff8a1f" },
  2: { name: "purple", color: "#c65cff" },
};
const IRON = "#14161f";

/** The HUD's readings of the explorer's gear. */
export function gearReadings({ level, gear }) {
  if (!level.fittings) return {};
  const keys = { Keys: [...gear.keys].map((key) => PAINTS[key].name).join(", ") || "none" };
  return level.fittings.gates > 0 ? { Open: PAINTS[gear.raised].name, ...keys } : keys;
}

export function paintFitting(ctx, kind, gear, inSideWall) {
  const isOpen = isOpenDoorway(kind, gear);
  if (kind === LEVER) paintLever(ctx, gear.raised);
  else if (GATES.includes(kind)) paintGate(ctx, PAINTS[kind].color, isOpen, inSideWall);
  else if (LOCKS.includes(kind) && isOpen) paintPosts(ctx, PAINTS[kind.toLowerCase()].color, inSideWall);
  else if (LOCKS.includes(kind)) paintLock(ctx, PAINTS[kind.toLowerCase()].color);
  else if (KEYS.includes(kind) && !gear.keys.includes(kind)) paintKey(ctx, PAINTS[kind].color);
}

function paintKey(ctx, color) {
  paintKeyShape(ctx, 2, IRON);
  paintKeyShape(ctx, 0, color);
  circle(ctx, 9, 16, 3, IRON);
}

function paintKeyShape(ctx, rim, color) {
  circle(ctx, 9, 16, 7 + rim, color);
  rect(ctx, 12, 13 - rim, 18 + rim, 5 + 2 * rim, color);
  for (const x of [20, 26]) rect(ctx, x - rim, 16, 4 + 2 * rim, 8 + rim, color);
}

function paintLock(ctx, color) {
  rect(ctx, 0, 0, 32, 32, IRON);
  roundRect(ctx, 2, 2, 28, 28, 3, color);
  circle(ctx, 16, 12, 5, IRON);
  rect(ctx, 14, 14, 4, 11, IRON);
}

function paintGate(ctx, color, isOpen, inSideWall) {
  if (isOpen) return paintPosts(ctx, color, inSideWall);
  rect(ctx, 0, 0, 32, 32, IRON);
  for (const x of [1, 10, 18, 27]) rect(ctx, x, 0, 4, 32, color);
  for (const y of [6, 22]) rect(ctx, 0, y, 32, 4, color);
}

/** The sides of an open doorway, in the colour of what would shut it. */
function paintPosts(ctx, color, inSideWall) {
  if (inSideWall) ctx.transform(0, 1, 1, 0, 0, 0);
  for (const x of [0, 25]) rect(ctx, x, 0, 7, 32, IRON);
  for (const x of [0, 27]) rect(ctx, x, 0, 5, 32, color);
}

function paintLever(ctx, raised) {
  const { color } = PAINTS[raised];
  ctx.save();
  ctx.translate(16, 26);
  ctx.rotate(raised === GATES[0] ? -0.5 : 0.5);
  rect(ctx, -2, -18, 4, 18, IRON);
  circle(ctx, 0, -19, 7, IRON);
  circle(ctx, 0, -19, 5, color);
  ctx.restore();
  roundRect(ctx, 3, 21, 26, 10, [8, 8, 2, 2], IRON);
  roundRect(ctx, 5, 23, 22, 6, [6, 6, 1, 1], "#aeb6c4");
}
