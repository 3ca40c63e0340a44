// The designs of walls, doors and floors. A design is a list of layers, each `[color, ...polygons]`.
// A point is `[across, up]`, in tiles from the bottom left corner of the surface.

import { ARCH, DOOR, keyFor } from "./tiles.js";

export const WALL_HEIGHT = 1.5;
export const KEY_COLORS = { r: "#ff3b3b", b: "#2f8bff", y: "#ffe01f" };

const STONE = "#e6dcc6";
const IRON = "#2b2c38";
// The last is the porch's.
const PALETTES = [
  { wall: "#b9504a", brick: "#cb655c", dark: "#6e2b2e", floors: ["#7d5a52", "#6c4c46"] },
  { wall: "#d9873c", brick: "#e89c54", dark: "#84491f", floors: ["#86674a", "#75583e"] },
  { wall: "#8fa846", brick: "#a3ba5c", dark: "#4c6126", floors: ["#69714b", "#59613f"] },
  { wall: "#35a49b", brick: "#4fb9ae", dark: "#1b5c5e", floors: ["#4c7471", "#3f6362"] },
  { wall: "#4f78c9", brick: "#668dd9", dark: "#293f7a", floors: ["#556389", "#485477"] },
  { wall: "#8d5cc2", brick: "#a073d3", dark: "#4c2f77", floors: ["#6a5885", "#5a4a73"] },
  { wall: "#dd7fa9", brick: "#eb97bb", dark: "#863d63", floors: ["#866273", "#745363"] },
  { wall: "#bfd2dd", brick: "#d8e6ee", dark: "#5b7486", floors: ["#74818b", "#636f7a"] },
  { wall: "#c7a871", brick: "#d7bb88", dark: "#73573a", floors: ["#84725a", "#73624c"] },
];

export const box = (left, bottom, right, top) => [
  [left, bottom],
  [right, bottom],
  [right, top],
  [left, top],
];

/** A polygon from a flat list of coordinates. */
export const shape = (...numbers) =>
  numbers.flatMap((x, index) => (index % 2 ? [] : [[x, numbers[index + 1]]]));

/** A polygon round a point. Its corners take each of `radii` in turn. */
export function ring(x, y, corners, ...radii) {
  return Array.from({ length: corners }, (_, index) => {
    const [angle, radius] = [(2 * Math.PI * index) / corners, radii[index % radii.length]];
    return [x + radius * Math.sin(angle), y + radius * Math.cos(angle)];
  });
}

// A star, a disc, a triangle, a cross, an hourglass, a heart and a bolt, about the origin.
const EMBLEMS = [
  ring(0, 0, 10, 1.1, 0.45),
  ring(0, 0, 20, 0.9),
  ring(0, -0.2, 3, 1.15),
  shape(
    -0.3,
    1,
    0.3,
    1,
    0.3,
    0.3,
    1,
    0.3,
    1,
    -0.3,
    0.3,
    -0.3,
    0.3,
    -1,
    -0.3,
    -1,
    -0.3,
    -0.3,
    -1,
    -0.3,
    -1,
    0.3,
    -0.3,
    0.3,
  ),
  shape(-0.8, 1, 0.8, 1, 0.12, 0, 0.8, -1, -0.8, -1, -0.12, 0),
  shape(
    0,
    0.45,
    0.3,
    0.85,
    0.7,
    0.85,
    1,
    0.5,
    0.95,
    0.05,
    0,
    -1,
    -0.95,
    0.05,
    -1,
    0.5,
    -0.7,
    0.85,
    -0.3,
    0.85,
  ),
  shape(0.45, 1.15, 0.15, 0.25, 0.75, 0.25, -0.45, -1.15, -0.15, -0.2, -0.75, -0.2),
];

const placed = (polygon, x, y, size) => polygon.map(([across, up]) => [x + across * size, y + up * size]);
const WHOLE_WALL = box(0, 0, 1, WALL_HEIGHT);
const WHOLE_FLOOR = box(0, 0, 1, 1);

function masonry({ wall, brick, dark }) {
  return [
    [wall, WHOLE_WALL],
    [brick, box(0.06, 1.1, 0.44, 1.26), box(0.52, 0.8, 0.94, 0.96), box(0.16, 0.46, 0.58, 0.62)],
    [dark, box(0, 0, 1, 0.26), box(0, 1.39, 1, WALL_HEIGHT)],
  ];
}

