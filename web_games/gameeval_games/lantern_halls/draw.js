import { banner, COLORS, circle, HEIGHT, hud, rect, text, WIDTH } from "../kit/canvas.js";
import { drawSprite, LANTERN, THINGS } from "./sprites.js";
import { CROWN } from "./tiles.js";
import { HORIZON, VIEW_BOTTOM, View } from "./view.js";

const HINT = "W A S D: walk     Drag: turn     L: lock the mouse";

/** A function that draws `game`, if its picture has changed. */
export function createPainter(ctx, game) {
  const view = new View(ctx, game);
  let drawnFor;
  return () => {
    if (game.changes === drawnFor) return;
    drawnFor = game.changes;
    // This tells the browser that it need not paint what was drawn before.
    ctx.clearRect(0, 0, WIDTH, HEIGHT);
    view.draw();
    circle(ctx, WIDTH / 2, HORIZON, 3.5, COLORS.background);
    circle(ctx, WIDTH / 2, HORIZON, 2, COLORS.text);
    hud(ctx, "Lantern Halls", readings(game));
    drawFooter(ctx, game);
    if (game.escaped) banner(ctx, true, "Daylight!", `You got out with ${game.oil} oil to spare.`);
    if (game.isOutOfOil) banner(ctx, false, "Lost in the dark", "Your lantern has run out of oil.");
  };
}

function readings({ level, halls, hallsVisited, gems, hasCrown, oil }) {
  return {
    Halls: `${hallsVisited}/${halls.length}`,
    ...(level.gems > 0 && { Gems: `${gems}/${level.gems}` }),
    ...(level.crown && { Crown: `${Number(hasCrown)}/1` }),
    Oil: oil,
  };
}

/** The bar along the bottom: news, what the player carries, and the lantern with its oil. */
function drawFooter(ctx, { news, keys, hasCrown, oil, level }) {
  const middle = (VIEW_BOTTOM + HEIGHT) / 2 + 1;
  rect(ctx, 0, VIEW_BOTTOM, WIDTH, HEIGHT - VIEW_BOTTOM, COLORS.panel);
  rect(ctx, 0, VIEW_BOTTOM, WIDTH, 2, COLORS.line);
  text(ctx, news || HINT, 14, middle, { size: 14, color: news ? COLORS.gold : COLORS.muted });
  for (const [index, kind] of [...keys, ...(hasCrown ? [CROWN] : [])].entries()) {
    drawSprite(ctx, THINGS[kind], 514 - 34 * index, middle, 54);
  }
  drawSprite(ctx, LANTERN.slice(1), 552, middle + 4, 80);
  const share = oil / level.oil;
  rect(ctx, 566, middle - 5, 60, 10, COLORS.line);
  rect(ctx, 566, middle - 5, Math.ceil(60 * share), 10, share > 0.2 ? COLORS.gold : COLORS.bad);
}
