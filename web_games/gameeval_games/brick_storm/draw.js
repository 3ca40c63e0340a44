import {
  banner,
  COLORS,
  circle,
  clear,
  hud,
  polygon,
  prerender,
  rect,
  roundRect,
  text,
} from "../kit/canvas.js";
import { BALL_RADIUS, BURST_TICKS, HAIL_RADIUS, PADDLE_TOP } from "./game.js";
import { BRICK, CRACKED, cornerOf, FIELD, GAP, ICE, LIGHTNING, STEEL, TOUGH, WIDENER } from "./wall.js";

const ROW_COLORS = ["#e85d8a", "#d962ad", "#c068cf", "#a271e6", "#8480f2", "#6a90f6", "#57a0f5", "#4bb0f0"];
const KIND_COLORS = {
  [TOUGH]: "#c9703c",
  [CRACKED]: "#c9703c",
  [LIGHTNING]: "#ffd84d",
  [WIDENER]: COLORS.good,
  [STEEL]: "#7d879c",
  [ICE]: "#c9f7f5",
};
const INK = "#1c1830";
const TRAIL_TICKS = 6;
// biome-ignore format: points read best in a row
const BOLT = [[34, 2], [23, 13], [29, 13], [26, 20], [37, 9], [31, 9]];
// biome-ignore format: points read best in a row
const ARROWS = [[14, 11], [22, 5], [22, 9], [38, 9], [38, 5], [46, 11], [38, 17], [38, 13], [22, 13], [22, 17]];
// biome-ignore format: points read best in a row
const CRACK = [[24, 1], [30, 1], [35, 8], [29, 13], [36, 21], [32, 21], [23, 13], [30, 8]];
// biome-ignore format: points read best in a row
const WIND_ARROW = [[-34, -3], [14, -3], [14, -12], [34, 0], [14, 12], [14, 3], [-34, 3]];
const DARK_ICE = "#1597a8";

const colorOf = (kind, row) => KIND_COLORS[kind] ?? ROW_COLORS[row];

/** A function that draws `game`. The wall is painted again only when it has changed. */
export function createPainter(ctx, game) {
  let backdrop;
  let paintedFor;
  return () => {
    const wall = game.wall.join();
    if (wall !== paintedFor) backdrop = prerender((layer) => paintBackdrop(layer, game.wall));
    paintedFor = wall;

    ctx.drawImage(backdrop, 0, 0);
    if (game.wind) drawWind(ctx, game.wind);
    for (const stone of game.hail) drawHailstone(ctx, stone, "#6fe9f0");
    for (const burst of game.bursts) drawBurst(ctx, burst);
    drawPaddle(ctx, game.paddle);
    if (game.balls > 0) drawBall(ctx, game);
    const { quota } = game.level;
    hud(ctx, "Brick Storm", { Bricks: `${game.broken}/${quota}`, Balls: game.balls, Score: game.score });
    if (game.won) banner(ctx, true, "The wall is breached!", `You broke ${game.broken} bricks.`, 360);
    else if (game.balls === 0)
      banner(ctx, false, "Out of balls", `You broke ${game.broken} of ${quota}.`, 360);
    else if (!game.served) text(ctx, "Space to serve", 320, 318, { size: 18, align: "center", bold: true });
  };
}

function paintBackdrop(ctx, wall) {
  clear(ctx, "#141731");
  for (let puff = 0; puff < 12; puff++) {
    circle(ctx, puff * 60, 470 + ((puff * 17) % 30), 62, "#1a1e3e");
    circle(ctx, puff * 60 - 10, 40 + ((puff * 13) % 20), 40, "#1f2448");
  }
  rect(ctx, 0, 40, 640, FIELD.top - 40, COLORS.line);
  for (const x of [0, FIELD.right]) {
    rect(ctx, x, 40, FIELD.left, 440, COLORS.line);
    for (let y = 64; y < 480; y += 44) rect(ctx, x + 8, y, 4, 20, "#4d5c8c");
  }
  for (const [y, row] of wall.entries()) {
    for (const [x, kind] of row.entries()) if (kind !== GAP) paintBrick(ctx, { x, y }, kind);
  }
}

