// The pieces of the chart, each drawn in a cell of CELL units square.
import { COLORS, circle, polygon, rect, roundRect, text } from "../kit/canvas.js";

export const CELL = 40;
export const AFLOAT = { hull: "#c3cde3", deck: "#8794b5", turret: "#39425f" };
export const WRECKED = { hull: "#2a2f45", deck: "#4a5069", turret: "#e5484d" };

export function drawWater(ctx, cell) {
  rect(ctx, 0, 0, CELL, CELL, "#4a94cf");
  rect(ctx, 0.5, 0.5, CELL - 1, CELL - 1, "#1f6cb0");
  if ((cell * cell) % 11 > 3) return;
  const x = 6 + (cell % 3) * 6;
  const y = 10 + (cell % 4) * 5;
  rect(ctx, x, y, 11, 1.5, "#3580c2");
  rect(ctx, x + 6, y + 4, 9, 1.5, "#3580c2");
}

export function drawIsland(ctx) {
  circle(ctx, 20, 20, 19, "#55b4d6");
  circle(ctx, 17, 22, 13, "#f0dca4");
  circle(ctx, 24, 17, 12, "#f0dca4");
  circle(ctx, 17, 22, 8, "#3f9d4f");
  circle(ctx, 24, 16, 7, "#2f8442");
  circle(ctx, 19, 18, 4, "#63b356");
}

export function drawSplash(ctx) {
  rect(ctx, 0.5, 0.5, CELL - 1, CELL - 1, "#164f85");
  circle(ctx, 20, 20, 10, "#dcefff");
  circle(ctx, 20, 20, 7, "#164f85");
  circle(ctx, 20, 20, 3, "#dcefff");
}

/** A miss that shows how far off the nearest ship is. */
export function drawSounding(ctx, distance) {
  rect(ctx, 0.5, 0.5, CELL - 1, CELL - 1, "#164f85");
  circle(ctx, 20, 20, 18, "#dcefff");
  circle(ctx, 20, 20, 15.5, "#0e3459");
  text(ctx, String(distance), 20, 21, { size: distance > 9 ? 19 : 23, align: "center", bold: true });
}

export function drawFire(ctx) {
  const burst = (inner, outer) =>
    Array.from({ length: 18 }, (_, corner) => {
      const radius = corner % 2 ? inner : outer;
      return [20 + radius * Math.sin((corner * Math.PI) / 9), 20 - radius * Math.cos((corner * Math.PI) / 9)];
    });
  polygon(ctx, burst(11, 19), "#f2542d");
  polygon(ctx, burst(6, 11), COLORS.gold);
}

export function drawSight(ctx) {
  for (const edge of [1, CELL - 3]) {
    for (const along of [1, CELL - 11]) {
      rect(ctx, along, edge, 10, 2, COLORS.gold);
      rect(ctx, edge, along, 2, 10, COLORS.gold);
    }
  }
}

/** A ship of `length` cells, pointing right, with a turret in each. */
export function drawShip(ctx, length, { hull, deck, turret }) {
  const end = length * CELL;
  for (const [inset, color] of [
    [0, hull],
    [4, deck],
  ]) {
    const top = 6 + inset;
    const bottom = 34 - inset;
    ctx.beginPath();
    ctx.moveTo(18, top);
    ctx.lineTo(end - 30, top);
    ctx.quadraticCurveTo(end - 10 - inset, top, end - 2 - 1.5 * inset, 20);
    ctx.quadraticCurveTo(end - 10 - inset, bottom, end - 30, bottom);
    ctx.arc(18, 20, 14 - inset, Math.PI / 2, -Math.PI / 2);
    ctx.fillStyle = color;
    ctx.fill();
  }
  for (let x = 18; x < end; x += CELL) {
    circle(ctx, x, 20, 6, turret);
    roundRect(ctx, x, 18.5, 13, 3, 1, turret);
  }
}
