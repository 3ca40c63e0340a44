import { tilesIn } from "../kit/grid.js";

export const COLUMNS = 19;
export const ROWS = 13;
export const [WALL, PILLAR, DOOR, FLOOR] = "#O+.";
export const EVERY_TILE = tilesIn({ left: 0, top: 0, right: COLUMNS - 1, bottom: ROWS - 1 });

const ROOM_HEIGHTS = [3, 3, 3];

/** Whether `tile` is in the room or, with a margin of 1, in its walls and doors. */
export function inRoom(room, { x, y }, margin = 0) {
  return (
    x >= room.left - margin && x <= room.right + margin && y >= room.top - margin && y <= room.bottom + margin
  );
}

/** Rooms numbered in reading order, all joined by doors. Each has its `depth` in doors from `start`. */
export function buildMaze({ roomWidths, loops }, random) {
  const rooms = layOutRooms(random.shuffle(roomWidths));
  const tiles = Array.from({ length: ROWS }, () => Array(COLUMNS).fill(WALL));
  for (const room of rooms) {
    for (const { x, y } of tilesIn(room)) tiles[y][x] = FLOOR;
    // A pillar never touches a wall, so there is always a way round it.
    if (room.right - room.left >= 2 && random.chance(0.45)) {
      tiles[room.top + 1][random.int(room.left + 1, room.right - 1)] = PILLAR;
    }
  }

  const links = chooseLinks(rooms, loops, random);
  for (const [a, b] of links) {
    if (a.top === b.top) tiles[random.int(a.top, a.bottom)][a.right + 1] = DOOR;
    else tiles[a.bottom + 1][random.int(a.left, a.right)] = DOOR;
  }

  const across = roomWidths.length;
  const first = rooms.at(random.pick([0, across - 1, -across, -1]));
  measureDepths(first, links);
  const map = tiles.map((row) => row.join(""));
  return { map, rooms, start: random.pick(floorOf(first, map)) };
}

export function floorOf(room, map) {
  return tilesIn(room).filter(({ x, y }) => map[y][x] === FLOOR);
}

function layOutRooms(widths) {
  const rooms = [];
  let top = 1;
  for (const height of ROOM_HEIGHTS) {
    let left = 1;
    for (const width of widths) {
      rooms.push({ number: rooms.length + 1, left, top, right: left + width - 1, bottom: top + height - 1 });
      left += width + 1;
    }
    top += height + 1;
  }
  return rooms;
}

/** A random spanning tree (Kruskal's), and `loops` more links. */
function chooseLinks(rooms, loops, random) {
  const touches = (a, b) =>
    (a.top === b.top && a.right + 2 === b.left) || (a.left === b.left && a.bottom + 2 === b.top);
  const pairs = rooms.flatMap((a) => rooms.filter((b) => touches(a, b)).map((b) => [a, b]));
  const groups = new Map(rooms.map((room) => [room, [room]]));
  const tree = [];
  const spare = [];
  for (const [a, b] of random.shuffle(pairs)) {
    if (groups.get(a) === groups.get(b)) {
      spare.push([a, b]);
      continue;
    }
    tree.push([a, b]);
    const joined = [...groups.get(a), ...groups.get(b)];
    for (const room of joined) groups.set(room, joined);
  }
  return [...tree, ...spare.slice(0, loops)];
}

function measureDepths(first, links) {
  first.depth = 0;
  const queue = [first];
  for (const room of queue) {
    for (const other of links.filter((link) => link.includes(room)).flat()) {
      if (other.depth !== undefined) continue;
      other.depth = room.depth + 1;
      queue.push(other);
    }
  }
}
