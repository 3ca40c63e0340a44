export const [LEFT, RIGHT] = [32, 608];

/** `reach` is half the width. A raider with a `station` stops at that height; `reload` is ticks between bombs. */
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
    const margin = KINDS[kind].sway + KINDS[kind].reach;
    const lanes = [];
    for (let x = LEFT + margin; x <= RIGHT - margin; x += 4) {
      if (Math.abs(x - lane) >= 60 && Math.abs(x - lane) <= LONGEST_HOP) lanes.push(x);
    }
    lane = random.pick(lanes);
    return { kind, lane, due: FIRST_ARRIVAL + index * pause };
  });
}

export function positionOf({ kind, lane }, age) {
  const { speed, sway, station = Infinity } = KINDS[kind];
  return {
    x: Math.round(lane + sway * Math.sin((2 * Math.PI * age) / SWAY_TICKS)),
    y: Math.round(Math.min(station, ENTRY_Y + speed * age)),
  };
}
