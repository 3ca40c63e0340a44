import {
  banner,
  COLORS,
  circle,
  clear,
  HEIGHT,
  hud,
  polygon,
  prerender,
  rect,
  roundRect,
  text,
  WIDTH,
} from "../kit/canvas.js";
import { beside, DIRECTIONS, slide, tileDrawer, tilesIn } from "../kit/grid.js";

const TILE = 50;
const WOOD = { edge: "#6b3f18", frame: "#e0a552", planks: "#b97c35" };
const PLACED = { edge: "#14573f", frame: "#6fe0a4", planks: "#35a86e" };
const CORNERED = { edge: "#5e1a1c", frame: "#f0837c", planks: "#bf4a47" };
const PLAIN_TARGET = { mark: "#1e9e62", ground: "#b4e6cb" };
const STARRED_TARGET = { mark: "#7a2fd0", ground: "#ddc6f7" };

export function createPainter(ctx, puzzle) {
  const [columns, rows] = [puzzle.map[0].length, puzzle.map.length];
  const onTile = tileDrawer((WIDTH - columns * TILE) / 2, (HEIGHT + 16 - rows * TILE) / 2, TILE);
  const scenery = prerender((layer) => {
    clear(layer);
    for (const tile of tilesIn({ left: 0, top: 0, right: columns - 1, bottom: rows - 1 })) {
      onTile(layer, tile, () => paintTile(layer, puzzle, tile));
    }
  });

  return () => {
    const { now, before, ticksSinceMove } = puzzle;
    ctx.drawImage(scenery, 0, 0);
    now.crates.forEach((crate, index) => {
      const position = slide(before.crates[index], crate, ticksSinceMove);
      onTile(ctx, position, () => drawCrate(ctx, crateColors(puzzle, crate)));
      if (index < puzzle.starred) onTile(ctx, position, () => drawBadge(ctx));
    });
    onTile(ctx, slide(before.player, now.player, ticksSinceMove), () => drawRobot(ctx, puzzle.facing));
    drawStatus(ctx, puzzle);
  };
}

function crateColors(puzzle, crate) {
  if (puzzle.isPlaced(crate)) return PLACED;
  return puzzle.isCornered(crate) ? CORNERED : WOOD;
}

function drawStatus(ctx, puzzle) {
  const { crates, pushes } = puzzle.now;
  hud(ctx, "Crate Shift", { Placed: `${puzzle.placed}/${crates.length}`, Pushes: pushes, Par: puzzle.par });
  const stuck = crates.some((crate) => puzzle.isCornered(crate));
  const help = `${stuck ? "A crate is stuck in a corner!" : "Arrows: move and push"}    Z: undo    R: restart`;
  text(ctx, help, WIDTH / 2, 465, { size: 14, color: stuck ? COLORS.bad : COLORS.muted, align: "center" });
  if (puzzle.solved)
    banner(ctx, true, "All crates stowed!", `${pushes} pushes, with a par of ${puzzle.par}.`);
}

function paintTile(ctx, puzzle, tile) {
  if (puzzle.isWall(tile)) return paintWall(ctx, !puzzle.isWall(beside(tile, "down")));
  rect(ctx, 0, 0, TILE, TILE, "#aeb6c4");
  rect(ctx, 1, 1, TILE - 2, TILE - 2, (tile.x + tile.y) % 2 ? "#c9cfda" : "#c2c9d5");
  if (puzzle.isIce(tile)) paintIce(ctx);
  if (puzzle.isWall(beside(tile, "up"))) rect(ctx, 0, 0, TILE, 6, "#1a213626");
  if (!puzzle.isTarget(tile)) return;
  const hasStar = puzzle.hasStar(puzzle.targets, tile);
  const { mark, ground } = hasStar ? STARRED_TARGET : PLAIN_TARGET;
  // The corners reach the tile's edge, so that a target still shows under the robot.
  rect(ctx, 2, 2, 46, 46, mark);
  rect(ctx, 6, 6, 38, 38, ground);
  rect(ctx, 16, 2, 18, 46, ground);
  rect(ctx, 2, 16, 46, 18, ground);
  if (hasStar) drawStar(ctx, mark);
  else circle(ctx, 25, 25, 7, mark);
}

function paintIce(ctx) {
  rect(ctx, 0, 0, TILE, TILE, "#3fb4ea");
  rect(ctx, 2, 2, TILE - 4, TILE - 4, "#8fdcff");
  ctx.beginPath();
  for (const [x, y, length] of [
    [8, 24, 15],
    [12, 38, 26],
    [29, 42, 13],
  ]) {
    ctx.moveTo(x, y);
    ctx.lineTo(x + length, y - length);
  }
  ctx.lineWidth = 3;
  ctx.strokeStyle = "#ffffff";
  ctx.stroke();
}

function drawBadge(ctx) {
  circle(ctx, 25, 25, 15, STARRED_TARGET.mark);
  drawStar(ctx, "#ffffff");
}

function drawStar(ctx, color) {
  const points = Array.from({ length: 10 }, (_, corner) => {
    const [radius, angle] = [corner % 2 ? 5.5 : 13, (corner * Math.PI) / 5];
    return [25 + radius * Math.sin(angle), 25 - radius * Math.cos(angle)];
  });
  polygon(ctx, points, color);
}

function paintWall(ctx, facesFloor) {
  rect(ctx, 0, 0, TILE, TILE, "#2c3757");
  rect(ctx, 2, 2, 46, 46, "#3d4b75");
  for (const x of [7, 40]) for (const y of [7, 40]) rect(ctx, x, y, 3, 3, "#6476ab");
  if (!facesFloor) return;
  rect(ctx, 0, 40, TILE, 10, "#20263c");
  for (const x of [0, 25])
    polygon(
      ctx,
      [
        [x, 50],
        [x + 10, 40],
        [x + 22, 40],
        [x + 12, 50],
      ],
      "#d9ae3f",
    );
}

function drawCrate(ctx, { edge, frame, planks }) {
  roundRect(ctx, 3, 3, 44, 44, 4, edge);
  roundRect(ctx, 5, 5, 40, 40, 3, frame);
  rect(ctx, 11, 11, 28, 28, edge);
  for (const x of [12, 21, 30]) rect(ctx, x, 12, 8, 26, planks);
  polygon(
    ctx,
    [
      [11, 34],
      [34, 11],
      [39, 11],
      [39, 16],
      [16, 39],
      [11, 39],
    ],
    frame,
  );
  for (const x of [7, 41]) for (const y of [7, 41]) rect(ctx, x, y, 2, 2, edge);
}

function drawRobot(ctx, facing) {
  const { x, y } = DIRECTIONS[facing];
  ctx.transform(x, y, -y, x, TILE / 2, TILE / 2);
  for (const side of [-19, 11]) roundRect(ctx, -18, side, 30, 8, 3, "#20263c");
  for (const side of [-9, 5]) rect(ctx, 10, side, 9, 4, "#59637f");
  roundRect(ctx, 18, -14, 5, 28, 2, "#ff8a3d");
  roundRect(ctx, -16, -14, 30, 28, 8, "#2f7fe0");
  roundRect(ctx, -2, -10, 13, 20, 5, "#10203f");
  for (const side of [-4, 4]) circle(ctx, 5, side, 3, "#9df0ff");
  circle(ctx, -9, 0, 3, COLORS.gold);
}
