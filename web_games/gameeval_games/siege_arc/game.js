import { hidden, shown } from "../kit/random.js";
import { fly, launch, MAX_POWER } from "./ballistics.js";
import { buildField } from "./field.js";

/** `wind` is "none", "shown" or "hidden". One that `shifts` is new after each hit. */
export const LEVELS = [
  { sky: "morning", shots: 10, wind: "none", plots: ["open", "open", "open", "open"] },
  { sky: "noon", shots: 16, wind: "none", plots: ["open", "tower", "wall", "hill"] },
  { sky: "gale", shots: 18, wind: "shown", shifts: true, plots: ["open", "tower", "wall", "hill"] },
  { sky: "night", shots: 20, wind: "hidden", plots: ["open", "tower", "tower", "wall", "hill"] },
  {
    sky: "dusk",
    shots: 20,
    wind: "hidden",
    shifts: true,
    plots: ["open", "tower", "wall", "road"],
    shelter: true,
  },
];

export const BURST_TICKS = 18;
/** How many of the last shots keep their trails and their rows in the log. */
export const SHOTS_KEPT = 4;

const ANGLES = { lowest: 10, highest: 80 };
/** Above 0 is to the right. */
const WINDS = [-6, -5, -4, -3, -2, 2, 3, 4, 5, 6];
const TICKS_PER_DEGREE = 3;
const TICKS_PER_DOT = 3;
const WAGON_SPEED = 0.25;

export class SiegeArc {
  angle = 45;
  /** The ticks for which the gun has been charged. */
  power = 0;
  ball = null;
  /** The ticks for which the last ball will still be bursting. */
  burst = 0;
  /** `{angle, power, wind, ticks, trail, end, hit, wagon}`. `end` is null in flight. `wagon` is where it then was. */
  shots = [];
  #turnTicks = 0;

  constructor(level) {
    this.level = level;
    const winds = level.wind === "none" ? [0] : WINDS;
    const { field, targets } = buildField(level, winds, shown);
    this.field = field;
    this.targets = targets.map((target) => ({ ...target, standing: true }));
    this.#pickWind(winds);
  }

  get standing() {
    return this.targets.filter((target) => target.standing);
  }

  get felled() {
    return this.targets.length - this.standing.length;
  }

  get shotsLeft() {
    return this.level.shots - this.shots.length;
  }

  get won() {
    return this.standing.length === 0;
  }

  get lost() {
    return !this.won && this.shotsLeft === 0 && this.ball === null;
  }

  get loaded() {
    return this.ball === null && this.burst === 0;
  }

  get score() {
    return 100 * this.felled + (this.won ? 25 * this.shotsLeft : 0);
  }

  /** `turn` is -1, 0 or 1, and `turnIsNew` says that its key has just gone down. */
  update({ turn, turnIsNew, charge }) {
    if (this.burst > 0) this.burst--;
    if (this.won || this.lost) return;
    for (const target of this.standing) if (target.road) drive(target);
    this.#turn(turn, turnIsNew);
    if (this.ball) this.#fly();
    else if (!charge) this.fire();
    else if (this.loaded) this.power = Math.min(MAX_POWER, this.power + 1);
  }

  /** Fire the gun, if it has any charge. */
  fire() {
    if (this.power === 0) return;
    const { angle, power, wind } = this;
    this.ball = launch(this.field.gun, angle, power);
    this.shots.push({ angle, power, wind, ticks: 0, trail: [], end: null, hit: false, wagon: null });
    this.power = 0;
  }

  #turn(turn, turnIsNew) {
    if (turnIsNew) this.#turnTicks = 0;
    if (this.#turnTicks++ % TICKS_PER_DEGREE > 0) return;
    this.angle = Math.max(ANGLES.lowest, Math.min(ANGLES.highest, this.angle + turn));
  }

  #fly() {
    const shot = this.shots.at(-1);
    const struck = fly(this.ball, this.wind, this.field, this.standing);
    const at = { x: Math.round(this.ball.x), y: Math.round(this.ball.y) };
    if (++shot.ticks % TICKS_PER_DOT === 0) shot.trail.push(at);
    if (!struck) return;

    for (const target of struck) target.standing = false;
    const wagon = this.standing.find((target) => target.road);
    Object.assign(shot, {
      end: at,
      hit: struck.length > 0,
      wagon: wagon ? { x: wagon.x, y: wagon.y } : null,
    });
    this.ball = null;
    this.burst = BURST_TICKS;
    const shifts = shot.hit && !this.won && this.level.shifts;
    if (shifts) this.#pickWind(WINDS.filter((wind) => wind !== this.wind));
  }

  #pickWind(winds) {
    this.wind = (this.level.wind === "hidden" ? hidden : shown).pick(winds);
  }

  /** A shot is given only to the pixel, as it is drawn: the ball's exact course would spell out the wind. */
  snapshot() {
    const last = this.shots.findLast((shot) => shot.end);
    return {
      field: this.field,
      targets: this.targets,
      angle: this.angle,
      power: this.power,
      loaded: this.loaded,
      wind: this.wind,
      windShown: this.level.wind !== "hidden",
      windShifts: Boolean(this.level.shifts),
      lastShot: last ? logEntry(last) : null,
      shotsLeft: this.shotsLeft,
      felled: this.felled,
      won: this.won,
      lost: this.lost,
      score: this.score,
    };
  }
}

const logEntry = ({ angle, power, ticks, hit, end }) => ({ angle, power, ticks, hit, ...end });

function drive(wagon) {
  wagon.x += wagon.heading * WAGON_SPEED;
  if (wagon.x <= wagon.road.from || wagon.x >= wagon.road.to) wagon.heading *= -1;
}
