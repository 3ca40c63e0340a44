// How a ball flies and what it hits. ballistics.py is a copy, so change both together.
// A field is `{gun, ground, walls, springX}`, and a target stands with the middle of its base at `{x, y}`.

export const MAX_POWER = 100;
export const GROUND_STEP = 8;
export const TARGET = { halfWidth: 13, height: 22 };
export const BALL_RADIUS = 4;
export const BLAST_RADIUS = 12;

const FIELD_WIDTH = 640;
const GRAVITY = 0.12;
/** The sideways acceleration for each unit of wind. */
const WIND_PUSH = 0.0015;
/** Several moves a tick keep a fast ball from sinking into what it hits. */
const MOVES_PER_TICK = 3;

/** A ball as it leaves the gun. On level ground, each unit of power adds the same distance. */
export function launch(gun, angle, power) {
  const speed = Math.sqrt(GRAVITY * (40 + 8 * power));
  const radians = (angle * Math.PI) / 180;
  return { x: gun.x, y: gun.y, vx: speed * Math.cos(radians), vy: -speed * Math.sin(radians) };
}

export function groundAt(ground, x) {
  const index = Math.min(Math.floor(x / GROUND_STEP), ground.length - 2);
  return ground[index] + (ground[index + 1] - ground[index]) * (x / GROUND_STEP - index);
}

function isWithin(reach, ball, target) {
  const dx = Math.max(0, Math.abs(ball.x - target.x) - TARGET.halfWidth);
  const dy = Math.max(0, ball.y - target.y, target.y - TARGET.height - ball.y);
  return dx * dx + dy * dy <= reach * reach;
}

const isInside = ({ x, y }, wall) => x >= wall.left && x <= wall.right && y >= wall.top && y <= wall.bottom;

/** Move the ball on by one tick. Gives null while it flies, and then the list of the targets that it hit. */
export function fly(ball, wind, field, targets) {
  for (let move = 0; move < MOVES_PER_TICK; move++) {
    ball.vx += (wind * WIND_PUSH) / MOVES_PER_TICK;
    ball.vy += GRAVITY / MOVES_PER_TICK;
    ball.x += ball.vx / MOVES_PER_TICK;
    ball.y += ball.vy / MOVES_PER_TICK;
    if (field.springX !== null && ball.x > field.springX) {
      ball.x = 2 * field.springX - ball.x;
      ball.vx = -ball.vx;
    }
    if (ball.x < 0 || ball.x > FIELD_WIDTH) return [];
    const bursts =
      ball.y >= groundAt(field.ground, ball.x) ||
      field.walls.some((wall) => isInside(ball, wall)) ||
      targets.some((target) => isWithin(BALL_RADIUS, ball, target));
    if (bursts) return targets.filter((target) => isWithin(BLAST_RADIUS, ball, target));
  }
  return null;
}

/** About where a ball would come down to height `y` with nothing in its way. NaN if it never gets so high. */
export function roughLanding(ball, wind, { springX }, y) {
  const ticks = (Math.sqrt(ball.vy ** 2 + 2 * GRAVITY * (y - ball.y)) - ball.vy) / GRAVITY;
  const x = ball.x + ball.vx * ticks + (wind * WIND_PUSH * ticks ** 2) / 2;
  return springX !== null && x > springX ? 2 * springX - x : x;
}