/** The designs of one hall. */
export function hallDesigns({ color, emblem }) {
  const palette = PALETTES[color];
  const [paint, bricks, trim] = masonry(palette);
  const cloth = shape(0.22, 1.4, 0.78, 1.4, 0.78, 0.56, 0.5, 0.4, 0.22, 0.56);
  return {
    wall: [paint, bricks, trim],
    banner: [
      paint,
      [...trim, cloth],
      [STONE, placed(EMBLEMS[emblem], 0.5, 0.92, 0.2), box(0.16, 1.33, 0.84, 1.37)],
    ],
    floors: palette.floors.map((floor) => [[floor, WHOLE_FLOOR]]),
    inlay: [
      [palette.dark, WHOLE_FLOOR],
      [palette.brick, placed(EMBLEMS[emblem], 0.5, 0.5, 0.36)],
    ],
  };
}

/** The designs of all that is no hall. */
export const PASSAGE = {
  wall: masonry({ wall: "#74737c", brick: "#87868e", dark: "#44434e" }),
  floors: ["#5d5b61", "#4f4d54"].map((floor) => [[floor, WHOLE_FLOOR]]),
};

const FRAME = shape(
  0,
  0,
  0.08,
  0,
  0.08,
  1.06,
  0.17,
  1.22,
  0.33,
  1.31,
  0.67,
  1.31,
  0.83,
  1.22,
  0.92,
  1.06,
  0.92,
  0,
  1,
  0,
  1,
  WALL_HEIGHT,
  0,
  WALL_HEIGHT,
);
const KEYSTONE = shape(0.44, 1.28, 0.56, 1.28, 0.6, WALL_HEIGHT, 0.4, WALL_HEIGHT);
const frame = (color) => [
  [color, FRAME],
  ["#a89c84", KEYSTONE],
];

/** The `frame` and the `door` of a doorway, by what it held at first. */
export function doorwayDesigns(kind) {
  const paint = kind === ARCH || kind === DOOR ? null : KEY_COLORS[keyFor(kind)];
  const planks = [
    ["#4a2d18", WHOLE_WALL],
    ["#85552b", ...[0.09, 0.3, 0.51, 0.72].map((left) => box(left, 0, left + 0.19, 1.35))],
    [IRON, box(0, 0.2, 1, 0.28), box(0, 1.02, 1, 1.1)],
  ];
  const handle = [
    [IRON, ring(0.74, 0.64, 10, 0.07)],
    ["#d9b25a", ring(0.74, 0.64, 10, 0.04)],
  ];
  const lock = [
    [paint, ring(0.5, 0.65, 28, 0.28)],
    [IRON, ring(0.5, 0.72, 20, 0.08), shape(0.48, 0.7, 0.52, 0.7, 0.57, 0.48, 0.43, 0.48)],
  ];
  return { frame: frame(paint ?? STONE), door: [...planks, ...(paint ? lock : handle)] };
}

const EXIT_LETTERS = [
  shape(0, 0, 3, 0, 3, 1, 1, 1, 1, 2, 2.6, 2, 2.6, 3, 1, 3, 1, 4, 3, 4, 3, 5, 0, 5),
  shape(3.8, 0, 4.9, 0, 7.6, 5, 6.5, 5),
  shape(6.5, 0, 7.6, 0, 4.9, 5, 3.8, 5),
  box(8.4, 0, 9.4, 5),
  shape(11.4, 0, 12.4, 0, 12.4, 4, 13.6, 4, 13.6, 5, 10.2, 5, 10.2, 4, 11.4, 4),
].map((letter) => placed(letter, 0.16, 1.16, 0.05));

/** The exit shows daylight, behind bars while it is shut. */
export function exitDesign(isOpen) {
  const bars = [0.2, 0.39, 0.57, 0.76].map((left) => box(left, 0, left + 0.045, 1.08));
  return [
    ["#11924d", WHOLE_WALL],
    ["#c9f0ff", box(0.1, 0, 0.9, 1.08)],
    ["#ffe58a", ring(0.66, 0.8, 28, 0.11)],
    ["#7fd673", shape(0.1, 0, 0.9, 0, 0.9, 0.42, 0.65, 0.36, 0.35, 0.52, 0.1, 0.44)],
    ["#ffffff", ...EXIT_LETTERS],
    ...(isOpen ? [] : [[IRON, ...bars, box(0.1, 0.52, 0.9, 0.58)]]),
  ];
}
