export const LANES = 8;
export const [OPEN, GEM, HURDLE, WALL] = ".*_#";
/** Any lane that passes one gate is at most this many lanes from one that passes the next. */
const MAX_SHIFT = 2;
const RUN_UP_TICKS = 100;

export const wrapLane = (lane) => ((lane % LANES) + LANES) % LANES;

/** Gates in order, each with the `tick` at which the ship reaches it and what is in its `lanes`. */
export function buildCourse({ gates, gapTicks, walls, hurdles }, random) {
  const pieces = [...(WALL.repeat(walls) + HURDLE.repeat(hurdles) + GEM).padEnd(LANES, OPEN)];
  const course = [];
  let passable = [0];
  while (course.length < gates) {
    const lanes = random.shuffle(pieces);
    const following = [...lanes.keys()].filter((lane) => lanes[lane] !== WALL);
    const leadsOn = (from) => following.some((to) => lanesApart(from, to) <= MAX_SHIFT);
    // The first gate always stops a ship that is left alone.
    if (!passable.every(leadsOn) || (course.length === 0 && lanes[0] !== WALL)) continue;
    course.push({ tick: RUN_UP_TICKS + course.length * gapTicks, lanes });
    passable = following;
  }
  return course;
}

const lanesApart = (a, b) => Math.min(wrapLane(a - b), wrapLane(b - a));
