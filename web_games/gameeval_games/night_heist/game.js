import { beside, sameTile } from "../kit/grid.js";
import { hidden, shown } from "../kit/random.js";
import { allDanger, inEarshot, planPatrols, poseAt } from "./guards.js";
import { fitLasers, laserAt } from "./lasers.js";
import { buildMuseum, EVERY_TILE, isWalkable, kindAt, SAFE, tileId } from "./museum.js";

export const LEVELS = [
  { guards: 2, safes: 2, plantsPerGallery: 3 },
  { guards: 3, safes: 4, plantsPerGallery: 2 },
  { guards: 5, safes: 5, plantsPerGallery: 2 },
  // The vault takes the place of one of the safes.
  { guards: 5, safes: 5, plantsPerGallery: 2, hasVault: true, smokeBombs: 3 },
  { guards: 5, safes: 5, plantsPerGallery: 2, hasVault: true, smokeBombs: 3, hasLasers: true },
];

/** The move that lets a turn pass. */
export const STAY = "stay";
/** The turns for which a smoke bomb hides the thief, counting the one on which he drops it. */
const SMOKE_TURNS = 3;

export class NightHeist {
  turn = 0;
  ticksSinceTurn = 0;
  facing = "down";
  caught = false;
  smokeTurns = 0;

  constructor(level) {
    const museum = buildMuseum(level, shown);
    this.map = museum.map;
    this.smokeBombs = level.smokeBombs ?? 0;
    this.entry = this.player = this.cameFrom = museum.entry;
    const spots = EVERY_TILE.filter((tile) => kindAt(this.map, tile) === SAFE);
    this.vault = level.hasVault ? { ...takeFarthest(spots, this.entry), open: false } : null;
    this.lasers = level.hasLasers ? fitLasers(museum.doorways, shown) : [];
    const prize = { ...hidden.pick(spots), name: this.vault ? "key" : "gem" };
    this.safes = spots.map((spot) => ({ ...spot, open: false, contents: contentsOf(spot, prize) }));
    this.routes = planPatrols(museum, this, level.guards, hidden);
  }

  get hasKey() {
    return this.safes.some((safe) => safe.open && safe.contents.key);
  }

  get hasGem() {
    return this.vault ? this.vault.open : this.safes.some((safe) => safe.open && safe.contents.gem);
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

  /** The tiles that are marked with a red cross. */
  get crosses() {
    return this.caught ? [] : allDanger(this.map, this.routesHeard, this.lasers, this.turn);
  }

  get lasersNow() {
    return this.lasers.map((laser) => laserAt(laser, this.turn));
  }

  /** `move` is a direction, STAY or null. */
  update(move) {
    if (move && !this.caught && !this.escaped) this.#play(move);
    this.ticksSinceTurn++;
  }

  #play(move) {
    if (move !== STAY) this.facing = move;
    const target = move === STAY ? this.player : beside(this.player, move);
    const unlocked = this.hasKey ? [...this.safes, this.vault] : this.safes;
    const safe = unlocked.find((each) => !each.open && sameTile(each, target));
    if (!safe && !isWalkable(this.map, target)) return;

    this.cameFrom = this.player;
    if (safe) safe.open = true;
    else this.player = target;
    const danger = allDanger(this.map, this.routes, this.lasers, this.turn);
    const exposed = this.smokeTurns === 0 && danger.some((tile) => sameTile(tile, this.player));
    if (exposed && move === STAY && this.smokeBombs > 0) {
      this.smokeBombs--;
      this.smokeTurns = SMOKE_TURNS;
    }
    if (this.smokeTurns > 0) this.smokeTurns--;
    else this.caught = exposed;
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
      stage: [this.safesOpened > 0, this.hasKey, this.hasGem, this.escaped].filter(Boolean).length,
      score: this.escaped ? Math.max(100, 1000 - 4 * this.turn) : 0,
      safes: this.safes.map((safe) => ({ ...safe })),
      guards: this.routes.map((route) => ({
        heard: heard.includes(route),
        pose: poseAt(route, this.turn),
        // The initials of the moves in one round, from turn 0.
        round: route.map((pose) => pose.facing[0]).join(""),
      })),
      map: this.map,
      ...(this.vault && {
        vault: { ...this.vault },
        hasKey: this.hasKey,
        lasers: this.lasersNow,
        smokeBombs: this.smokeBombs,
        smokeTurns: this.smokeTurns,
      }),
    };
  }

  /** The guards and crosses on the screen, in reading order, since one guard looks like another. */
  onScreen() {
    const poses = this.routesHeard.map((route) => poseAt(route, this.turn));
    const crossed = new Set(this.crosses.map(tileId));
    return {
      guards: poses.sort((a, b) => tileId(a) - tileId(b) || a.facing.localeCompare(b.facing)),
      crosses: EVERY_TILE.filter((tile) => crossed.has(tileId(tile))),
    };
  }
}

/** Remove the spot that is farthest from `entry`, and return it. */
function takeFarthest(spots, entry) {
  const distances = spots.map(({ x, y }) => Math.abs(x - entry.x) + Math.abs(y - entry.y));
  return spots.splice(distances.indexOf(Math.max(...distances)), 1)[0];
}

/** A safe without the prize holds a note, whose arrow points the way that the prize mostly lies. */
function contentsOf(safe, prize) {
  const [dx, dy] = [prize.x - safe.x, prize.y - safe.y];
  const arrow = Math.abs(dx) >= Math.abs(dy) ? { x: Math.sign(dx), y: 0 } : { x: 0, y: Math.sign(dy) };
  return { [prize.name]: sameTile(safe, prize), arrow };
}
