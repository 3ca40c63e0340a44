export const [LEFT, RIGHT] = [32, 608];

/** How far to each side a splitter's shards fly. */
const SCATTER = 60;

/**
 * `reach` is half the width. A raider with a `station` stops at that height; `reload` is ticks between bombs.
 * One that `splits` leaves two shards when it is shot, and one with `mirrorUntil` reflects bolts above that height.
 */
export const KINDS = {
  dart: { hull: 1, reach: 20, speed: 1.6, sway: 0, points: 10 },
  weaver: { hull: 1, reach: 20, speed: 1.3, sway: 50, points: 20 },
  gunner: { hull: 2, reach: 22, speed: 2, sway: 0, points: 30, station: 120, reload: 80, spread: [0] },
  flagship: {
    hull: 8,
    reach: 52,
    speed: 2,
    sway: 70,
    points: 200,
    station: 100,
    reload: 90,
    spread: [-1, 0, 1],
  },
  splitter: { hull: 1, reach: 22, speed: 1.1, sway: 0, points: 20, splits: true },
  shard: { hull: 1, reach: 17, speed: 1.1, sway: 0, points: 10 },
  mirror: { hull: 1, reach: 20, speed: 1.2, sway: 0, points: 30, mirrorUntil: 190 },
};

/** Just out of sight behind the HUD, which is 40 pixels high. */
const ENTRY_Y = 20;
const SWAY_TICKS = 240;
const FIRST_ARRIVAL = 8;
const LONGEST_HOP = 200;

/** Who arrives when and where. Each is near enough to the last for the ship to get there in time. */
export function planRaid({ raiders, pause, flagship }, random) {
  const kinds = random.shuffle(Object.entries(raiders).flatMap(([kind, count]) => Array(count).fill(kind)));
  if (flagship) kinds.push("flagship");
  let lane = 320;
  return kinds.map((kind, index) => {
    const margin = KINDS[kind].sway + KINDS[kind].reach + (KINDS[kind].splits ? SCATTER : 0);
    const lanes = [];
    for (let x = LEFT + margin; x <= RIGHT - margin; x += 4) {
      if (Math.abs(x - lane) >= 60 && Math.abs(x - lane) <= LONGEST_HOP) lanes.push(x);
    }
    lane = random.pick(lanes);
    return { kind, lane, due: FIRST_ARRIVAL + index * pause };
  });
}

export function positionOf({ kind, lane, side = 0, top = ENTRY_Y }, age) {
  const { speed, sway, station = Infinity } = KINDS[kind];
  return {
    x: Math.round(
      lane + sway * Math.sin((2 * Math.PI * age) / SWAY_TICKS) + side * Math.min(SCATTER, 2 * age),
    ),
    y: Math.round(Math.min(station, top + speed * age)),
  };
}

export const reflects = ({ kind, y }) => y < (KINDS[kind].mirrorUntil ?? 0);

/** The raiders that this one leaves when it is shot down. */
export function shardsOf({ kind, x, y }) {
  const sides = KINDS[kind].splits ? [-1, 1] : [];
  return sides.map((side) => ({ kind: "shard", lane: x, age: 0, hull: 1, x, y, side, top: y }));
}
