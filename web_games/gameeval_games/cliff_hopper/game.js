import { hidden, shown } from "../kit/random.js";
import { buildCourse, leftOf, SEA_Y, TILES, VIEW_WIDTH } from "./course.js";
import { moveHero, standingOn, touches } from "./hero.js";

export const LEVELS = [
  { lives: 3, opening: ["gap", "spikes"], later: ["gap", "climb", "gap"] },
  { lives: 3, opening: ["chasm", "spikes"], later: ["climb", "overhang", "crab", "plank", "gap"] },
  {
    lives: 2,
    opening: ["plank", "crab"],
    later: ["chasm", "overhang", "raft", "climb", "overhang", "plank"],
  },
  {
    lives: 2,
    opening: ["vault", "crab"],
    later: ["springs", "cavern", "raft", "overhang", "springs", "plank", "cavern", "vault"],
  },
  {
    lives: 2,
    opening: ["tiles", "spikes"],
    later: [
      "stairs",
      "springboard",
      "cavern",
      "tiles",
      "crab",
      "stairs",
      "springs",
      "raft",
      "springboard",
      "chasm",
    ],
  },
];

export const PLANK_TICKS = 30;

const HAZARDS = ["spikes", "roof", "crab"];
const HURT_TICKS = 24;
const HERO_ON_SCREEN = 200;
/** Less of a box than this, at the edge of the screen, may be only a blank corner of its picture. */
const LEAST_SEEN = 4;

export class CliffHopper {
  time = 0;
  gems = 0;
  won = false;
  /** The furthest cliff stood on, counting the first as 0. */
  reached = 0;
  /** Ticks until a hurt hero is back on the last cliff. */
  hurt = 0;
  facing = 1;
  running = false;
  /** Gems that have been taken and planks that have snapped. */
  gone = new Set();
  #seenTo = VIEW_WIDTH;

  constructor(level) {
    this.lives = level.lives;
    this.course = buildCourse(level, shown, hidden);
    this.cliffs = this.course.filter((box) => box.kind === "cliff");
    this.hero = standingOn(this.course, 0);
    if (this.course.some((box) => TILES.includes(box.kind))) this.hero.solid = shown.pick(TILES);
  }

  get camera() {
    return Math.max(0, Math.round(this.hero.x) - HERO_ON_SCREEN);
  }

  get score() {
    return 100 * this.reached + 25 * this.gems + (this.won ? 100 * this.lives : 0);
  }

  update(input) {
    if (this.won || this.lives === 0) return;
    this.time++;
    if (this.hurt === 0) this.#play(input);
    else if (--this.hurt === 0) this.#respawn(input);
    this.#seenTo = Math.max(this.#seenTo, this.camera + VIEW_WIDTH);
  }

  #play(input) {
    const { hero, course, gone, time } = this;
    moveHero(hero, input, course, gone, time);
    this.running = input.move !== 0;
    this.facing = input.move || this.facing;

    const underfoot = course[hero.footing];
    this.reached = Math.max(this.reached, this.cliffs.indexOf(underfoot));
    if (underfoot?.kind === "plank" && hero.stood >= PLANK_TICKS) gone.add(underfoot);

    const touched = course.filter((box) => !gone.has(box) && touches(hero, box, time));
    for (const gem of touched.filter((box) => box.kind === "gem")) {
      gone.add(gem);
      this.gems++;
    }
    if (touched.some((box) => box.kind === "flag")) {
      this.won = true;
      this.reached = this.cliffs.length - 1;
    } else if (hero.y > SEA_Y + 12 || touched.some((box) => HAZARDS.includes(box.kind))) {
      this.lives--;
      this.hurt = HURT_TICKS;
    }
  }

  #respawn({ jump }) {
    // A jump key still held from the fall must not start another jump.
    this.hero = {
      ...this.hero,
      ...standingOn(this.course, this.course.indexOf(this.cliffs[this.reached])),
      jumpHeld: jump,
    };
    for (const box of this.gone) if (box.kind === "plank") this.gone.delete(box);
  }

  /** The boxes on the screen, each where it is now and cut off at the right edge. */
  visible() {
    const right = this.camera + VIEW_WIDTH;
    return this.course.flatMap((box) => {
      const x = Math.round(leftOf(box, this.time));
      if (this.gone.has(box) || x + box.width <= this.camera || x + LEAST_SEEN > right) return [];
      return { kind: box.kind, x, y: box.y, width: Math.min(box.width, right - x), height: box.height };
    });
  }

  snapshot() {
    return {
      time: this.time,
      hero: { ...this.hero },
      hurt: this.hurt > 0,
      course: this.course,
      seenTo: this.#seenTo,
      landmarks: this.reached + Number(this.won),
      gems: this.gems,
      lives: this.lives,
      won: this.won,
      score: this.score,
    };
  }
}
