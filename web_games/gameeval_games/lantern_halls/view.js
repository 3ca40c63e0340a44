// The view in perspective. Rays find the tiles that show, and those are painted from the back to the front.

import { HEIGHT, HUD_HEIGHT, prerender, rect, WIDTH } from "../kit/canvas.js";
import { beside, DIRECTIONS, sameTile } from "../kit/grid.js";
import { castView } from "./sight.js";
import { drawSprite, LANTERN, SHADOW, THINGS } from "./sprites.js";
import { doorwayDesigns, exitDesign, hallDesigns, PASSAGE, WALL_HEIGHT } from "./surfaces.js";
import { distance, EXIT, isSolid, isThing, middleOf, WALL } from "./tiles.js";

export const VIEW_BOTTOM = HEIGHT - 32;
export const HORIZON = (HUD_HEIGHT + VIEW_BOTTOM) / 2;
const FOCAL_LENGTH = WIDTH / 2;
const NEAREST = 0.1;
const HEIGHTS = { eye: 0.72, thing: 0.45, lantern: 1.26 };
const DARKNESS = [10, 9, 18];
const SHADES = 32;

export class View {
  #ctx;
  #game;
  #eye;
  #backdrop = prerender(paintBackdrop);
  #shades = new Map();
  #designs = new Map();

  constructor(ctx, game) {
    this.#ctx = ctx;
    this.#game = game;
    for (const hall of game.halls) this.#designs.set(hall, hallDesigns(hall));
    for (const tile of game.tiles.flat()) {
      if (tile.doorway) this.#designs.set(tile, doorwayDesigns(tile.doorway));
    }
  }

  draw() {
    const { tiles, eye, level } = this.#game;
    this.#eye = eye;
    const view = castView(tiles, eye, level.range, (tile) => isSolid(tile.kind) && !tile.lift);
    // On a grid, a tile can hide only those that are more steps away.
    const steps = ({ x, y }) => Math.abs(x - Math.floor(eye.x)) + Math.abs(y - Math.floor(eye.y));
    const backToFront = [...view.keys()].sort((a, b) => steps(b) - steps(a));

    this.#ctx.drawImage(this.#backdrop, 0, 0);
    for (const tile of backToFront) if (tile.kind !== WALL) this.#drawFloor(tile);
    for (const tile of backToFront) {
      if (tile.hall) this.#drawContents(tile);
      else for (const side of view.get(tile).sides) this.#drawSide(tile, side);
    }
  }

