import { beside, DIRECTIONS, sameTile, tilesIn } from "../kit/grid.js";

export const COLUMNS = 19;
export const ROWS = 13;
export const [WALL, STATUE, SAFE, FLOOR, PLANT, WINDOW] = "#OS.*W";
export const EVERY_TILE = tilesIn({ left: 0, top: 0, right: COLUMNS - 1, bottom: ROWS - 1 });
export const GALLERIES = [1, 7].flatMap((top) =>
  [1, 7, 13].map((left) => ({ left, top, right: left + 4, bottom: top + 4 })),
);
export const LONGEST_WALK = 27;

export const kindAt = (map, { x, y }) => map[y]?.[x] ?? WALL;
export const isCover = (map, tile) => [PLANT, WINDOW].includes(kindAt(map, tile));
export const isFloor = (map, tile) => kindAt(map, tile) === FLOOR;
export const isWalkable = (map, tile) => isFloor(map, tile) || isCover(map, tile);
export const tileId = ({ x, y }) => y * COLUMNS + x;
export const around = (tile) => Object.keys(DIRECTIONS).map((direction) => beside(tile, direction));

/** For each floor tile that can be reached, by its id: the directions of a shortest walk from `start`. */
export function walksFrom(map, start) {
  const walks = new Map([[tileId(start), []]]);
  const queue = [start];
  for (const tile of queue) {
    for (const direction of Object.keys(DIRECTIONS)) {
      const next = beside(tile, direction);
      if (!isFloor(map, next) || walks.has(tileId(next))) continue;
      walks.set(tileId(next), [...walks.get(tileId(tile)), direction]);
      queue.push(next);
    }
  }
  return walks;
}

/** Six galleries with a window to come and go by. No tile is cut off, or far from the window. */
export function buildMuseum(level, random) {
  for (;;) {
    const museum = sketchMuseum(level, random);
    const { map, entry } = museum;
    const walks = walksFrom(map, entry);
    const reached = (tile) => walks.get(tileId(tile))?.length <= LONGEST_WALK;
    const floor = EVERY_TILE.filter((tile) => isFloor(map, tile));
    const fittings = EVERY_TILE.filter((tile) => [SAFE, PLANT].includes(kindAt(map, tile)));
    if (floor.every(reached) && fittings.every((tile) => around(tile).some(reached))) return museum;
  }
}

function sketchMuseum({ safes, plantsPerGallery }, random) {
  const tiles = Array.from({ length: ROWS }, () => Array(COLUMNS).fill(WALL));
  const put = ({ x, y }, kind) => {
    tiles[y][x] = kind;
  };

  const lobby = GALLERIES[random.pick([0, 2, 3, 5])];
  const entry = { x: lobby.left === 1 ? 0 : COLUMNS - 1, y: lobby.top + 2 };
  const doorways = GALLERIES.flatMap((gallery) => doorwaysOf(gallery, random));
  for (const tile of [...GALLERIES.flatMap(tilesIn), ...doorways]) put(tile, FLOOR);
  put(entry, WINDOW);

  const keptClear = [entry, ...doorways].flatMap(around);
  const others = GALLERIES.filter((gallery) => gallery !== lobby);
  const vaults = random.shuffle(others).slice(0, safes);
  for (const gallery of GALLERIES) {
    const middle = { x: gallery.left + 2, y: gallery.top + 2 };
    put(random.pick([middle, ...around(middle)]), STATUE);
    const byTheWall = ({ x, y }) => Math.abs(x - middle.x) === 2 || Math.abs(y - middle.y) === 2;
    const spots = random.shuffle(
      tilesIn(gallery).filter((tile) => byTheWall(tile) && !keptClear.some((clear) => sameTile(clear, tile))),
    );
    if (vaults.includes(gallery)) put(spots.pop(), SAFE);
    for (const spot of spots.slice(0, plantsPerGallery)) put(spot, PLANT);
  }
  return { map: tiles.map((row) => row.join("")), entry, lobby, doorways };
}

/** The openings in a gallery's right and bottom walls. They are two tiles wide, so one guard cannot plug one. */
function doorwaysOf({ left, top, right, bottom }, random) {
  const x = random.int(left, right - 1);
  const y = random.int(top, bottom - 1);
  return [
    ...(right < COLUMNS - 2 ? [y, y + 1].map((row) => ({ x: right + 1, y: row })) : []),
    ...(bottom < ROWS - 2 ? [x, x + 1].map((column) => ({ x: column, y: bottom + 1 })) : []),
  ];
}
