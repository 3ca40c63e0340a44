// The gun and the targets. A target is drawn about the middle of its base.
import { circle, polygon, rect, roundRect } from "../kit/canvas.js";
import { BLAST_RADIUS, TARGET } from "./ballistics.js";

const RED = "#e5383b";
const CLOTH = "#fff4e6";
const IRON = "#1b1d26";
const WOOD = "#b57a3c";

/** `charge` is from 0 to 1. */
export function drawGun(ctx, { x, y }, angle, charge) {
  ctx.translate(x, y);
  ctx.rotate((-angle * Math.PI) / 180);
  roundRect(ctx, -12, -8, 40, 16, [8, 3, 3, 8], "#5c4310");
  roundRect(ctx, -11, -7, 38, 14, [7, 2, 2, 7], "#e0ac3f");
  rect(ctx, -5, -5, 30, 2, "#ffe9a8");
  for (const band of [8, 25]) roundRect(ctx, band, -9, 4, 18, 1, "#9c701c");
  if (charge > 0) circle(ctx, 32, 0, 2 + 5 * charge, "#ff8a3d");
  ctx.resetTransform();
  // biome-ignore format: points read best in a row
  polygon(ctx, [[x - 26, y + 16], [x - 26, y + 11], [x, y - 1], [x + 5, y + 8], [x - 16, y + 16]], "#6e4420");
  drawWheel(ctx, x, y + 6, 10);
}

function drawWheel(ctx, x, y, radius) {
  circle(ctx, x, y, radius, IRON);
  circle(ctx, x, y, radius * 0.76, WOOD);
  circle(ctx, x, y, radius * 0.26, IRON);
}

export function drawTarget(ctx, target) {
  ctx.translate(Math.round(target.x), target.y);
  if (!target.standing) drawAshes(ctx);
  else if (target.road) drawWagon(ctx, target.heading);
  else drawTent(ctx);
  ctx.resetTransform();
}

// biome-ignore format: points read best in a row
function drawTent(ctx) {
  const { halfWidth: half, height } = TARGET;
  polygon(ctx, [[-half - 1, 0], [-half - 1, -12], [0, -height - 3], [half + 1, -12], [half + 1, 0]], IRON);
  polygon(ctx, [[-half, 0], [-half, -11], [0, -height - 1], [half, -11], [half, 0]], RED);
  polygon(ctx, [[-8, 0], [-8, -11], [0, -height - 1], [8, -11], [8, 0]], CLOTH);
  polygon(ctx, [[-3, 0], [-3, -11], [0, -height - 1], [3, -11], [3, 0]], RED);
  polygon(ctx, [[-4, 0], [0, -10], [4, 0]], IRON);
}

function drawWagon(ctx, heading) {
  const { halfWidth: half, height } = TARGET;
  roundRect(ctx, -half - 1, -height - 1, 2 * half + 2, 19, [7, 7, 0, 0], IRON);
  roundRect(ctx, -half, -height, 2 * half, 14, [6, 6, 0, 0], RED);
  for (const x of [-8, 3]) rect(ctx, x, -height, 5, 14, CLOTH);
  rect(ctx, -half, -9, 2 * half, 4, WOOD);
  for (const x of [-8, 8]) drawWheel(ctx, x, -4, 4.5);
  drawArrow(ctx, 0, -height - 10, 20 * heading, CLOTH);
}

// biome-ignore format: points read best in a row
function drawAshes(ctx) {
  polygon(ctx, [[-13, 0], [-7, -4], [-2, -3], [3, -6], [13, 0]], "#2a2730");
  polygon(ctx, [[-8, -1], [-3, -11], [-1, -10], [-5, -1]], "#2a2730");
}

/** A level arrow with its middle at `x`, `y`. It points left if `length` is below 0. */
export function drawArrow(ctx, x, y, length, color) {
  const tip = x + length / 2;
  const neck = tip - 8 * Math.sign(length);
  rect(ctx, x - length / 2, y - 2, neck - x + length / 2, 4, color);
  // biome-ignore format: points read best in a row
  polygon(ctx, [[neck, y - 6], [tip, y], [neck, y + 6]], color);
}

/** `part` runs from 0 to 1. */
export function drawBurst(ctx, { x, y }, part) {
  ctx.globalAlpha = 1 - part * part;
  circle(ctx, x, y, BLAST_RADIUS * (0.8 + 0.6 * part), "#ff8a3d");
  circle(ctx, x, y, BLAST_RADIUS * 0.6 * (1 - part), "#fff3b8");
  for (let chip = -3; chip <= 3; chip++) {
    const lift = (46 - 8 * Math.abs(chip)) * (0.3 + part) - 32 * part * part;
    rect(ctx, x + chip * (6 + 8 * part), y - 4 - lift, 3, 3, "#ffd08a");
  }
  ctx.globalAlpha = 1;
}
