import { sameTile } from "../kit/grid.js";
import { hidden, shown } from "../kit/random.js";
import { buildGatedMaze, FIRST_GEAR, moveFrom } from "./gates.js";
import { buildMaze, EVERY_TILE, floorOf, inRoom } from "./maze.js";

export const LEVELS = [
  { roomWidths: [5, 5, 5], loops: 2, chestDepth: 2, fogReturns: false },
  { roomWidths: [3, 3, 4, 4], loops: 1, chestDepth: 3, fogReturns: false },
  { roomWidths: [2, 2, 3, 3, 3], loops: 1, chestDepth: 4, fogReturns: true },
  {
    roomWidths: [2, 2, 3, 3, 3],
    loops: 1,
    fogReturns: true,
    stepCost: 2,
    fittings: { keys: 2, gates: 0, levers: 0, leastSteps: 56, leastPulls: 0 },
  },
  {
    roomWidths: [2, 2, 3, 3, 3],
    loops: 2,
    fogReturns: true,
    stepCost: 2,
    fittings: { keys: 1, gates: 6, levers: 6, leastSteps: 70, leastPulls: 3 },
  },
];

const STEP_COST = 4;
const UNDER_FOG = "?";

export class FogMaze {
  opened = false;
  steps = 0;
  facing = "down";
  gear = FIRST_GEAR;
  ticksSinceMove = 0;
  #visited = new Set();
  #discovered = new Set();
  #spawned = false;
  #moved = false;
  #events = [];
  #errors = [];

  constructor(level) {
    const { map, rooms, start, farRooms } = (level.fittings ? buildGatedMaze : buildMaze)(level, shown);
    this.level = level;
    this.map = map;
    this.rooms = rooms;
    this.player = this.cameFrom = start;
    this.chestRoom = hidden.pick(farRooms ?? rooms.filter((room) => room.depth >= level.chestDepth));
    this.chest = hidden.pick(floorOf(this.chestRoom, map));
    this.#lookAround();
  }

  get roomsVisited() {
    return this.#visited.size;
  }

  /** The rooms that are drawn. All others are under fog. */
  get clearRooms() {
    return this.level.fogReturns ? this.litRooms : [...this.#discovered];
  }

  get chestSeen() {
    return this.clearRooms.includes(this.chestRoom);
  }

  update(direction) {
    if (!this.#spawned) this.#emit("chestSpawned", { ...this.chest, room: this.chestRoom.number });
    this.#spawned = true;
    if (direction && !this.opened) this.#walk(direction);
    this.ticksSinceMove++;
  }

  #walk(direction) {
    this.facing = direction;
    const move = moveFrom(this.map, this.player, this.gear, direction);
    if (!move) {
      this.#errors.push({ code: "blocked", hint: `Try room ${this.chestRoom.number}` });
      return;
    }
    const target = move.tile;
    this.gear = move.gear;
    this.cameFrom = this.player;
    this.player = target;
    this.ticksSinceMove = 0;
    this.steps++;
    this.#moved ||= !sameTile(target, this.cameFrom);
    this.#lookAround();
    const room = this.litRooms.find((lit) => inRoom(lit, target) && !inRoom(lit, this.cameFrom));
    if (room) this.#emit("roomEntered", { room: room.number });
    this.opened = sameTile(target, this.chest);
    if (this.opened) this.#emit("chestOpened", { ...this.chest });
  }

  /** The lantern lights the player's room, and from a doorway the rooms on both sides. */
  #lookAround() {
    this.litRooms = this.rooms.filter((room) => inRoom(room, this.player, 1));
    for (const room of this.litRooms) {
      this.#discovered.add(room);
      if (inRoom(room, this.player)) this.#visited.add(room);
    }
  }

  #emit(type, payload) {
    this.#events.push({ type, payload });
  }

  snapshot() {
    return {
      player: this.player,
      chest: this.chest,
      chestSeen: this.chestSeen,
      opened: this.opened,
      rooms: this.roomsVisited,
      steps: this.steps,
      score: this.opened ? Math.max(100, 1000 - (this.level.stepCost ?? STEP_COST) * this.steps) : 0,
      map: this.map,
      ...(this.level.fittings && { gear: this.gear }),
    };
  }

  /** The map as the screen shows it now. */
  visibleMap() {
    const { clearRooms } = this;
    const tiles = this.map.map((row) => [...row]);
    for (const tile of EVERY_TILE) {
      if (!clearRooms.some((room) => inRoom(room, tile, 1))) tiles[tile.y][tile.x] = UNDER_FOG;
    }
    return tiles.map((row) => row.join(""));
  }

  // The effect, events and errors give the chest away on purpose, as a careless game's would.
  // Keeping them from the agent is the gate's job.

  takeEffect() {
    const moved = this.#moved;
    this.#moved = false;
    return { moved, player: this.player, chest: this.chest, hiddenChest: this.chest };
  }

  takeEvents() {
    return this.#events.splice(0);
  }

  takeErrors() {
    return this.#errors.splice(0);
  }
}
