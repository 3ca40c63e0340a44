import { banner, COLORS, circle, clear, hud, prerender, rect, roundRect } from "../kit/canvas.js";
import { BLAST_TICKS, SHIELD_Y, SHIP_Y } from "./game.js";
import { KINDS, reflects } from "./raiders.js";
import { SPRITES } from "./sprites.js";

/** A function that draws `game`. */
export function createPainter(ctx, game) {
  const sky = prerender(paintSky);
  const hasMirrors = game.schedule.some(({ kind }) => kind === "mirror");
  return () => {
    const { ship, shields } = game;
    ctx.drawImage(sky, 0, 0);
    if (hasMirrors)
      for (let x = 4; x < 640; x += 20) rect(ctx, x, KINDS.mirror.mirrorUntil, 10, 2, "#6f7aa6");
    for (let layer = 0; layer < shields; layer++) {
      rect(ctx, 0, SHIELD_Y + 4 * layer, 640, 2, shields > 1 ? "#5fe0ff" : COLORS.bad);
    }
    for (const freighter of game.convoy?.freighters ?? []) drawFreighter(ctx, freighter);
    for (const { x, y } of game.bolts) roundRect(ctx, x - 2, y - 8, 4, 16, 2, "#9ff3ff");
    for (const bomb of game.bombs) drawBomb(ctx, bomb);
    for (const raider of game.raiders) drawRaider(ctx, raider);
    if (ship.grace > 0) circle(ctx, ship.x, SHIP_Y, 27, "#5fe0ff55");
    drawSprite(ctx, "ship", ship.x, SHIP_Y);
    for (const blast of game.blasts) drawBlast(ctx, blast);

    hud(ctx, "Star Guard", { Raiders: game.remaining, Shields: shields, Score: game.score });
    const tally = `You shot down ${game.destroyed} of ${game.total} raiders.`;
    if (game.won) banner(ctx, true, "The planet is safe!", tally);
    else if (shields === 0) banner(ctx, false, "Shields down", tally);
  };
}

function paintSky(ctx) {
  clear(ctx, "#0a0d1f");
  for (let star = 1; star < 90; star++) {
    const size = star % 6 === 0 ? 2 : 1;
    const color = star % 3 === 0 ? "#8f9bc9" : "#4a5485";
    rect(ctx, (star * star * 37 + star * 101) % 641, 40 + ((star * 173) % 409), size, size, color);
  }
  circle(ctx, 536, 150, 40, "#161b38");
  circle(ctx, 524, 138, 9, "#11152e");
  circle(ctx, 552, 164, 6, "#11152e");
  circle(ctx, 320, 3460, 3004, "#16305e");
  circle(ctx, 320, 3460, 2996, "#2468b8");
  roundRect(ctx, 190, 471, 90, 20, 9, "#3fa66b");
  roundRect(ctx, 330, 469, 60, 20, 9, "#3fa66b");
  roundRect(ctx, 420, 474, 80, 20, 9, "#3fa66b");
}

function drawSprite(ctx, name, x, y) {
  ctx.translate(x, y);
  SPRITES[name](ctx);
  ctx.resetTransform();
}

function drawFreighter(ctx, { x, y, heading }) {
  ctx.setTransform(heading, 0, 0, 1, Math.round(x), y);
  SPRITES.freighter(ctx);
  ctx.resetTransform();
}

function drawRaider(ctx, { kind, x, y, hull }) {
  drawSprite(ctx, kind, x, y);
  if (reflects({ kind, y })) drawSprite(ctx, "mirrorShield", x, y);
  const full = KINDS[kind].hull;
  if (full === 1) return;
  for (let pip = 0; pip < full; pip++) {
    rect(ctx, x - 5 * full + 10 * pip + 1, y - 26, 8, 4, pip < hull ? COLORS.gold : COLORS.line);
  }
}

/** The tail lets a still picture show where the bomb is going. */
function drawBomb(ctx, { x, y, drift }) {
  for (const back of [2, 4, 6]) circle(ctx, x - drift * back, y - 4 * back, 5 - back / 2, "#ff5ad188");
  circle(ctx, x, y, 6, "#ff5ad1");
  circle(ctx, x, y, 3, "#ffffff");
}

function drawBlast(ctx, { x, y, size, age }) {
  const part = age / BLAST_TICKS;
  circle(ctx, x, y, 0.6 * size * (1 - part), "#fff0c0");
  for (let spark = 0; spark < 8; spark++) {
    const [angle, away] = [(spark * Math.PI) / 4, size * (0.4 + part)];
    circle(ctx, x + away * Math.cos(angle), y + away * Math.sin(angle), (size / 7) * (1 - part), COLORS.gold);
  }
}
