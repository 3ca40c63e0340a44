import { banner, circle, clear, hud, prerender, rect, roundRect } from "../kit/canvas.js";
import { leftOf, SEA_Y, VIEW_WIDTH } from "./course.js";
import { PLANK_TICKS } from "./game.js";
import { drawRabbit, SPRITES, shape } from "./sprites.js";

/** A function that draws `game`. */
export function createPainter(ctx, game) {
  const sky = prerender(paintSky);
  return () => {
    const drift = Math.round(game.camera / 5) % VIEW_WIDTH;
    for (const x of [0, VIEW_WIDTH]) ctx.drawImage(sky, x - drift, 0);
    for (const box of game.course) if (!game.gone.has(box)) drawBox(ctx, box, game);
    drawHero(ctx, game);
    drawSea(ctx, game.camera);

    const cliffs = `${game.reached}/${game.cliffs.length - 1}`;
    hud(ctx, "Cliff Hopper", { Cliffs: cliffs, Gems: game.gems, Lives: game.lives });
    if (game.won) banner(ctx, true, "You reached the flag!", `Score: ${game.score}`, 120);
    else if (game.lives === 0) banner(ctx, false, "Out of lives", `Cliffs reached: ${cliffs}`, 120);
  };
}

/** The two sides match, so that it can be repeated. */
function paintSky(ctx) {
  for (const [band, color] of ["#8ecdf2", "#9dd5f4", "#aeddf5", "#c0e5f5"].entries()) {
    if (band === 0) clear(ctx, color);
    else rect(ctx, 0, 50 + 80 * band, VIEW_WIDTH, 480, color);
  }
  circle(ctx, 520, 104, 30, "#fff6cf");
  for (let cloud = 0; cloud < 3; cloud++) {
    const [x, y] = [40 + 190 * cloud, 100 + ((cloud * 47) % 70)];
    roundRect(ctx, x, y, 96, 20, 10, "#e4f4fd");
    roundRect(ctx, x + 20, y - 14, 46, 28, 14, "#e4f4fd");
  }
  shape(ctx, "#a3cbe6", 0, 480, 0, 340, 110, 250, 220, 350, 350, 230, 470, 340, 550, 290, 640, 340, 640, 480);
  shape(ctx, "#8fbcdc", 0, 480, 0, 390, 80, 410, 200, 350, 330, 420, 460, 360, 560, 365, 640, 390, 640, 480);
}

function drawBox(ctx, box, { camera, course, hero, time }) {
  const left = Math.round(leftOf(box, time)) - camera;
  if (left >= VIEW_WIDTH || left + box.width <= 0) return;
  ctx.translate(left, box.y);
  SPRITES[box.kind](ctx, box, {
    time,
    isSolid: box.kind === hero.solid,
    heading: Math.sign(leftOf(box, time + 1) - leftOf(box, time)),
    strain: course[hero.footing] === box ? hero.stood / PLANK_TICKS : 0,
  });
  ctx.resetTransform();
}

function drawHero(ctx, { hero, camera, facing, running, time, hurt }) {
  const isAloft = hero.footing < 0;
  const stride = isAloft ? 3 : running ? 2 * (Math.floor(time / 4) % 2) : 0;
  ctx.setTransform(facing, 0, 0, 1, Math.round(hero.x) - camera, Math.round(hero.y));
  drawRabbit(ctx, { stride, rising: hero.vy < 0, isHurt: hurt > 0 });
  ctx.resetTransform();
}

function drawSea(ctx, camera) {
  rect(ctx, 0, SEA_Y, VIEW_WIDTH, 480 - SEA_Y, "#2277c4");
  for (let x = -(camera % 48); x < VIEW_WIDTH; x += 48) {
    rect(ctx, x, SEA_Y - 2, 28, 4, "#dff3ff");
    rect(ctx, x + 22, SEA_Y + 14, 18, 2, "#5aa5e3");
  }
}
