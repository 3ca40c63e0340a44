import { beside, sameTile } from "../kit/grid.js";
import { hidden, shown } from "../kit/random.js";
import { dangerFrom, inEarshot, planPatrols, poseAt } from "./guards.js";
import { buildMuseum, EVERY_TILE, isWalkable, kindAt, SAFE } from "./museum.js";

export const LEVELS = [
  { guards: 2, safes: 2, plantsPerGallery: 3 },
  { guards: 3, safes: 4, plantsPerGallery: 2 },
  { guards: 5, safes: 5, plantsPerGallery: 2 },
];

/** The move that lets a turn pass. */
export const STAY = "stay";

export class NightHeist {
  turn = 0;
  ticksSinceTurn = 0;
  facing = "down";
  caught = false;

  constructor(level) {
    const museum = buildMuseum(level, shown);
    this.map = museum.map;
    this.entry = this.player = this.cameFrom = museum.entry;
    const spots = EVERY_TILE.filter((tile) => kindAt(this.map, tile) === SAFE);
    const gem = hidden.pick(spots);
    this.safes = spots.map((spot) => ({ ...spot, open: false, contents: contentsOf(spot, gem) }));
    this.routes = planPatrols(museum, spots, level.guards, hidden);
  }

  get hasGem() {
    return this.safes.some((safe) => safe.open && safe.contents.gem);
  }

  get escaped() {
    return this.hasGem && sameTile(this.player, this.entry);
  }

  get safesOpened() {
    return this.safes.filter((safe) => safe.open).length;
  }

  /** The routes of the guards who are drawn. Nothing about the others reaches the screen. */
  get routesHeard() {
    return this.routes.filter((route) => inEarshot(poseAt(route, this.turn), this.player));
  }

  /** `move` is a direction, STAY or null. */
  update(move) {
    if (move && !this.caught && !this.escaped) this.#play(move);
    this.ticksSinceTurn++;
  }

  #play(move) {
    if (move !== STAY) this.facing = move;
    const target = move === STAY ? this.player : beside(this.player, move);
    const safe = this.safes.find((each) => !each.open && sameTile(each, target));
    if (!safe && !isWalkable(this.map, target)) return;

    this.cameFrom = this.player;
    if (safe) safe.open = true;
    else this.player = target;
    const danger = this.routes.flatMap((route) => dangerFrom(this.map, route, this.turn));
    this.caught = danger.some((tile) => sameTile(tile, this.player));
    this.turn++;
    this.ticksSinceTurn = 0;
  }

  snapshot() {
    const heard = this.routesHeard;
    return {
      player: this.player,
      entry: this.entry,
      turn: this.turn,
      hasGem: this.hasGem,
      caught: this.caught,
      escaped: this.escaped,
      stage: [this.safesOpened > 0, this.hasGem, this.escaped].filter(Boolean).length,
      score: this.escaped ? Math.max(100, 1000 - 4 * this.turn) : 0,
      safes: this.safes.map((safe) => ({ ...safe })),
      guards: this.routes.map((route) => ({
        heard: heard.includes(route),
        pose: poseAt(route, this.turn),
        // The initials of the moves in one round, from turn 0.
        round: route.map((pose) => pose.facing[0]).join(""),
      })),
      map: this.map,
    };
  }
}

/** A safe without the gem holds a note, whose arrow points the way that the gem mostly lies. */
function contentsOf(safe, gem) {
  const [dx, dy] = [gem.x - safe.x, gem.y - safe.y];
  const arrow = Math.abs(dx) >= Math.abs(dy) ? { x: Math.sign(dx), y: 0 } : { x: 0, y: Math.sign(dy) };
  return { gem: sameTile(safe, gem), arrow };
}