function paintBrick(ctx, tile, kind) {
  const { x, y } = cornerOf(tile);
  ctx.translate(x, y);
  roundRect(ctx, 1, 1, BRICK.width - 2, BRICK.height - 2, 3, colorOf(kind, tile.y));
  rect(ctx, 3, 2, BRICK.width - 6, 2, "#ffffff55");
  rect(ctx, 2, BRICK.height - 4, BRICK.width - 4, 3, "#00000033");
  if (kind === LIGHTNING) polygon(ctx, BOLT, INK);
  if (kind === WIDENER) polygon(ctx, ARROWS, INK);
  if (kind === CRACKED) polygon(ctx, CRACK, INK);
  if (kind === TOUGH) for (const band of [12, 27, 42]) rect(ctx, band, 1, 6, BRICK.height - 2, "#7a3c1c");
  if (kind === STEEL) for (const rivet of [9, 51]) circle(ctx, rivet, 11, 3, "#39415a");
  if (kind === ICE) drawHailstone(ctx, { x: BRICK.width / 2, y: BRICK.height / 2 }, DARK_ICE);
  ctx.resetTransform();
}

function drawWind(ctx, wind) {
  for (const x of [110, 250, 390, 530]) {
    ctx.setTransform(wind, 0, 0, 1, x, 372);
    polygon(ctx, WIND_ARROW, "#46538f");
  }
  ctx.resetTransform();
}

/** A diamond, so that it is not taken for the ball. */
function drawHailstone(ctx, { x, y }, color) {
  const reach = HAIL_RADIUS + 1;
  // biome-ignore format: points read best in a row
  polygon(ctx, [[x, y - reach], [x + reach, y], [x, y + reach], [x - reach, y]], color);
}

function drawBurst(ctx, { tile, kind, age }) {
  const corner = cornerOf(tile);
  const [x, y] = [corner.x + BRICK.width / 2, corner.y + BRICK.height / 2];
  if (kind === LIGHTNING && age < BURST_TICKS / 2) {
    rect(ctx, x - 1.5 * BRICK.width, y - 2, 3 * BRICK.width, 4, "#fff3b8");
    rect(ctx, x - 2, y - 1.5 * BRICK.height, 4, 3 * BRICK.height, "#fff3b8");
  }
  const size = Math.ceil(6 * (1 - age / BURST_TICKS));
  for (let chip = -2; chip <= 2; chip++) {
    const fall = Math.round((age * age) / 8 - (age * (chip % 2)) / 2);
    rect(ctx, x + chip * (10 + age), y + fall, size, size, colorOf(kind, tile.y));
  }
}

function drawPaddle(ctx, { x, width }) {
  roundRect(ctx, x - width / 2, PADDLE_TOP, width, 14, 7, COLORS.gold);
  rect(ctx, x - width / 2 + 14, PADDLE_TOP, width - 28, 14, COLORS.text);
  rect(ctx, x - width / 2 + 14, PADDLE_TOP + 10, width - 28, 4, COLORS.muted);
}

/** A still picture must show where the ball is going: by dots ahead of it before the serve, then by a trail. */
function drawBall(ctx, { ball, served }) {
  for (let dot = 1; dot <= TRAIL_TICKS; dot++) {
    const ticks = served ? -dot : 2 * dot;
    const radius = served ? BALL_RADIUS - 0.8 * dot : 2;
    circle(ctx, ball.x + ball.vx * ticks, ball.y + ball.vy * ticks, radius, "#9fb4ff88");
  }
  circle(ctx, ball.x, ball.y, BALL_RADIUS + 1, "#ffffff");
}
