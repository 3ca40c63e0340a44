// solver.py repeats these rules to plan its jumps. Every quantity is a multiple of 0.5, so the two agree exactly.
import { leftOf, otherTile } from "./course.js";

const HALF_WIDTH = 10;
const HEIGHT = 28;
const RUN_SPEED = 4;
const JUMP_SPEED = 10;
const BOUNCE_SPEED = 13;
const GRAVITY = 0.5;
/** Letting go of the key on the way up cuts the jump short. */
const CUT_GRAVITY = 2;
/** A jump still works this long after running off an edge, or when pressed this long before landing. */
const LENIENCE_TICKS = 5;
const FOOTHOLDS = ["cliff", "plank", "raft", "spring"];

/** `x`, `y` is the point between the feet. `footing` is the index of the box underfoot, or -1. */
export function standingOn(course, footing) {
  const { x, y } = course[footing];
  return { x: x + 32, y, vy: 0, footing, stood: 0, mayJump: LENIENCE_TICKS, wantsJump: 0, jumpHeld: false };
}

export function touches({ x, y }, box, time) {
  const left = leftOf(box, time);
  return (
    x + HALF_WIDTH > left && x - HALF_WIDTH < left + box.width && y > box.y && y - HEIGHT < box.y + box.height
  );
}

/**
 * Play the tick that ends at `time`. `move` is -1, 0 or 1, and boxes in `gone` hold nothing up.
 * On a course with tiles, `hero.solid` is the kind that holds the hero up.
 */
export function moveHero(hero, { move, jump }, course, gone, time) {
  hero.wantsJump = jump && !hero.jumpHeld ? LENIENCE_TICKS : Math.max(0, hero.wantsJump - 1);
  hero.jumpHeld = jump;
  if (hero.wantsJump > 0 && hero.mayJump > 0) {
    Object.assign(hero, { vy: -JUMP_SPEED, wantsJump: 0, mayJump: 0 });
    if (hero.solid) hero.solid = otherTile(hero.solid);
  }

  const underfoot = course[hero.footing];
  const carried = underfoot ? leftOf(underfoot, time) - leftOf(underfoot, time - 1) : 0;
  const ahead = { x: Math.max(HALF_WIDTH, hero.x + carried + move * RUN_SPEED), y: hero.y };
  if (!course.some((box) => box.kind === "cliff" && touches(ahead, box, time))) hero.x = ahead.x;

  const from = hero.y;
  hero.vy += hero.vy < 0 && !jump ? CUT_GRAVITY : GRAVITY;
  hero.y += hero.vy;
  const holds = (box) => (FOOTHOLDS.includes(box.kind) || box.kind === hero.solid) && !gone.has(box);
  hero.footing = course.findIndex((box) => holds(box) && from <= box.y && touches(hero, box, time));
  if (course[hero.footing]?.kind === "spring")
    Object.assign(hero, { y: course[hero.footing].y, vy: -BOUNCE_SPEED, footing: -1, mayJump: 0 });
  if (hero.footing < 0) Object.assign(hero, { stood: 0, mayJump: Math.max(0, hero.mayJump - 1) });
  else
    Object.assign(hero, { y: course[hero.footing].y, vy: 0, stood: hero.stood + 1, mayJump: LENIENCE_TICKS });
}
