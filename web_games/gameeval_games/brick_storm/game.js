import { shown } from "../kit/random.js";
import {
  around,
  BRICK,
  buildWall,
  CRACKED,
  cornerOf,
  FIELD,
  GAP,
  ICE,
  LIGHTNING,
  STEEL,
  TOUGH,
  tileAt,
  WIDENER,
} from "./wall.js";

export const LEVELS = [
  {
    quota: 20,
    balls: 3,
    speed: 6.5,
    paddle: 116,
    rows: 7,
    pairs: { [LIGHTNING]: 5, [GAP]: 3, [WIDENER]: 1 },
  },
  {
    quota: 26,
    balls: 3,
    speed: 7,
    paddle: 96,
    rows: 7,
    pairs: { [LIGHTNING]: 5, [GAP]: 3, [WIDENER]: 1, [TOUGH]: 4 },
  },
  {
    quota: 30,
    balls: 2,
    speed: 8,
    paddle: 76,
    rows: 8,
    pairs: { [STEEL]: 2, [LIGHTNING]: 5, [GAP]: 3, [WIDENER]: 1, [TOUGH]: 6 },
  },
  // Steel has no place in the wind, which could hold the ball above it for ever.
  {
    quota: 40,
    balls: 2,
    speed: 8,
    paddle: 84,
    rows: 8,
    pairs: { [LIGHTNING]: 5, [GAP]: 3, [WIDENER]: 1, [TOUGH]: 6 },
    windy: true,
  },
  {
    quota: 46,
    balls: 2,
    speed: 8,
    paddle: 84,
    rows: 8,
    pairs: { [LIGHTNING]: 5, [GAP]: 3, [WIDENER]: 1, [TOUGH]: 6, [ICE]: 8 },
    windy: true,
  },
];

export const PADDLE_TOP = 444;
export const BALL_RADIUS = 6;
export const BURST_TICKS = 18;
export const HAIL_RADIUS = 7;

const PADDLE_SPEED = 7;
const WIDENING = 16;
/** What the wind adds to the ball's sideways speed at each tick. */
const GUST = 1 / 16;
const HAIL_SPEED = 3;
const NARROWING = 12;
const NARROWEST = 48;
/** The sideways share of the ball's speed. The least keeps it out of a rut; the most lets the paddle keep up. */
const LEAN = { least: 0.12, serve: 0.3, most: 0.72 };

export class BrickStorm {
  broken = 0;
  served = false;
  /** Bricks that have just broken, for drawing: `{tile, kind, age}`. */
  bursts = [];
  /** Falling hailstones: `{x, y}`. */
  hail = [];

  constructor(level) {
    this.level = level;
    this.balls = level.balls;
    this.wall = buildWall(level, shown);
    this.paddle = { x: shown.int(240, 400), width: level.paddle };
    /** -1 while it blows to the left, 1 to the right, and 0 on a level without wind. */
    this.wind = level.windy ? shown.pick([-1, 1]) : 0;
    this.#holdBall();
  }

  get won() {
    return this.broken >= this.level.quota;
  }

  get score() {
    return 10 * this.broken + (this.won ? 100 * this.balls : 0);
  }

  /** `move` is -1, 0 or 1. */
  update({ move, serve }) {
    this.bursts = this.bursts.filter((burst) => ++burst.age < BURST_TICKS);
    if (this.won || this.balls === 0) return;
    const { x, width } = this.paddle;
    this.paddle.x = Math.max(
      FIELD.left + width / 2,
      Math.min(FIELD.right - width / 2, x + move * PADDLE_SPEED),
    );
    this.hail = this.hail.filter((stone) => this.#fallsOn(stone));
    if (this.served) return this.#fly();
    this.#holdBall();
    this.served = serve;
  }

  #holdBall() {
    const { x } = this.paddle;
    this.ball = { x, y: PADDLE_TOP - BALL_RADIUS, ...this.#upwards(x < 320 ? LEAN.serve : -LEAN.serve) };
  }

  #upwards(lean) {
    return { vx: this.level.speed * lean, vy: -this.level.speed * Math.sqrt(1 - lean * lean) };
  }

  #fallsOn(stone) {
    stone.y += HAIL_SPEED;
    if (stone.y < PADDLE_TOP) return true;
    const { x, width } = this.paddle;
    if (Math.abs(stone.x - x) <= width / 2 + HAIL_RADIUS)
      this.paddle.width = Math.max(NARROWEST, width - NARROWING);
    return false;
  }

  #fly() {
    const { ball } = this;
    if (this.wind) {
      const fastest = LEAN.most * this.level.speed;
      ball.vx = Math.max(-fastest, Math.min(fastest, ball.vx + this.wind * GUST));
    }
    if (this.#strikes(ball.x + ball.vx + Math.sign(ball.vx) * BALL_RADIUS, ball.y)) ball.vx *= -1;
    else ball.x += ball.vx;
    if (this.#strikes(ball.x, ball.y + ball.vy + Math.sign(ball.vy) * BALL_RADIUS)) ball.vy *= -1;
    else ball.y += ball.vy;

    const offset = (ball.x - this.paddle.x) / (this.paddle.width / 2 + BALL_RADIUS);
    const isLevelWithPaddle = ball.y >= PADDLE_TOP - BALL_RADIUS && ball.y <= PADDLE_TOP + BALL_RADIUS;
    if (ball.vy > 0 && isLevelWithPaddle && Math.abs(offset) <= 1) {
      const lean = Math.max(LEAN.least, LEAN.most * Math.abs(offset));
      Object.assign(ball, this.#upwards(Math.sign(offset || ball.vx) * lean));
      if (this.wind) this.wind *= -1;
    } else if (ball.y > FIELD.bottom + BALL_RADIUS && !this.won) {
      this.served = false;
      if (--this.balls > 0) this.#holdBall();
    }
  }

  /** Hit whatever is at this point, and say whether there was anything. */
  #strikes(x, y) {
    if (x < FIELD.left || x >= FIELD.right || y < FIELD.top) return true;
    const tile = tileAt(x, y);
    const kind = this.#kindAt(tile);
    if (kind === TOUGH) this.wall[tile.y][tile.x] = CRACKED;
    else this.#smash(tile);
    return kind !== GAP;
  }

  #kindAt({ x, y }) {
    return this.wall[y]?.[x] ?? GAP;
  }

  #smash(tile) {
    const kind = this.#kindAt(tile);
    if (kind === GAP || kind === STEEL) return;
    this.wall[tile.y][tile.x] = GAP;
    this.broken++;
    this.bursts.push({ tile, kind, age: 0 });
    if (kind === WIDENER) this.paddle.width += WIDENING;
    if (kind === ICE) {
      const { x, y } = cornerOf(tile);
      this.hail.push({ x: x + BRICK.width / 2, y: y + BRICK.height / 2 });
    }
    if (kind === LIGHTNING) for (const near of around(tile)) this.#smash(near);
  }

  snapshot() {
    return {
      ball: { ...this.ball },
      paddle: { ...this.paddle },
      wall: this.wall.map((row) => row.join("")),
      served: this.served,
      balls: this.balls,
      broken: this.broken,
      won: this.won,
      score: this.score,
      ...(this.level.windy && { wind: this.wind, hail: this.hail.map((stone) => ({ ...stone })) }),
    };
  }
}
