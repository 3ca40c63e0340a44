// Here a cell is a number, y * width + x, because the search for a puzzle visits thousands of positions.

const MAX_POSITIONS = 2500;

/**
 * A puzzle that takes exactly `par` pushes at best, with no crate on a target at the start.
 * It is solvable because it is found by pulling the crates away from their targets.
 */
export function buildPuzzle(level, random) {
  for (;;) {
    const room = buildRoom(level, random);
    if (!room) continue;
    const targets = random.shuffle(room.cells).slice(0, level.crates).sort(ascending);
    const starts = positionsAtDepth(room, targets, level.par).filter(
      ({ crates }) => !crates.some((crate) => targets.includes(crate)),
    );
    if (starts.length === 0) continue;

    const { crates, player } = random.pick(starts);
    const toTile = (cell) => ({ x: cell % room.width, y: Math.floor(cell / room.width) });
    return {
      map: room.map,
      targets: targets.map(toTile),
      crates: crates.map(toTile),
      player: toTile(random.pick(reach(room, crates, player))),
    };
  }
}

const ascending = (a, b) => a - b;

/** A walled room with blocks in it, or null if they cut it in two. */
function buildRoom({ width, height, blocks }, random) {
  const all = Array.from({ length: width * height }, (_, cell) => cell);
  const inside = all.filter((cell) => cell > width && cell < width * (height - 1) && (cell + 1) % width > 1);
  const cells = random.shuffle(inside).slice(blocks);
  const floor = Uint8Array.from(all, (cell) => cells.includes(cell));
  const map = Array.from({ length: height }, (_, y) =>
    Array.from({ length: width }, (_, x) => (floor[y * width + x] ? "." : "#")).join(""),
  );
  const room = { width, cells, floor, map, steps: [-width, width, -1, 1] };
  return reach(room, [], cells[0]).length === cells.length ? room : null;
}

/** The cells that the player can walk to. */
function reach(room, crates, player) {
  const free = room.floor.slice();
  for (const cell of [...crates, player]) free[cell] = 0;
  const cells = [player];
  for (const cell of cells) {
    for (const step of room.steps) {
      if (!free[cell + step]) continue;
      free[cell + step] = 0;
      cells.push(cell + step);
    }
  }
  return cells;
}

/**
 * Positions that are `depth` pulls from the solved one and no fewer, by breadth-first search.
 * Roomy layouts have too many to search and make dull puzzles, so they give none.
 */
function positionsAtDepth(room, targets, depth) {
  const seen = new Map();
  const isNew = (position) => {
    const key = position.crates.reduce((sum, crate) => sum * room.floor.length + crate, 0);
    const places = seen.get(key) ?? [];
    if (places.includes(position.player)) return false;
    position.area = reach(room, position.crates, position.player);
    seen.set(key, places.concat(position.area));
    return true;
  };

  const standing = room.cells.filter((cell) => !targets.includes(cell));
  let layer = standing.map((player) => ({ crates: targets, player })).filter(isNew);
  for (let pulled = 0; pulled < depth; pulled++) {
    if (seen.size > MAX_POSITIONS) return [];
    layer = layer.flatMap((position) => pulls(room, position)).filter(isNew);
  }
  return layer;
}

function pulls(room, { crates, area }) {
  const positions = [];
  for (const crate of crates) {
    for (const step of room.steps) {
      const player = crate + 2 * step;
      if (!area.includes(crate + step) || !area.includes(player)) continue;
      const moved = crates.map((other) => (other === crate ? crate + step : other));
      positions.push({ crates: moved.sort(ascending), player });
    }
  }
  return positions;
}
