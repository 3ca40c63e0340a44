import { hidden, shown } from "../kit/random.js";
import { buildLayout } from "./layout.js";
import { Eye, listSightings } from "./sight.js";
import {
  ARCH,
  CROWN,
  DOOR,
  distance,
  EXIT,
  FLOOR,
  GEM,
  isLock,
  isThing,
  KEY_NAMES,
  keyFor,
  middleOf,
} from "./tiles.js";
import { walk } from "./walking.js";

// `depth` is the fewest doorways to the last hall. `oil` is in tiles walked, and `range` in tiles seen.
// With a `crown`, the exit is in the porch.
const PLAIN = { entry: 1, locks: 0, gems: 0, crown: false, passages: 0, loops: 0, crooked: true, range: 15 };
export const LEVELS = [
  { ...PLAIN, columns: 3, rows: 2, depth: 3, crooked: false, oil: 100 },
  { ...PLAIN, columns: 3, rows: 3, depth: 4, locks: 1, passages: 1, oil: 160 },
  { ...PLAIN, columns: 4, rows: 3, depth: 4, gems: 4, passages: 2, loops: 2, oil: 240 },
  { ...PLAIN, columns: 4, rows: 3, depth: 5, locks: 2, crown: true, passages: 2, loops: 1, oil: 280 },
  {
    ...PLAIN,
    columns: 4,
    rows: 4,
    depth: 6,
    locks: 3,
    gems: 3,
    crown: true,
    passages: 3,
    loops: 1,
    dark: true,
    range: 7,
    oil: 380,
  },
];

const TICKS_PER_TILE = 12;
const DOOR_TICKS = 8;
// From the middle of a tile. A door starts to rise early enough not to stop a walker.
const REACH = { door: 1.48, thing: 0.75, exit: 1.05 };
const NEWS_TILES = 4;

export class LanternHalls {
  heading = 0;
  walked = 0;
  keys = [];
  gems = 0;
  hasCrown = false;
  escaped = false;
  /** Counts the ticks in which the picture changed. */
  changes = 0;
  #visited = new Set();
  #rising = new Set();
  #news = { text: "", until: 0 };
  #fixtures;
  #map;

  constructor(level) {
    const { tiles, halls, start } = buildLayout(level, shown, hidden);
    this.level = level;
    this.tiles = tiles;
    this.halls = halls;
    this.position = start;
    this.#visited.add(halls[0]);
    this.#fixtures = tiles.flat().filter(({ kind, doorway }) => doorway || isThing(kind) || kind === EXIT);
  }

  get eye() {
    return new Eye(this.position, this.heading);
  }

  get oil() {
    // The allowance keeps the sum of many short steps from counting as a tile more or less.
    return this.level.oil - Math.floor(this.walked + 1e-6);
  }

  get hallsVisited() {
    return this.#visited.size;
  }

  get isExitOpen() {
    return this.gems === this.level.gems && this.hasCrown === this.level.crown;
  }

  get isOutOfOil() {
    return !this.escaped && this.oil <= 0;
  }

  /** What has just happened, until the player has walked on. */
  get news() {
    return this.walked < this.#news.until ? this.#news.text : "";
  }

  /** `turn` is in degrees to the right. `ahead` and `right` are -1, 0 or 1. */
  update({ turn, ahead, right }) {
    if (this.escaped || this.isOutOfOil) return;
    if (turn || ahead || right || this.#rising.size > 0) this.changes++;
    this.heading = (((this.heading + turn) % 360) + 360) % 360;
    for (const door of this.#rising) this.#raise(door);
    if (ahead || right) this.#step(ahead, right);
  }

  #step(ahead, right) {
    const pace = 1 / TICKS_PER_TILE / Math.hypot(ahead, right);
    const to = walk(this.tiles, this.position, this.eye.onMap(ahead * pace, right * pace));
    this.walked += distance(this.position, to);
    this.position = to;
    const { hall } = this.tiles[Math.floor(to.y)][Math.floor(to.x)];
    if (hall) this.#visited.add(hall);
    for (const tile of this.#fixtures) {
      const gap = distance(to, middleOf(tile));
      if (gap < REACH.door) this.#approach(tile, gap);
    }
  }

  #approach(tile, gap) {
    const { kind } = tile;
    if (isThing(kind) && gap < REACH.thing) this.#take(tile);
    else if (kind === DOOR) this.#rising.add(tile);
    else if (isLock(kind)) this.#tryLock(tile);
    else if (kind === EXIT && gap < REACH.exit) this.#tryExit();
  }

  #take(tile) {
    const { kind } = tile;
    if (kind === GEM) this.gems++;
    else if (kind === CROWN) this.hasCrown = true;
    else this.keys.push(kind);
    const name = { [GEM]: "a gem", [CROWN]: "the crown" }[kind] ?? `the ${KEY_NAMES[kind]} key`;
    const opensExit = this.isExitOpen && !this.keys.includes(kind);
    this.#tell(`You have taken ${name}.${opensExit ? " The exit is open." : ""}`);
    this.#change(tile, FLOOR);
  }

  #tryLock(tile) {
    const key = keyFor(tile.kind);
    const fits = this.keys.includes(key);
    if (fits) this.#rising.add(tile);
    this.#tell(fits ? `The ${KEY_NAMES[key]} key fits.` : `This door needs the ${KEY_NAMES[key]} key.`);
  }

  #tryExit() {
    this.escaped = this.isExitOpen;
    if (!this.escaped) this.#tell("The exit is barred until you have all the treasure.");
  }

  #raise(door) {
    door.lift = (door.lift ?? 0) + 1 / DOOR_TICKS;
    if (door.lift < 1) return;
    this.#rising.delete(door);
    this.#change(door, ARCH);
  }

  #change(tile, kind) {
    tile.kind = kind;
    this.#map = null;
  }

  #tell(text) {
    this.#news = { text, until: this.walked + NEWS_TILES };
  }

  snapshot() {
    const rounded = (number) => Math.round(number * 1000) / 1000;
    this.#map ??= this.tiles.map((row) => row.map((tile) => tile.kind).join(""));
    return {
      player: { x: rounded(this.position.x), y: rounded(this.position.y), heading: rounded(this.heading) },
      keys: this.keys,
      taken: this.keys.length + this.gems + Number(this.hasCrown),
      halls: this.hallsVisited,
      oil: this.oil,
      exitOpen: this.isExitOpen,
      escaped: this.escaped,
      outOfOil: this.isOutOfOil,
      score: this.escaped ? 100 + Math.round((900 * this.oil) / this.level.oil) : 0,
      map: this.#map,
    };
  }

  /** Only the present view. A record kept at every tick would hold what went by between two screenshots. */
  sightings() {
    return listSightings(this.tiles, this.eye, this.level.range);
  }
}
