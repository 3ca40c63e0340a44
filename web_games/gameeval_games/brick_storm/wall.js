import { tilesIn } from "../kit/grid.js";

export const [GAP, PLAIN, TOUGH, CRACKED, LIGHTNING, WIDENER, STEEL, ICE] = ".#HhLWSI";
export const BRICK = { width: 60, height: 22 };
export const FIELD = { left: 20, top: 48, right: 620, bottom: 480 };

const COLUMNS = 10;
const WALL_TOP = 118;

export const cornerOf = ({ x, y }) => ({ x: FIELD.left + x * BRICK.width, y: WALL_TOP + y * BRICK.height });

export const tileAt = (x, y) => ({
  x: Math.floor((x - FIELD.left) / BRICK.width),
  y: Math.floor((y - WALL_TOP) / BRICK.height),
});

export const around = ({ x, y }) => tilesIn({ left: x - 1, top: y - 1, right: x + 1, bottom: y + 1 });

/** Rows of bricks, the same on the left as on the right. The level counts special bricks in pairs. */
export function buildWall({ rows, pairs }, random) {
  const wall = Array.from({ length: rows }, () => Array(COLUMNS).fill(PLAIN));
  const free = random.shuffle(tilesIn({ left: 0, top: 0, right: COLUMNS / 2 - 1, bottom: rows - 1 }));
  for (const [kind, count] of Object.entries(pairs)) {
    for (let pair = 0; pair < count; pair++) {
      const index = free.findIndex((tile) => fits(kind, tile, wall));
      if (index < 0) break;
      const [{ x, y }] = free.splice(index, 1);
      wall[y][x] = wall[y][COLUMNS - 1 - x] = kind;
    }
  }
  return wall;
}

/** Steel and lightning keep off the bottom row and apart, so no way is barred and no lucky serve sets off a chain. */
function fits(kind, { x, y }, wall) {
  if (kind !== STEEL && kind !== LIGHTNING) return true;
  const touchesItsMirror = x === COLUMNS / 2 - 1;
  return (
    y < wall.length - 1 &&
    !touchesItsMirror &&
    !around({ x, y }).some((near) => wall[near.y]?.[near.x] === kind)
  );
}
