import { COLORS, circle, clear, prerender, rect, roundRect, text } from "../kit/canvas.js";
import { tileDrawer } from "../kit/grid.js";
import { EVERY_TILE, GALLERIES, kindAt, PLANT, STATUE, WALL, WINDOW } from "./museum.js";

export const TILE = 32;
export const onTile = tileDrawer(16, 42, TILE);

const CARPETS = [
  ["#3d4f7c", "#394a75"],
  ["#4c4577", "#474070"],
  ["#365873", "#32526c"],
];
const PAINTINGS = ["#c96f5d", "#5aa6a0", "#8f78c9", "#6d9fd6"];
const LEGEND = "Arrows: move, open a safe    Space: wait    Plants hide you    Keep off the red crosses";

/** All that never changes. */
export function paintScenery(map) {
  return prerender((ctx) => {
    clear(ctx);
    for (const tile of EVERY_TILE) onTile(ctx, tile, () => paintTile(ctx, map, tile));
    text(ctx, LEGEND, 320, 469, { size: 12, color: COLORS.muted, align: "center" });
  });
}

function paintTile(ctx, map, { x, y }) {
  const kind = kindAt(map, { x, y });
  if (kind === WALL) return paintWall(ctx, ![WALL, WINDOW].includes(kindAt(map, { x, y: y + 1 })), x + y);
  if (kind === WINDOW) return paintWindow(ctx);
  const gallery = GALLERIES.findIndex(({ right, bottom }) => x <= right + 1 && y <= bottom + 1);
  rect(ctx, 0, 0, TILE, TILE, CARPETS[(gallery + (gallery > 2 ? 1 : 0)) % CARPETS.length][(x + y) % 2]);
  if (kind === STATUE) paintStatue(ctx);
  if (kind === PLANT) paintPlant(ctx);
}

function paintWall(ctx, facesGallery, variety) {
  rect(ctx, 0, 0, TILE, TILE, "#8590b5");
  rect(ctx, 2, 2, 28, 28, "#7a85ab");
  if (!facesGallery) return;
  rect(ctx, 0, 12, TILE, 20, "#565f88");
  rect(ctx, 0, 29, TILE, 3, "#2a3050");
  if (variety % 2 === 0) return;
  rect(ctx, 7, 14, 18, 13, "#c2a35a");
  rect(ctx, 9, 16, 14, 9, PAINTINGS[(variety >> 1) % PAINTINGS.length]);
  circle(ctx, 19, 19, 2, "#f3e9cf");
}

function paintWindow(ctx) {
  rect(ctx, 0, 0, TILE, TILE, COLORS.good);
  rect(ctx, 2, 2, 28, 28, "#14573f");
  text(ctx, "EXIT", 16, 17, { size: 10, color: "#c9ffe2", align: "center", bold: true });
}

function paintStatue(ctx) {
  roundRect(ctx, 3, 20, 26, 11, 2, "#8b93ad");
  rect(ctx, 3, 20, 26, 3, "#b4bbd1");
  roundRect(ctx, 8, 12, 16, 9, [6, 6, 1, 1], "#dfe3ee");
  circle(ctx, 16, 7, 6, "#eef1f8");
}

export function paintPlant(ctx) {
  roundRect(ctx, 9, 21, 14, 10, [0, 0, 4, 4], "#a85a3c");
  for (const x of [9, 23]) circle(ctx, x, 16, 7, "#237a4c");
  circle(ctx, 16, 10, 8, "#2f9a5e");
  circle(ctx, 16, 18, 6, "#3cb470");
}
