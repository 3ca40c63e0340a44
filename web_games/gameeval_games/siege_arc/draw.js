import { banner, circle, HUD_HEIGHT, hud, polygon, prerender, setUpCanvas, WIDTH } from "../kit/canvas.js";
import { drawBurst, drawGun, drawTarget } from "./art.js";
import { BALL_RADIUS, MAX_POWER, TARGET } from "./ballistics.js";
import { BURST_TICKS } from "./game.js";
import { drawReadings, keptShots, paintBadge, paintPanel, paintWind } from "./gauges.js";
import { FIELD_BOTTOM, paintScenery } from "./scenery.js";

const BANNER_Y = 140;
const OUTLINE = "#10142499";

/** A function that draws `game`. What stands still is painted again only when a shot starts or ends. */
export function createPainter(ctx, game) {
  const scenery = prerender((layer) => paintScenery(layer, game));
  const backdrop = setUpCanvas(document.createElement("canvas"));
  let paintedFor;
  return () => {
    const moment = `${game.shots.length} ${game.ball === null}`;
    if (moment !== paintedFor) paintBackdrop(backdrop, scenery, game);
    paintedFor = moment;

    ctx.drawImage(backdrop.canvas, 0, 0);
    for (const target of game.standing) if (target.road) drawTarget(ctx, target);
    if (game.ball) drawFlight(ctx, game.ball, keptShots(game).at(-1));
    drawGun(ctx, game.field.gun, game.angle, game.power / MAX_POWER);
    if (game.burst > 0) drawLanding(ctx, game.shots.at(-1).end, 1 - game.burst / BURST_TICKS);
    drawReadings(ctx, game);
    if (game.won) {
      const detail = `You needed ${game.shots.length} of your ${game.level.shots} shots.`;
      banner(ctx, true, "The camp has fallen!", detail, BANNER_Y);
    } else if (game.lost) {
      const detail = `You hit ${game.felled} of ${game.targets.length} targets.`;
      banner(ctx, false, "Out of shots", detail, BANNER_Y);
    }
  };
}

function paintBackdrop(ctx, scenery, game) {
  ctx.clearRect(0, 0, ctx.canvas.width, ctx.canvas.height);
  ctx.drawImage(scenery, 0, 0);
  paintWind(ctx, game);
  for (const target of game.targets) if (!target.road || !target.standing) drawTarget(ctx, target);
  const landed = keptShots(game).filter((shot) => shot.end);
  for (const shot of landed) drawTrail(ctx, shot, shot.number === game.shots.length ? 2 : 1.3);
  if (!game.ball && landed.at(-1)?.wagon) paintWagonOutline(ctx, landed.at(-1));
  for (const shot of landed) paintEnd(ctx, shot);
  paintPanel(ctx, game);
  const targets = `${game.felled}/${game.targets.length}`;
  hud(ctx, "Siege Arc", { Targets: targets, "Shots left": game.shotsLeft, Score: game.score });
}

function drawTrail(ctx, { trail, color }, radius) {
  for (const { x, y } of trail) if (y > HUD_HEIGHT + radius) circle(ctx, x, y, radius, color);
}

/** A dot where the ball burst, with the shot's number below it. One that left the field is marked at the edge. */
function paintEnd(ctx, shot) {
  const { x } = shot.end;
  const y = Math.max(shot.end.y, HUD_HEIGHT + 6);
  circle(ctx, x, y, 5, OUTLINE);
  circle(ctx, x, y, 3.5, shot.color);
  paintBadge(ctx, Math.max(10, Math.min(WIDTH - 10, x)), Math.min(y + 13, FIELD_BOTTOM - 7), shot);
}

/** The wagon has driven on by the time that a player looks, so show where it was as the ball burst. */
function paintWagonOutline(ctx, { wagon, color }) {
  const { halfWidth, height } = TARGET;
  ctx.strokeStyle = color;
  ctx.lineWidth = 2;
  ctx.setLineDash([4, 3]);
  ctx.strokeRect(Math.round(wagon.x) - halfWidth - 2, wagon.y - height - 3, 2 * halfWidth + 4, height + 3);
  ctx.setLineDash([]);
}

function drawFlight(ctx, { x, y }, shot) {
  drawTrail(ctx, shot, 2);
  if (y > HUD_HEIGHT + BALL_RADIUS) {
    circle(ctx, x, y, BALL_RADIUS + 1, shot.color);
    circle(ctx, x, y, BALL_RADIUS - 0.5, "#1b1d26");
  } else {
    // biome-ignore format: points read best in a row
    polygon(ctx, [[x - 6, HUD_HEIGHT + 10], [x, HUD_HEIGHT + 2], [x + 6, HUD_HEIGHT + 10]], shot.color);
  }
}

function drawLanding(ctx, end, part) {
  if (end.x > 0 && end.x < WIDTH) drawBurst(ctx, end, part);
}
