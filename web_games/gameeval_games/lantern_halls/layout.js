// Turns a plan into tiles. A hall is three tiles square, and a wall is one tile thick.

import { beside, tilesIn } from "../kit/grid.js";
import { drawPlan, outerSides } from "./plan.js";
import { ARCH, DOOR, EXIT, FLOOR, middleOf, WALL } from "./tiles.js";

const PITCH = 4;
export const HALL_COLORS = 8;
// One fewer than the colours, so that no two halls have both alike.
export const EMBLEMS = 7;

const centreOf = (cell) => ({ x: cell.x * PITCH + 2, y: cell.y * PITCH + 2 });
const around = ({ x, y }, reach) =>
  tilesIn({ left: x - reach, top: y - reach, right: x + reach, bottom: y + reach });

/**
 * `{tiles, halls, start}`. `tiles[y][x]` is `{x, y, kind}`, with its `hall` if it is the floor of one.
 *
 * The player starts in a porch behind a shut door, so the first view shows nothing that is hidden.
 */
export function buildLayout(level, shown, hidden) {
  const tiles = Array.from({ length: (level.rows + 1) * PITCH + 1 }, (_, y) =>
    Array.from({ length: level.columns * PITCH + 1 }, (_, x) => ({ x, y, kind: WALL })),
  );
  const at = ({ x, y }) => tiles[y][x];
  const halls = [];

  function digHall(centre, color, emblem) {
    halls.push({ centre, color, emblem });
    for (const tile of around(centre, 1)) Object.assign(at(tile), { kind: FLOOR, hall: halls.at(-1) });
  }

  /** From the wall on one side of `centre`, through to the cells on both sides of it. */
  function digDoorway(centre, side, kind) {
    for (const step of [1, 3]) at(beside(centre, side, step)).kind = FLOOR;
    Object.assign(at(beside(centre, side, 2)), { kind, doorway: kind });
  }

  const porch = centreOf({ x: level.entry, y: level.rows });
  digHall(porch, HALL_COLORS, shown.int(0, EMBLEMS - 1));
  digDoorway(porch, "up", DOOR);

  const { cells, links, last } = drawPlan(level, hidden);
  const colors = hidden.shuffle([...Array(HALL_COLORS).keys()]);
  const emblems = hidden.shuffle([...Array(EMBLEMS).keys()]);
  for (const [index, cell] of cells.entries()) {
    if (cell.passage) at(centreOf(cell)).kind = FLOOR;
    else digHall(centreOf(cell), colors[index % HALL_COLORS], emblems[index % EMBLEMS]);
  }
  for (const { ends, lock } of links) {
    const [side, across] = ends[0].y === ends[1].y ? ["right", "down"] : ["down", "right"];
    const isCentred = !level.crooked || ends.some((cell) => cell.passage);
    const shift = isCentred ? 0 : hidden.int(-1, 1);
    digDoorway(beside(centreOf(ends[0]), across, shift), side, lock ?? ARCH);
  }
  for (const cell of cells.filter((each) => each.thing)) {
    at(hidden.pick(around(centreOf(cell), 1))).kind = cell.thing;
  }
  const [exitHall, exitSide] = level.crown
    ? [porch, "down"]
    : [centreOf(last), hidden.pick(outerSides(last, cells))];
  at(beside(exitHall, exitSide, 2)).kind = EXIT;
  return { tiles, halls, start: middleOf(beside(porch, "down")) };
}
