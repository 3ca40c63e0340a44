import { banner, COLORS, circle, hud, polygon, rect, roundRect, text } from "../kit/canvas.js";
import { DIRECTIONS, sameTile, slide } from "../kit/grid.js";
import { beamOf, inEarshot, poseAt } from "./guards.js";
import { EVERY_TILE, isCover, kindAt, PLANT, ROWS } from "./museum.js";
import { onTile, paintPlant, paintScenery, TILE } from "./scenery.js";

const LASER = { on: "#ff5cf0", off: "#8fa0c9" };

export function createPainter(ctx, heist) {
  const { map } = heist;
  const scenery = paintScenery(map);
  return () => {
    const { player, turn, routesHeard } = heist;
    ctx.drawImage(scenery, 0, 0);
    for (const tile of EVERY_TILE) {
      if (inEarshot(tile, player) || sameTile(tile, heist.entry)) continue;
      onTile(ctx, tile, () => rect(ctx, 0, 0, TILE, TILE, "#0e122077"));
    }
    for (const safe of heist.safes) onTile(ctx, safe, () => drawSafe(ctx, safe));
    if (heist.vault) onTile(ctx, heist.vault, () => drawVault(ctx, heist.vault));

    for (const tile of routesHeard.flatMap((route) => beamOf(map, poseAt(route, turn)))) {
      onTile(ctx, tile, () => rect(ctx, 0, 0, TILE, TILE, "#d9c67a"));
    }
    for (const laser of heist.lasersNow) onTile(ctx, laser.tiles[0], () => drawLaser(ctx, laser));
    const danger = heist.crosses;
    for (const tile of danger) onTile(ctx, tile, () => drawCross(ctx, 16, 16));
    for (const route of routesHeard) {
      const pose = poseAt(route, turn);
      const position = slide(poseAt(route, Math.max(0, turn - 1)), pose, heist.ticksSinceTurn);
      onTile(ctx, position, () => drawGuard(ctx, pose.facing));
    }

    onTile(ctx, slide(heist.cameFrom, player, heist.ticksSinceTurn), () => drawThief(ctx, heist));
    onTile(ctx, player, () => {
      if (kindAt(map, player) === PLANT) drawLeavesInFront(ctx);
      // The thief would cover the cross on his own tile.
      if (danger.some((tile) => sameTile(tile, player))) drawCross(ctx, 16, 22);
      if (heist.smokeTurns > 0) drawSmoke(ctx, heist.smokeTurns);
    });
    drawStatus(ctx, heist);
  };
}

function drawStatus(ctx, heist) {
  hud(ctx, "Night Heist", {
    Safes: `${heist.safesOpened}/${heist.safes.length}`,
    ...(heist.vault && { Bombs: heist.smokeBombs }),
    ...lootReading(heist),
    Turn: heist.turn,
  });
  const y = heist.player.y < ROWS / 2 ? 380 : 130;
  const tripped = heist.lasersNow.some(
    ({ on, tiles }) => on && tiles.some((tile) => sameTile(tile, heist.player)),
  );
  const cause = tripped ? "You tripped a laser" : "A guard spotted you";
  if (heist.caught) banner(ctx, false, "Caught!", `${cause} on turn ${heist.turn}.`, y);
  if (heist.escaped) banner(ctx, true, "Clean getaway!", `You stole the gem in ${heist.turn} turns.`, y);
}

function lootReading({ vault, hasKey, hasGem }) {
  if (vault && !hasGem) return { Key: hasKey ? "taken" : "not found" };
  return { Gem: hasGem ? "taken, get out!" : "not found" };
}

/** The ray across both tiles, and on the wall at one end a box that counts down to the next switch. */
function drawLaser(ctx, { tiles, on, turnsLeft }) {
  const [x, y] = [tiles[1].x - tiles[0].x, tiles[1].y - tiles[0].y];
  ctx.save();
  ctx.transform(x, y, y, x, 0, 0);
  if (on) {
    rect(ctx, 0, 11, 2 * TILE, 10, `${LASER.on}55`);
    rect(ctx, 0, 14, 2 * TILE, 4, LASER.on);
  } else {
    for (let dash = 2; dash < 2 * TILE; dash += 8) rect(ctx, dash, 15, 4, 2, LASER.off);
  }
  // A red cross would be lost on the ray, so the ray breaks where one is drawn.
  if (on && turnsLeft > 1) for (const middle of [16, 16 + TILE]) circle(ctx, middle, 16, 9, "#14161f");
  ctx.restore();
  // Below the middle wall the box goes at the far end, where no other laser's box can be.
  const along = y > 0 && tiles[0].y > ROWS / 2 ? 60 : -28;
  ctx.translate(16 + along * x, 16 + along * y);
  roundRect(ctx, -12, -12, 24, 24, 4, "#14161f");
  roundRect(ctx, -10, -10, 20, 20, 3, on ? LASER.on : "#14161f");
  text(ctx, String(turnsLeft), 0, 1, { color: on ? "#14161f" : COLORS.text, align: "center", bold: true });
}

