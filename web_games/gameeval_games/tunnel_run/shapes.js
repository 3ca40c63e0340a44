// The tunnel runs along z, with each lane's floor 1 from its axis. Shapes are made in lane 0, the floor,
// as faces of `{points, color, fogAt}`, and are turned about the axis into their own lanes.
import { CYAN, GEM, HURDLE, LANES, VIOLET, WALL } from "./course.js";

export const LANE_ANGLE = (2 * Math.PI) / LANES;
export const UNITS_PER_TICK = 0.07;
export const RING_LENGTH = 0.7;
const HALF_LANE = Math.tan(LANE_ANGLE / 2);

const RED = [1, 0.27, 0.33];
const YELLOW = [1, 0.8, 0.2];
const GREEN = [0.35, 1, 0.6];
const WHITE = [0.95, 0.97, 1];
const DARK = [0.08, 0.09, 0.16];
const DOOR_COLORS = { [CYAN]: [0.2, 0.9, 1], [VIOLET]: [0.68, 0.42, 1] };
/** A gate turns from this many ticks before the ship reaches it, and takes a little less. */
const TURN_FROM = 8;
const TURN_TICKS = 7;

export const shade = (color, light) => color.map((part) => part * light);
const face = (color, fogAt, ...points) => ({ points, color, fogAt });

/** A point `across` the lane (-1 to 1) and `height` above its floor. A lane narrows towards the axis. */
const point = (across, height, z) => [across * HALF_LANE * (1 - height), height - 1, z];

function inLane(lane, faces) {
  const [sin, cos] = [Math.sin(lane * LANE_ANGLE), Math.cos(lane * LANE_ANGLE)];
  const turn = ([x, y, z]) => [x * cos - y * sin, x * sin + y * cos, z];
  return faces.map((each) => ({ ...each, points: each.points.map(turn) }));
}

function flat(color, [left, right], height, [near, far]) {
  const corners = [point(left, height, near), point(right, height, near)];
  return face(color, near, ...corners, point(right, height, far), point(left, height, far));
}

function upright(color, [left, right], [low, high], z) {
  return face(
    color,
    z,
    point(left, low, z),
    point(right, low, z),
    point(right, high, z),
    point(left, high, z),
  );
}

const inEveryLane = (facesOf) =>
  Array.from({ length: LANES }, (_, lane) => inLane(lane, facesOf(lane))).flat();

/** A line round the tunnel or, past the finish, a chequered band. The bare wall is the background colour. */
export function ring(index, hue, pastFinish) {
  const near = index * RING_LENGTH;
  return inEveryLane((lane) => [
    pastFinish
      ? flat([WHITE, DARK][(lane + index) % 2], [-1, 1], 0, [near, near + RING_LENGTH])
      : flat(shade(hue, 1.05), [-1, 1], 0, [near, near + 0.05]),
  ]);
}

/** What looks the same all along the tunnel: the lines between lanes, and the darkness `depth` ahead. */
export function backdrop(hue, depth) {
  const stops = [-2, 1, 3, 6, depth];
  const lines = stops
    .slice(1)
    .map((far, index) => flat(shade(hue, 1.6), [0.94, 1.06], 0.016, [stops[index], far]));
  const darkness = [1, 1.4, 2, 3].map((radius, index) => {
    const corners = inEveryLane(() => [face(hue, 0, point(1, 1 - radius, depth + 1 + index / 2))]);
    return face(shade(hue, 0.09 * (index + 1)), 0, ...corners.flatMap(({ points }) => points));
  });
  return [...inEveryLane(() => lines), ...darkness];
}

function block(color, height, near, depth) {
  const far = near + depth;
  const side = (across) => {
    const front = [point(across, 0, near), point(across, height, near)];
    return face(shade(color, 0.5), near, ...front, point(across, height, far), point(across, 0, far));
  };
  return [
    upright(color, [-1, 1], [0, height], near),
    flat(shade(color, 0.65), [-1, 1], height, [near, far]),
    side(-1),
    side(1),
  ];
}

