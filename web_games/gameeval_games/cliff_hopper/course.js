// A course is a list of boxes, `{kind, x, y, width, height}`. A box with a `range` goes to and fro by that much.
// Every stretch leaves room for a hero who can act only once in six ticks, which is 24 pixels of running.

export const SEA_Y = 452;
export const VIEW_WIDTH = 640;
/** The kinds of tile. One of them is solid at a time. */
export const TILES = ["pink", "green"];
export const otherTile = (kind) => TILES.find((each) => each !== kind);

const [HIGHEST, LOWEST] = [250, 400];
const PATROL_SPEED = 1.5;

export function leftOf({ x, range }, time) {
  return range ? x + range - Math.abs(((time * PATROL_SPEED) % (2 * range)) - range) : x;
}

const box = (kind, x, y, width, height) => ({ kind, x, y, width, height });
const cliff = (x, y, width) => box("cliff", x, y, width, 480 - y);
const gem = (x, y) => box("gem", x - 9, y - 9, 18, 18);
const spring = (x, y) => box("spring", x, y, 56, 14);
const tile = (kind, x, y) => box(kind, x, y, 80, 16);
const vary = (y, up, down, random) => random.int(Math.max(HIGHEST, y - up), Math.min(LOWEST, y + down));

/** Each takes the edge of the last cliff, and gives boxes that end with the next cliff. */
const STRETCHES = {
  gap(x, y, random) {
    const gap = random.int(60, 90);
    return [gem(x + gap / 2, y - 80), cliff(x + gap, vary(y, 30, 40, random), random.int(130, 160))];
  },
  chasm(x, y, random) {
    const gap = random.int(120, 136);
    return [gem(x + 64, y - 112), cliff(x + gap, vary(y, 0, 30, random), random.int(110, 140))];
  },
  climb(x, y, random) {
    const top = y - 74 >= HIGHEST ? y - 74 : y + 60;
    return [gem(x + 130, top - 70), cliff(x + random.int(44, 64), top, random.int(130, 160))];
  },
  spikes(x, y, random) {
    const [left, top] = [x + random.int(56, 72), vary(y, 20, 30, random)];
    return [box("spikes", left + 112, top - 16, 36, 16), gem(left + 130, top - 90), cliff(left, top, 240)];
  },
  /** Only a short hop passes under the roof. */
  overhang(x, y, random) {
    const gap = random.int(52, 64);
    return [box("roof", x - 12, 0, 96, y - 104), gem(x + gap / 2, y - 56), cliff(x + gap, y, 150)];
  },
  crab(x, y, random) {
    const [left, top] = [x + random.int(56, 72), vary(y, 20, 30, random)];
    const crab = { ...box("crab", left + 84, top - 18, 28, 18), range: random.int(70, 90) };
    return [crab, gem(left + 140, top - 90), cliff(left, top, 260)];
  },
  plank(x, y, random) {
    const plank = box("plank", x + random.int(72, 88), vary(y, 20, 10, random), 72, 12);
    return [plank, gem(plank.x + 36, plank.y - 24), cliff(plank.x + 152, vary(plank.y, 20, 20, random), 130)];
  },
  raft(x, y, random) {
    const raft = { ...box("raft", x + 40, y, 80, 12), range: random.int(80, 100) };
    return [raft, gem(x + 125, y - 50), cliff(x + 160 + raft.range, vary(y, 20, 20, random), 130)];
  },
  /** The far cliff is out of reach of a jump, and of a low bounce. */
  vault(x, _y, random) {
    const pad = spring(x + random.int(64, 88), LOWEST);
    return [pad, gem(pad.x + 100, 226), cliff(pad.x + random.int(130, 150), random.int(285, 305), 140)];
  },
  springs(x, y, random) {
    const first = spring(x + random.int(56, 80), vary(y, 0, 60, random));
    const second = spring(first.x + random.int(124, 148), vary(first.y, 20, 30, random));
    const far = cliff(second.x + random.int(116, 136), vary(second.y, 50, 0, random), 140);
    return [first, gem(first.x + 100, first.y - 170), second, far];
  },
  /** Only low bounces pass under the roof. */
  cavern(x, y, random) {
    const first = spring(x + random.int(44, 60), y);
    const second = spring(first.x + 76, y);
    const roof = box("roof", first.x + 12, 0, 144, y - 112);
    return [first, roof, gem(second.x - 10, y - 56), second, cliff(second.x + 76, y, 160)];
  },
  /** A jump from one tile to the next makes the next solid. */
  tiles(x, y, random) {
    const first = tile(random.pick(TILES), x + random.int(52, 68), vary(y, 20, 20, random));
    const second = tile(otherTile(first.kind), first.x + random.int(132, 148), vary(first.y, 30, 20, random));
    const far = cliff(second.x + random.int(132, 148), vary(second.y, 20, 20, random), 140);
    return [first, second, gem(second.x + 40, second.y - 24), far];
  },
  /** Both tiles are of one colour, so the way to the lower is to walk off the upper. */
  stairs(x, y, random) {
    const upper = tile(random.pick(TILES), x + random.int(52, 68), Math.min(y - 10, LOWEST - 48));
    const lower = tile(upper.kind, upper.x + random.int(100, 108), upper.y + 48);
    const far = cliff(lower.x + random.int(132, 148), vary(lower.y, 20, 10, random), 140);
    return [upper, lower, gem(lower.x + 40, lower.y - 24), far];
  },
  /** A bounce swaps nothing, so the jump to the spring decides whether the tile is solid. */
  springboard(x, y, random) {
    const pad = spring(x + random.int(48, 60), vary(y, 0, 60, random));
    const landing = tile(random.pick(TILES), pad.x + random.int(160, 176), vary(pad.y, 60, 0, random));
    const far = cliff(landing.x + random.int(136, 144), vary(landing.y, 10, 30, random), 140);
    return [pad, gem(pad.x + 100, pad.y - 170), landing, far];
  },
};

/** The opening stretches fill the first view and are drawn from `shown`. The later ones come from `hidden`. */
export function buildCourse({ opening, later }, shown, hidden) {
  const course = [cliff(0, shown.int(330, 390), shown.int(170, 210))];
  function extend(names, random) {
    for (const name of random.shuffle(names)) {
      const { x, y, width } = course.at(-1);
      course.push(...STRETCHES[name](x + width, y, random));
    }
  }
  extend(opening, shown);
  extend(later, hidden);
  const last = course.at(-1);
  return [...course, box("flag", last.x + last.width - 44, last.y - 120, 36, 120)];
}
