import { WIDTH } from "../kit/canvas.js";

/** Half the width. */
const FREIGHTER_REACH = 30;
const FREIGHTER_SPEED = 1.5;

/** A freighter starts with its nose showing, so that no bolt can hit one that was out of sight when it was fired. */
const START = FREIGHTER_REACH - 6;
const ROUTES = [
  { x: -START, y: 252, heading: 1 },
  { x: WIDTH + START, y: 296, heading: -1 },
];

/** Friendly ships that cross the line of fire, from each side in turn. */
export class Convoy {
  /** `{x, y, heading}` */
  freighters = [];
  #launched = 0;
  #wait = 0;

  constructor(random) {
    this.random = random;
  }

  update() {
    for (const freighter of this.freighters) freighter.x += FREIGHTER_SPEED * freighter.heading;
    this.freighters = this.freighters.filter(({ x }) => x >= -START && x <= WIDTH + START);
    if (--this.#wait > 0) return;
    this.#wait = this.random.int(130, 190);
    this.freighters.push({ ...ROUTES[this.#launched++ % ROUTES.length] });
  }

  /** Remove the freighter that this bolt hits, if there is one, and return it. */
  takeHit(bolt) {
    const struck = this.freighters.find(
      ({ x, y }) => Math.abs(bolt.x - x) <= FREIGHTER_REACH && Math.abs(bolt.y - y) <= 16,
    );
    this.freighters = this.freighters.filter((freighter) => freighter !== struck);
    return struck;
  }
}