  #drawFloor(tile) {
    const { floors, inlay } = this.#designs.get(tile.hall) ?? PASSAGE;
    const corner = this.#eye.locate(tile.x, tile.y);
    const { sin, cos } = this.#eye;
    const place = ([east, south]) => [
      corner.right + east * cos + south * sin,
      0,
      corner.ahead + east * sin - south * cos,
    ];
    const light = this.#lightAt(middleOf(tile));
    const isCentre = tile.hall && sameTile(tile, tile.hall.centre);
    this.#paint(isCentre ? inlay : floors[(tile.x + tile.y) % 2], place, light);
    if (isThing(tile.kind)) this.#paint(SHADOW, place, light);
  }

  #drawContents(tile) {
    const { ahead, right } = this.#eye.locate(tile.x + 0.5, tile.y + 0.5);
    if (ahead < 3 * NEAREST) return;
    const size = FOCAL_LENGTH / ahead;
    const hang = (design, height) =>
      drawSprite(this.#ctx, design, WIDTH / 2 + right * size, HORIZON + (HEIGHTS.eye - height) * size, size);
    if (sameTile(tile, tile.hall.centre) && !this.#game.level.dark) hang(LANTERN, HEIGHTS.lantern);
    if (isThing(tile.kind)) hang(THINGS[tile.kind], HEIGHTS.thing);
  }

  #drawSide(tile, side) {
    if (!tile.doorway && !isSolid(tile.kind)) return;
    const out = DIRECTIONS[side];
    const middle = { x: tile.x + 0.5 + out.x / 2, y: tile.y + 0.5 + out.y / 2 };
    const left = this.#eye.locate(middle.x - out.y / 2, middle.y + out.x / 2);
    const right = this.#eye.locate(middle.x + out.y / 2, middle.y - out.x / 2);
    const raisedBy =
      (lift) =>
      ([across, up]) => [
        left.right + across * (right.right - left.right),
        Math.min(up + lift, WALL_HEIGHT),
        left.ahead + across * (right.ahead - left.ahead),
      ];
    // Walls that meet are lit unequally, so that the corner shows.
    const light = this.#lightAt(middle) * (out.x ? 0.84 : 1);

    if (tile.doorway) {
      const { frame, door } = this.#designs.get(tile);
      if (isSolid(tile.kind)) this.#paint(door, raisedBy((tile.lift ?? 0) * WALL_HEIGHT), light);
      this.#paint(frame, raisedBy(0), light);
    } else if (tile.kind === EXIT) {
      this.#paint(exitDesign(this.#game.isExitOpen), raisedBy(0), Math.sqrt(light));
    } else {
      this.#paint(this.#wallDesign(beside(tile, side), out), raisedBy(0), light);
    }
  }

  /** The design of a wall that looks in the direction `out`, onto the tile at `x`, `y`. */
  #wallDesign({ x, y }, out) {
    const { hall } = this.#game.tiles[y][x];
    if (!hall) return PASSAGE.wall;
    const isMiddle = out.x ? y === hall.centre.y : x === hall.centre.x;
    return this.#designs.get(hall)[isMiddle ? "banner" : "wall"];
  }

  #lightAt(point) {
    return Math.max(0, Math.min(1, 1.12 * (1 - distance(this.#eye, point) / this.#game.level.range)));
  }

  /** `place` gives a point of the design as `[right, up, ahead]`, from the floor under the eye. */
  #paint(design, place, light) {
    const ctx = this.#ctx;
    for (const [color, ...polygons] of design) {
      ctx.fillStyle = this.#shade(color, light);
      for (const polygon of polygons) {
        ctx.beginPath();
        for (const [right, up, ahead] of partInFront(polygon.map(place))) {
          const size = FOCAL_LENGTH / ahead;
          // Whole pixels leave no seam between two walls.
          ctx.lineTo(Math.round(WIDTH / 2 + right * size), HORIZON + (HEIGHTS.eye - up) * size);
        }
        ctx.fill();
      }
    }
  }

  #shade(color, light) {
    if (!this.#shades.has(color)) this.#shades.set(color, shadesOf(color));
    return this.#shades.get(color)[Math.round(light * SHADES)];
  }
}

/** A colour at each strength of light, from none to full. */
function shadesOf(color) {
  const channels = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
  return Array.from({ length: SHADES + 1 }, (_, shade) => {
    const mixed = DARKNESS.map((dark, index) =>
      Math.round(dark + ((channels[index] - dark) * shade) / SHADES),
    );
    return `rgb(${mixed})`;
  });
}

/** A polygon without the part that is behind the eye. */
function partInFront(points) {
  if (points.every((point) => point[2] >= NEAREST)) return points;
  const kept = [];
  for (const [index, to] of points.entries()) {
    const from = points.at(index - 1);
    if (from[2] < NEAREST !== to[2] < NEAREST) {
      const share = (NEAREST - from[2]) / (to[2] - from[2]);
      kept.push(from.map((value, axis) => value + share * (to[axis] - value)));
    }
    if (to[2] >= NEAREST) kept.push(to);
  }
  return kept;
}

/** The ceiling, which fades into the dark. */
function paintBackdrop(ctx) {
  const shades = shadesOf("#3d3136");
  rect(ctx, 0, 0, WIDTH, HEIGHT, shades[0]);
  for (const [shade, color] of shades.entries()) {
    rect(ctx, 0, 0, WIDTH, HORIZON - 20 - shade * 5, color);
  }
}
