// The panel along the bottom, with the angle, the power and the log of shots, and the wind's gauge.
import { COLORS, circle, HEIGHT, rect, roundRect, text, WIDTH } from "../kit/canvas.js";
import { drawArrow } from "./art.js";
import { MAX_POWER } from "./ballistics.js";
import { SHOTS_KEPT } from "./game.js";
import { FIELD_BOTTOM } from "./scenery.js";

const SHOT_COLORS = ["#ffe14d", "#5ff2ff", "#ff9ee8", "#b6ff7a"];
const LABEL = { size: 12, color: COLORS.muted };
const READING = { size: 20, bold: true };
const DIAL = { x: 14, y: 468, radius: 50 };
const BAR = { x: 140, y: 442, width: 150, height: 14 };

/** The shots that are still on show, oldest first, each with its `number` and `color`. */
export function keptShots({ shots }) {
  const numbered = shots.map((shot, index) => ({
    ...shot,
    number: index + 1,
    color: SHOT_COLORS[index % SHOT_COLORS.length],
  }));
  return numbered.slice(-SHOTS_KEPT);
}

/** The parts that change only with a shot. */
export function paintPanel(ctx, game) {
  rect(ctx, 0, FIELD_BOTTOM, WIDTH, HEIGHT - FIELD_BOTTOM, COLORS.panel);
  rect(ctx, 0, FIELD_BOTTOM, WIDTH, 2, COLORS.line);
  for (const x of [126, 306]) rect(ctx, x, FIELD_BOTTOM, 2, HEIGHT - FIELD_BOTTOM, COLORS.line);

  for (let angle = 0; angle <= 90; angle += 15) drawSpoke(ctx, angle, DIAL.radius - 6, COLORS.muted);
  text(ctx, "Angle", 74, 424, LABEL);

  text(ctx, "Power", BAR.x, 424, LABEL);
  rect(ctx, BAR.x, BAR.y, BAR.width, BAR.height, COLORS.background);
  for (const power of [0, 25, 50, 75, 100]) {
    rect(ctx, Math.round(barX(power)), BAR.y + BAR.height, 1, 4, COLORS.muted);
    text(ctx, String(power), barX(power), 469, { ...LABEL, size: 11, align: "center" });
  }

  const shots = keptShots(game);
  for (const { power, color } of shots) rect(ctx, Math.round(barX(power)) - 1, BAR.y - 5, 2, 19, color);
  for (const [row, shot] of shots.entries()) paintLogRow(ctx, shot, 417 + 17 * row, game.level);
  if (shots.length === 0) {
    text(ctx, "Up and Down aim.", 474, 432, { size: 14, align: "center" });
    text(ctx, "Hold Space to charge. Let go to fire.", 474, 454, { size: 14, align: "center" });
  }
}

const barX = (power) => BAR.x + (BAR.width * power) / MAX_POWER;

function paintLogRow(ctx, shot, y, level) {
  const value = { size: 13, bold: true, color: shot.color };
  paintBadge(ctx, 326, y, shot);
  text(ctx, "angle", 342, y, LABEL);
  text(ctx, String(shot.angle), 380, y, value);
  text(ctx, "power", 410, y, LABEL);
  text(ctx, String(shot.power), 452, y, value);
  if (!shot.end) return;
  if (level.wind === "shown") {
    text(ctx, "wind", 488, y, LABEL);
    drawArrow(ctx, 531, y, 16 * Math.sign(shot.wind), shot.color);
    text(ctx, String(Math.abs(shot.wind)), 544, y, value);
  } else {
    text(ctx, String(shot.ticks), 518, y, { ...value, align: "right" });
    text(ctx, "ticks", 523, y, LABEL);
  }
  const color = shot.hit ? COLORS.good : COLORS.text;
  text(ctx, shot.hit ? "HIT" : "miss", 584, y, { size: 13, bold: shot.hit, color });
}

/** A shot's number on its colour. */
export function paintBadge(ctx, x, y, { number, color }) {
  roundRect(ctx, x - 10, y - 7, 20, 14, 4, color);
  text(ctx, String(number), x, y + 1, { size: 12, bold: true, color: COLORS.background, align: "center" });
}

export function paintWind(ctx, { level, wind }) {
  roundRect(ctx, 8, 48, 150, 28, 8, COLORS.panel);
  text(ctx, "Wind", 18, 63, { ...LABEL, size: 14 });
  if (level.wind === "shown") {
    drawArrow(ctx, 94, 62, Math.sign(wind) * (10 + 8 * Math.abs(wind)), COLORS.gold);
    text(ctx, String(Math.abs(wind)), 132, 63, READING);
  } else text(ctx, level.wind === "none" ? "calm" : "unknown", 64, 63, { bold: true });
}

export function drawReadings(ctx, { angle, power }) {
  drawSpoke(ctx, angle, 0, COLORS.gold);
  circle(ctx, DIAL.x, DIAL.y, 4, COLORS.gold);
  text(ctx, `${angle}°`, 74, 448, READING);
  rect(ctx, BAR.x, BAR.y + 2, barX(power) - BAR.x, BAR.height - 4, "#ff8a3d");
  text(ctx, String(power), BAR.x + 46, 423, READING);
}

/** A line from `from` pixels out to the dial's rim. */
function drawSpoke(ctx, angle, from, color) {
  ctx.translate(DIAL.x, DIAL.y);
  ctx.rotate((-angle * Math.PI) / 180);
  rect(ctx, from, -1, DIAL.radius - from, 2, color);
  ctx.resetTransform();
}