function drawSmoke(ctx, turnsLeft) {
  for (const x of [2, 16, 30]) circle(ctx, x, 27, 8, "#dfe3ee");
  text(ctx, String(turnsLeft), 16, 28, { size: 14, color: "#14161f", align: "center", bold: true });
}

function drawVault(ctx, { open }) {
  roundRect(ctx, 0, 0, 32, 32, 4, "#f1f4fb");
  roundRect(ctx, 3, 3, 26, 26, 2, open ? "#14161f" : "#22b8d9");
  if (open) return;
  circle(ctx, 16, 12, 5, "#14161f");
  rect(ctx, 14, 14, 4, 11, "#14161f");
}

function drawCross(ctx, x, y) {
  ctx.beginPath();
  for (const lean of [-5, 5]) {
    ctx.moveTo(x - lean, y - 5);
    ctx.lineTo(x + lean, y + 5);
  }
  ctx.lineWidth = 3;
  ctx.strokeStyle = "#ff3b47";
  ctx.stroke();
}

function drawSafe(ctx, { open, contents }) {
  roundRect(ctx, 2, 2, 28, 28, 4, open ? "#8a7440" : COLORS.gold);
  roundRect(ctx, 5, 5, 22, 22, 2, open ? "#14161f" : "#c98f1f");
  if (!open) {
    circle(ctx, 16, 16, 7, "#3a2a10");
    circle(ctx, 16, 16, 4, "#fff1c4");
    rect(ctx, 15, 10, 2, 6, "#3a2a10");
  } else if (!contents.gem && !contents.key) {
    rect(ctx, 7, 7, 18, 18, "#f6f0dc");
    const { x, y } = contents.arrow;
    ctx.transform(x, y, -y, x, 16, 16);
    rect(ctx, -7, -2, 8, 4, "#1d2a5c");
    polygon(
      ctx,
      [
        [0, -7],
        [8, 0],
        [0, 7],
      ],
      "#1d2a5c",
    );
  }
}

function drawGuard(ctx, facing) {
  const { x, y } = DIRECTIONS[facing];
  roundRect(ctx, 6, 15, 20, 16, [7, 7, 3, 3], "#d8413f");
  rect(ctx, 6, 25, 20, 3, "#3a1518");
  circle(ctx, 16, 11, 7, y < 0 ? "#5b3a24" : "#ffd7b0");
  roundRect(ctx, 8, 1, 16, 7, 3, "#8f2027");
  if (y >= 0) {
    rect(ctx, 8 + 4 * x, 7, 16, 2, "#3a1518");
    for (const eye of [12, 18]) rect(ctx, eye + 2 * x, 11, 2, 2, "#22263a");
  }
  circle(ctx, 16 + 12 * x + 10 * y, 21 + 6 * y, 4, "#fff6c2");
}

function drawThief(ctx, { facing, hasGem, map, player }) {
  const { x } = DIRECTIONS[facing];
  circle(ctx, 16, 16, 16, isCover(map, player) ? COLORS.good : "#7fe3ff");
  circle(ctx, 16, 16, 14, "#20456b");
  roundRect(ctx, 8, 16, 16, 14, [6, 6, 3, 3], "#f1f4fb");
  for (const y of [20, 25]) rect(ctx, 8, y, 16, 3, "#14161f");
  circle(ctx, 16, 11, 7, "#ffd7b0");
  roundRect(ctx, 9, 2, 14, 5, [5, 5, 0, 0], "#14161f");
  rect(ctx, 9, 9, 14, 5, "#14161f");
  for (const eye of [12, 18]) rect(ctx, eye + x, 10, 2, 2, "#ffffff");
  if (hasGem)
    polygon(
      ctx,
      [
        [23, 1],
        [31, 1],
        [35, 6],
        [27, 15],
        [19, 6],
      ],
      "#ff6fd8",
    );
}

function drawLeavesInFront(ctx) {
  ctx.save();
  ctx.transform(1, 0, 0, 0.6, 0, 13);
  paintPlant(ctx);
  ctx.restore();
}
