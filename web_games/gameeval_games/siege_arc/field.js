// Builds the ground, walls and targets from a level's list of plots, each of which holds one target.
import { fly, GROUND_STEP, groundAt, launch, MAX_POWER, roughLanding } from "./ballistics.js";

const GUN_X = 44;
const GUN_HEIGHT = 16;
const BLUFF_END = 80;
const FIRST_PLOT_X = 168;
const LAST_PLOT_END = 616;
const SPRING_X = 624;
/** The range of y in which a plot's level ground lies. */
const FLOOR = { highest: 330, lowest: 386 };
const WALL_WIDTH = 16;
const HILL_WIDTH = 104;

/** Every target can be hit, in every wind, at one of these angles with this many powers in a row. */
const PROVEN_ANGLES = [60, 50, 65, 55, 70, 45];
const LEAST_POWERS = 4;
/** A field with a hill has a target that none of these angles can hit in calm air. */
const FLAT_ANGLES = [48, 45, 42, 39, 36];

const wall = (left, width, bottom, height) => ({ left, right: left + width, top: bottom - height, bottom });

/** Each `build` is given the left end of the plot's level ground. Widths are multiples of GROUND_STEP. */
const PLOTS = {
  open: { width: 48, build: (x, y) => ({ target: { x: x + 24, y } }) },
  tower: {
    width: 40,
    build(x, y, random) {
      const tower = wall(x + 2, 36, y, random.int(44, 84));
      return { target: { x: x + 20, y: tower.top }, walls: [tower] };
    },
  },
  wall: {
    width: 80,
    build: (x, y, random) => ({
      target: { x: x + 62, y },
      walls: [wall(x, WALL_WIDTH, y, random.int(68, 86))],
    }),
  },
  hill: {
    width: HILL_WIDTH + 40,
    build: (x, y, random) => ({ target: { x: x + HILL_WIDTH + 22, y }, hill: random.int(88, 110) }),
  },
  road: {
    width: 136,
    build(x, y, random) {
      const road = { from: x + 18, to: x + 118 };
      return {
        target: { x: random.int(road.from + 1, road.to - 1), y, road, heading: random.pick([-1, 1]) },
      };
    },
  },
  shelter: {
    width: 96,
    build: (x, y) => ({
      target: { x: x + 36, y },
      walls: [wall(x, WALL_WIDTH, y, 48), wall(x, 56, y - 48, 14)],
    }),
  },
};

/** `{field, targets}` for a level. `winds` are all that could blow, so the result tells nothing of which does. */
export function buildField(level, winds, random) {
  for (;;) {
    const { field, targets } = layOut(level, random);
    if (level.plots.includes("hill") && !targets.some((target) => needsLob(field, target))) continue;
    const spots = targets.flatMap((target) => (target.road ? spotsAlong(target) : [target]));
    if (winds.every((wind) => spots.every((spot) => isInReach(field, spot, wind)))) return { field, targets };
  }
}

const spotsAlong = ({ road, y }) => [road.from, (road.from + road.to) / 2].map((x) => ({ x, y }));

function layOut({ plots, shelter }, random) {
  const kinds = [...random.shuffle(plots), ...(shelter ? ["shelter"] : [])];
  const gaps = shareOutGaps(kinds, shelter, random);
  const bluff = random.int(318, 350);
  const ground = Array(BLUFF_END / GROUND_STEP + 1).fill(bluff);
  const walls = [];
  const targets = [];
  for (const [index, kind] of kinds.entries()) {
    const y = slopeTo(ground, gaps[index], random);
    const { width, build } = PLOTS[kind];
    const plot = build((ground.length - 1) * GROUND_STEP, y, random);
    for (let x = GROUND_STEP; x <= width; x += GROUND_STEP) {
      const rise = Math.sin(Math.PI * Math.min(1, x / HILL_WIDTH)) ** 1.5;
      ground.push(y - Math.round((plot.hill ?? 0) * rise));
    }
    walls.push(...(plot.walls ?? []));
    targets.push(plot.target);
  }
  while (ground.length <= 640 / GROUND_STEP) ground.push(ground.at(-1));
  const gun = { x: GUN_X, y: groundAt(ground, GUN_X) - GUN_HEIGHT };
  return { field: { gun, ground, walls, springX: shelter ? SPRING_X : null }, targets };
}

/** The steps of ground before each plot. A shelter must end at the springboard, so then none are left over. */
function shareOutGaps(kinds, shelter, random) {
  const taken = kinds.reduce((sum, kind) => sum + PLOTS[kind].width, 0);
  const free = ((shelter ? SPRING_X : LAST_PLOT_END) - FIRST_PLOT_X - taken) / GROUND_STEP;
  const weights = kinds.map(() => random.float(0.3, 1));
  const total = weights.reduce((sum, weight) => sum + weight, shelter ? 0 : random.float(0, 0.5));
  const gaps = weights.map((weight) => Math.floor((free * weight) / total));
  if (shelter) gaps[0] += free - gaps.reduce((sum, gap) => sum + gap);
  gaps[0] += (FIRST_PLOT_X - BLUFF_END) / GROUND_STEP;
  return gaps;
}

/** Carry the ground on for some steps, in a smooth curve to a new height. Gives that height. */
function slopeTo(ground, steps, random) {
  const from = ground.at(-1);
  const most = 4 * steps;
  const to = random.int(Math.max(FLOOR.highest, from - most), Math.min(FLOOR.lowest, from + most));
  const dip = Math.min(random.float(0, 1.5) * steps, FLOOR.lowest - Math.max(from, to));
  for (let step = 1; step <= steps; step++) {
    const phase = (Math.PI * step) / steps;
    ground.push(Math.round(from + ((to - from) * (1 - Math.cos(phase))) / 2 + dip * Math.sin(phase) ** 2));
  }
  return to;
}

function needsLob(field, target) {
  return FLAT_ANGLES.every((angle) => {
    for (let power = 1; power <= MAX_POWER; power++) {
      if (hits(launch(field.gun, angle, power), 0, field, target)) return false;
    }
    return true;
  });
}

function isInReach(field, target, wind) {
  return PROVEN_ANGLES.some((angle) => {
    let inARow = 0;
    for (let power = 1; power <= MAX_POWER && inARow < LEAST_POWERS; power++) {
      inARow = hits(launch(field.gun, angle, power), wind, field, target) ? inARow + 1 : 0;
    }
    return inARow === LEAST_POWERS;
  });
}

function hits(ball, wind, field, target) {
  const isClose = Math.abs(roughLanding(ball, wind, field, target.y) - target.x) < 36;
  if (!isClose) return false;
  for (;;) {
    const struck = fly(ball, wind, field, [target]);
    if (struck) return struck.length > 0;
  }
}