function gem(z) {
  const [top, bottom, middle] = [0.36, 0.04, 0.2].map((height) => point(0, height, z));
  return [-0.36, 0.36].flatMap((across) => [
    face(shade(GREEN, across < 0 ? 1 : 0.8), z, top, point(across, 0.2, z), middle),
    face(shade(GREEN, across < 0 ? 0.75 : 0.55), z, bottom, point(across, 0.2, z), middle),
  ]);
}

/** A frame with bars, so that it differs from a wall in shape too. */
const door = (color) => (z) => [
  upright(shade(color, 0.45), [-1, 1], [0, 0.45], z),
  upright(color, [-1, 1], [0.36, 0.45], z - 0.01),
  ...[-0.96, -0.2, 0.56].map((left) => upright(color, [left, left + 0.4], [0, 0.36], z - 0.01)),
];

/** One chevron on a wall for each lane that its gate will turn. A triangle would seem to point three ways. */
function arrows(turn, z) {
  const [way, count] = [Math.sign(turn), Math.abs(turn)];
  return Array.from({ length: count }, (_, index) => {
    const back = 0.22 * (index - (count - 1) / 2) - 0.13;
    const at = (along, height) => [way * (back + along), height - 1, z - 0.03];
    return [0.09, 0.35].map((end) =>
      face(WHITE, z - 2, at(0, end), at(0.11, end), at(0.26, 0.22), at(0.15, 0.22)),
    );
  }).flat();
}

const PIECES = {
  [CYAN]: door(DOOR_COLORS[CYAN]),
  [VIOLET]: door(DOOR_COLORS[VIOLET]),
  [WALL]: (z) => [
    ...block(RED, 0.45, z, 0.3),
    upright(shade(RED, 0.72), [-0.78, 0.78], [0.07, 0.38], z - 0.01),
  ],
  [HURDLE]: (z) => [
    ...block(YELLOW, 0.12, z, 0.12),
    ...[-0.7, -0.1, 0.5].map((left) => upright(DARK, [left, left + 0.2], [0, 0.12], z - 0.01)),
  ],
  [GEM]: gem,
};

/** A gate as it stands at the tick `now`. */
export function gate({ tick, lanes, turn, gemTaken }, now) {
  const z = tick * UNITS_PER_TICK;
  const turned = Math.max(0, Math.min(1, (now - tick + TURN_FROM) / TURN_TICKS));
  return lanes.flatMap((piece, lane) => {
    if (!PIECES[piece] || (piece === GEM && gemTaken)) return [];
    const marks = piece === WALL ? arrows(turn, z) : [];
    return inLane(lane - turn * (1 - turned), [...PIECES[piece](z), ...marks]);
  });
}

/** The ship with its nose at z = 0, and its shadow. `bank` tilts it, from -1 to 1, and `color` is a door's or null. */
export function ship(height, bank, color) {
  const wings = DOOR_COLORS[color] ?? [0.3, 0.85, 1];
  const at = (x, y, z) => [x, y + height - 0.91 - 0.25 * bank * x, z];
  const [nose, fin, tail] = [at(0, 0, 0), at(0, 0.08, -0.36), at(0, -0.01, -0.34)];
  return [
    face(DARK, 0, [0, -0.985, -0.05], [-0.17, -0.985, -0.4], [0.17, -0.985, -0.4]),
    ...[-1, 1].flatMap((side) => [
      face(shade(WHITE, side < 0 ? 1 : 0.82), 0, nose, fin, at(0.07 * side, 0, -0.38)),
      face(shade(wings, side < 0 ? 1 : 0.82), 0, nose, at(0.07 * side, 0, -0.38), at(0.22 * side, 0, -0.46)),
      face([1, 0.55, 0.2], 0, fin, tail, at(0.07 * side, 0, -0.38)),
    ]),
  ];
}
