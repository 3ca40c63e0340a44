export const LANES = 8;
export const [OPEN, GEM, HURDLE, WALL] = ".*_#";
/** The two colours of door. A ship passes a door of its own colour, and comes out with the other. */
export const [CYAN, VIOLET] = "cv";
export const DOORS = [CYAN, VIOLET];
/** Any lane that passes one gate is at most this many lanes from one that passes the next. */
const MAX_SHIFT = 2;
const RUN_UP_TICKS = 100;

export const wrapLane = (lane) => ((lane % LANES) + LANES) % LANES;

/** Whether a ship of this colour is stopped by this piece even if it jumps. */
export const stops = (piece, color) => piece === WALL || (DOORS.includes(piece) && piece !== color);

/**
 * Gates in order, each with the `tick` at which the ship reaches it and what is then in its `lanes`.
 * A gate's `turn` is how many lanes it moves to the right just before that.
 */
export function buildCourse({ gates, gapTicks, walls, hurdles, turns, doorGates }, random) {
  const pieces = [...(WALL.repeat(walls) + HURDLE.repeat(hurdles) + GEM).padEnd(LANES, OPEN)];
  const doors = [...(CYAN + VIOLET).repeat(2).padEnd(LANES, WALL)];
  const hasDoors = doorGates
    ? random.shuffle(Array.from({ length: gates }, (_, index) => index < doorGates))
    : [];
  const course = [];
  let passable = [0];
  while (course.length < gates) {
    const lanes = random.shuffle(hasDoors[course.length] ? doors : pieces);
    const following = [...lanes.keys()].filter((lane) => lanes[lane] !== WALL);
    const leadsOn = (from) =>
      DOORS.every((color) =>
        following.some((to) => !stops(lanes[to], color) && lanesApart(from, to) <= MAX_SHIFT),
      );
    // The first gate always stops a ship that is left alone.
    if (!passable.every(leadsOn) || (course.length === 0 && lanes[0] !== WALL)) continue;
    course.push({
      tick: RUN_UP_TICKS + course.length * gapTicks,
      lanes,
      turn: turns ? random.pick(turns) : 0,
    });
    passable = following;
  }
  return course;
}

const lanesApart = (a, b) => Math.min(wrapLane(a - b), wrapLane(b - a));
