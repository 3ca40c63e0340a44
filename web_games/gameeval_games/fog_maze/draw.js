import { banner, COLORS, circle, clear, hud, polygon, rect, roundRect } from "../kit/canvas.js";
import { DIRECTIONS, slide } from "../kit/grid.js";
import { gearReadings } from "./fittings.js";
import { ROWS } from "./maze.js";
import { onTile, paintScenery } from "./scenery.js";

/** A function that draws `maze`. The scenery is painted again only for other lit rooms or gear. */
export function createPainter(ctx, maze) {
  let scenery;
  let paintedFor;
  return () => {
    const view = [...maze.litRooms.map((room) => room.number), maze.gear.keys, maze.gear.raised].join();
    if (view !== paintedFor) scenery = paintScenery(maze);
    paintedFor = view;

    clear(ctx);
    ctx.drawImage(scenery, 0, 0);
    onTile(ctx, slide(maze.cameFrom, maze.player, maze.ticksSinceMove), () => drawExplorer(ctx, maze.facing));
    if (maze.chestSeen) onTile(ctx, maze.chest, () => drawChest(ctx, maze.opened));
    hud(ctx, "Fog Maze", {
      ...gearReadings(maze),
      Rooms: `${maze.roomsVisited}/${maze.rooms.length}`,
      Steps: maze.steps,
    });
    if (maze.opened) {
      const clearOfChest = maze.chest.y < ROWS / 2 ? 380 : 140;
      banner(ctx, true, "Treasure found!", `You opened the chest in ${maze.steps} steps.`, clearOfChest);
    }
  };
}

function drawExplorer(ctx, facing) {
  const { x, y } = DIRECTIONS[facing];
  const lantern = facing === "left" ? 4 : 28;
  circle(ctx, 16, 16, 23, "#fff2b833");
  roundRect(ctx, 6, 26, 20, 5, 3, "#4a2c1a55");
  polygon(
    ctx,
    [
      [11, 11],
      [21, 11],
      [26, 28],
      [6, 28],
    ],
    "#0f8f8f",
  );
  rect(ctx, 9, 21, 14, 2, "#0a5c66");
  circle(ctx, 16, 9, 8, "#0f8f8f");
  if (y >= 0) {
    circle(ctx, 16 + 2 * x, 9, 5, "#ffe0bd");
    for (const eye of [13, 17]) rect(ctx, eye + 3 * x, 8, 2, 3, "#22263a");
  }
  roundRect(ctx, lantern - 4, 16, 8, 11, 2, "#3a2a20");
  rect(ctx, lantern - 2, 18, 4, 7, "#fff0a0");
}

function drawChest(ctx, opened) {
  roundRect(ctx, 1, 4, 30, 26, 5, "#4a1512");
  roundRect(ctx, 3, 6, 26, 9, 4, opened ? "#2b0c0a" : "#d9483b");
  rect(ctx, 3, 17, 26, 11, "#b0322a");
  for (const x of [6, 23]) rect(ctx, x, opened ? 17 : 6, 3, opened ? 11 : 22, COLORS.gold);
  if (opened) for (const x of [9, 16, 23]) circle(ctx, x, x === 16 ? 10 : 13, 4, "#ffe680");
  roundRect(ctx, 12, 12, 8, 10, 2, COLORS.gold);
  rect(ctx, 15, 18, 2, 2, "#4a1512");
}
