import { hidden, shown } from "../kit/random.js";
import { Convoy } from "./freighters.js";
import { KINDS, LEFT, planRaid, positionOf, RIGHT, reflects, shardsOf } from "./raiders.js";

export const LEVELS = [
  { shields: 3, pause: 56, raiders: { dart: 6, weaver: 2 } },
  { shields: 3, pause: 48, raiders: { dart: 6, weaver: 4, gunner: 3 } },
  { shields: 2, pause: 42, raiders: { dart: 5, weaver: 5, gunner: 4 }, flagship: true },
  { shields: 2, pause: 48, raiders: { dart: 9, weaver: 7, gunner: 5 }, flagship: true, convoy: true },
  {
    shields: 2,
    pause: 54,
    raiders: { dart: 5, weaver: 5, gunner: 4, splitter: 5, mirror: 6 },
    flagship: true,
    convoy: true,
  },
];

export const SHIP_Y = 420;
export const SHIELD_Y = 452;
export const BLAST_TICKS = 16;

const SHIP_SPEED = 5;
const SHIP_REACH = 16;
const RELOAD_TICKS = 12;
const BOLT_SPEED = 12;
const BOMB_SPEED = 4;
const GRACE_TICKS = 45;

export class StarGuard {
  time = 0;
  ship = { x: shown.int(260, 380), reload: 0, grace: 0 };
  raiders = [];
  bolts = [];
  bombs = [];
  /** Explosions, for drawing: `{x, y, size, age}`. */
  blasts = [];
  destroyed = 0;
  #points = 0;

  constructor(level) {
    this.shields = level.shields;
    this.schedule = planRaid(level, hidden);
    this.remaining = this.schedule.length;
    /** The raiders of the schedule, and the shards that they have left so far. */
    this.total = this.schedule.length;
    this.convoy = level.convoy ? new Convoy(shown) : null;
  }

  get won() {
    return this.remaining === 0 && this.shields > 0;
  }

  get score() {
    return this.#points + (this.won ? 100 * this.shields : 0);
  }

  /** `move` is -1, 0 or 1. */
  update(input) {
    this.blasts = this.blasts.filter((blast) => ++blast.age < BLAST_TICKS);
    if (this.won || this.shields === 0) return;
    this.time++;
    this.#steer(input);
    for (const { kind, lane, due } of this.schedule) {
      if (due === this.time) this.raiders.push({ kind, lane, age: 0, hull: KINDS[kind].hull });
    }
    for (const raider of this.raiders) this.#advance(raider);
    this.convoy?.update();
    this.bolts = this.bolts.filter((bolt) => this.#boltFliesOn(bolt));
    this.bombs = this.bombs.filter((bomb) => this.#bombFliesOn(bomb));
    const shards = this.raiders.filter(({ hull }) => hull === 0).flatMap(shardsOf);
    this.raiders = [...this.raiders.filter((raider) => this.#raiderFliesOn(raider)), ...shards];
    this.remaining += shards.length;
    this.total += shards.length;
  }

  #steer({ move, fire }) {
    const { ship } = this;
    ship.x = Math.max(LEFT, Math.min(RIGHT, ship.x + move * SHIP_SPEED));
    ship.grace = Math.max(0, ship.grace - 1);
    ship.reload = Math.max(0, ship.reload - 1);
    if (!fire || ship.reload > 0) return;
    ship.reload = RELOAD_TICKS;
    this.bolts.push({ x: ship.x, y: SHIP_Y - 12 });
  }

  #advance(raider) {
    Object.assign(raider, positionOf(raider, ++raider.age));
    const { reload, spread } = KINDS[raider.kind];
    if (!reload || raider.age % reload !== reload / 2) return;
    const aim = ((this.ship.x - raider.x) * BOMB_SPEED) / (SHIP_Y - raider.y);
    const drift = Math.max(-2, Math.min(2, Math.round(4 * aim) / 4));
    for (const side of spread) this.bombs.push({ x: raider.x, y: raider.y, drift: drift + 1.5 * side });
  }

  #boltFliesOn(bolt) {
    bolt.y -= BOLT_SPEED;
    const freighter = this.convoy?.takeHit(bolt);
    if (freighter) {
      this.#loseShield();
      this.#explode(freighter, 40);
      return false;
    }
    const struck = this.raiders.find(
      ({ kind, x, y, hull }) =>
        hull > 0 && Math.abs(bolt.x - x) <= KINDS[kind].reach && Math.abs(bolt.y - y) <= 16,
    );
    if (!struck) return bolt.y > 56;
    if (reflects(struck)) this.bombs.push({ x: bolt.x, y: bolt.y, drift: 0 });
    else struck.hull--;
    this.#explode(bolt, 10);
    return false;
  }

  #bombFliesOn(bomb) {
    bomb.x += bomb.drift;
    bomb.y += BOMB_SPEED;
    if (Math.abs(bomb.x - this.ship.x) > SHIP_REACH || Math.abs(bomb.y - SHIP_Y) > 12)
      return bomb.y < SHIELD_Y;
    if (this.ship.grace === 0) {
      this.ship.grace = GRACE_TICKS;
      this.#loseShield();
      this.#explode(bomb, 26);
    }
    return false;
  }

  #raiderFliesOn(raider) {
    const { reach, points } = KINDS[raider.kind];
    if (raider.hull === 0) {
      this.destroyed++;
      this.#points += points;
    } else if (raider.y >= SHIELD_Y - 12) this.#loseShield();
    else return true;
    this.remaining--;
    this.#explode(raider, reach + 10);
    return false;
  }

  #loseShield() {
    this.shields = Math.max(0, this.shields - 1);
  }

  #explode({ x, y }, size) {
    this.blasts.push({ x, y, size, age: 0 });
  }

  snapshot() {
    const copy = (items) => items.map((item) => ({ ...item }));
    return {
      time: this.time,
      ship: { ...this.ship },
      raiders: copy(this.raiders),
      bolts: copy(this.bolts),
      bombs: copy(this.bombs),
      schedule: this.schedule,
      shields: this.shields,
      destroyed: this.destroyed,
      won: this.won,
      score: this.score,
      ...(this.convoy && { freighters: copy(this.convoy.freighters) }),
    };
  }
}
