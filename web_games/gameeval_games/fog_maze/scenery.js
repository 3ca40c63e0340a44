import { circle, clear, polygon, prerender, rect, roundRect, text } from "../kit/canvas.js";
import { DIRECTIONS, tileDrawer } from "../kit/grid.js";
import { paintFitting } from "./fittings.js";
import { GATES, LOCKS } from "./gates.js";
import { DOOR, EVERY_TILE, inRoom, PILLAR, WALL } from "./maze.js";

const TILE = 32;
export const onTile = tileDrawer(16, 52, TILE);

const FOG = "#171c30";
const CLOUD = "#1e253e";
const FLOORS = [
  ["#d2b183", "#c9a778"],
  ["#cf9f7c", "#c69471"],
  ["#c4b486", "#baaa7b"],
  ["#d6ba98", "#cdb08d"],
];

/** The clear rooms and the fog round them. Nothing under the fog has any effect on the picture. */
export function paintScenery({ map, clearRooms, litRooms, gear }) {
  const within = (rooms) => (tile) => rooms.some((room) => inRoom(room, tile, 1));
  const isClear = within(clearRooms);
  const isLit = within(litRooms);
  return prerender((ctx) => {
    paintFog(ctx);
    const tiles = EVERY_TILE.filter(isClear);
    for (const tile of tiles) onTile(ctx, tile, () => paintTile(ctx, map, tile, clearRooms));
    for (const room of clearRooms) decorate(ctx, map, room);
    for (const tile of tiles) {
      const { x, y } = tile;
      onTile(ctx, tile, () => paintFitting(ctx, map[y][x], gear, map[y - 1]?.[x] === WALL));
      onTile(ctx, tile, () => {
        if (!isLit(tile)) rect(ctx, 0, 0, TILE, TILE, "#12162c55");
      });
    }
    for (const tile of EVERY_TILE.filter((each) => !isClear(each))) paintFogEdge(ctx, tile, isClear);
  });
}

function paintFog(ctx) {
  clear(ctx, FOG);
  for (let cloud = 0; cloud < 24; cloud++) {
    const x = ((cloud * 251) % 700) - 70;
    const y = 58 + cloud * 17;
    const width = 70 + ((cloud * 37) % 50);
    roundRect(ctx, x, y, width, 14, 7, CLOUD);
    roundRect(ctx, x + 22, y - 10, width - 50, 18, 9, CLOUD);
  }
}

function paintFogEdge(ctx, tile, isClear) {
  onTile(ctx, tile, () => {
    for (const { x, y } of Object.values(DIRECTIONS)) {
      if (!isClear({ x: tile.x + x, y: tile.y + y })) continue;
      circle(ctx, 16 + 9 * x + 8 * y, 16 + 9 * y + 8 * x, 13, "#252d4a");
      circle(ctx, 16 + 10 * x - 8 * y, 16 + 10 * y - 8 * x, 10, "#252d4a");
    }
  });
}

function paintTile(ctx, map, tile, clearRooms) {
  const { x, y } = tile;
  const kind = map[y][x];
  if (kind === WALL) {
    const facesRoom = clearRooms.some((room) => inRoom(room, { x, y: y + 1 }));
    paintWall(ctx, facesRoom);
  } else if ([DOOR, ...LOCKS, ...GATES].includes(kind)) {
    paintDoor(ctx, map[y - 1][x] === WALL);
  } else {
    const { number } = clearRooms.find((room) => inRoom(room, tile));
    rect(ctx, 0, 0, TILE, TILE, FLOORS[number % FLOORS.length][(x + y) % 2]);
    if (map[y - 1][x] === WALL) rect(ctx, 0, 0, TILE, 5, "#4a2c1a33");
    if (kind === PILLAR) paintPillar(ctx);
  }
}

function paintWall(ctx, facesRoom) {
  rect(ctx, 0, 0, TILE, TILE, "#465178");
  rect(ctx, 1, 1, 30, 9, "#64729f");
  rect(ctx, 0, 12, 7, 9, "#5c6a97");
  rect(ctx, 9, 12, 23, 9, "#5c6a97");
  rect(ctx, 1, 23, 20, 8, "#606e9b");
  rect(ctx, 23, 23, 8, 8, "#58658f");
  if (facesRoom) rect(ctx, 0, 23, TILE, 9, "#343c5e");
}

function paintDoor(ctx, inSideWall) {
  if (inSideWall) ctx.transform(0, 1, 1, 0, 0, 0);
  rect(ctx, 0, 0, TILE, TILE, "#8a5a30");
  for (const y of [1, 12, 23]) rect(ctx, 4, y, 24, 9, "#b47c44");
  for (const x of [0, 28]) rect(ctx, x, 0, 4, TILE, "#5a3820");
}

function paintPillar(ctx) {
  roundRect(ctx, 3, 22, 26, 9, 3, "#3c4569");
  rect(ctx, 7, 6, 18, 20, "#5c6a97");
  rect(ctx, 9, 6, 3, 20, "#7987b4");
  rect(ctx, 21, 6, 4, 20, "#465178");
  roundRect(ctx, 4, 1, 24, 8, 3, "#8492bf");
}

function decorate(ctx, map, room) {
  onTile(ctx, { x: room.left, y: room.top }, () => {
    text(ctx, String(room.number), 3, 11, { size: 11, color: "#7d5631", bold: true });
  });
  const wall = { x: room.left + 1, y: room.top - 1 };
  if (map[wall.y][wall.x] === WALL) onTile(ctx, wall, () => paintTorch(ctx));
}

function paintTorch(ctx) {
  rect(ctx, 26, 22, 4, 10, "#5a3820");
  polygon(
    ctx,
    [
      [24, 19],
      [28, 9],
      [32, 19],
    ],
    "#ff8a3d",
  );
  circle(ctx, 28, 19, 4, "#ff8a3d");
  circle(ctx, 28, 20, 2, "#ffe9a8");
}
