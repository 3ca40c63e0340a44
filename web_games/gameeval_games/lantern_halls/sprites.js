// The designs of what always faces the player, in tiles from its own middle. surfaces.js explains a design.

import { box, KEY_COLORS, ring, shape } from "./surfaces.js";
import { CROWN, GEM, KEYS } from "./tiles.js";

const OUTLINE = "#1a1524";

const key = (color) => [
  [OUTLINE, ring(-0.14, 0, 12, 0.135), box(-0.1, -0.05, 0.28, 0.05), box(0.08, -0.14, 0.28, 0)],
  [
    color,
    ring(-0.14, 0, 12, 0.115),
    box(-0.1, -0.03, 0.26, 0.03),
    box(0.1, -0.12, 0.16, 0),
    box(0.2, -0.12, 0.26, 0),
  ],
  [OUTLINE, ring(-0.14, 0, 10, 0.05)],
];

export const THINGS = {
  ...Object.fromEntries(KEYS.map((kind) => [kind, key(KEY_COLORS[kind])])),
  [GEM]: [
    [OUTLINE, shape(-0.13, 0.17, 0.13, 0.17, 0.23, 0.05, 0, -0.23, -0.23, 0.05)],
    ["#22d3ee", shape(-0.12, 0.15, 0.12, 0.15, 0.2, 0.05, 0, -0.2, -0.2, 0.05)],
    ["#8af3ff", shape(-0.08, 0.05, 0.08, 0.05, 0, -0.2), shape(-0.12, 0.15, -0.08, 0.05, -0.2, 0.05)],
    ["#ffffff", shape(0, 0.15, 0.08, 0.05, -0.08, 0.05)],
  ],
  [CROWN]: [
    [OUTLINE, shape(-0.22, -0.18, 0.22, -0.18, 0.29, 0.2, 0.11, 0.06, 0, 0.25, -0.11, 0.06, -0.29, 0.2)],
    ["#ffc933", shape(-0.2, -0.16, 0.2, -0.16, 0.26, 0.15, 0.1, 0.02, 0, 0.2, -0.1, 0.02, -0.26, 0.15)],
    ["#d98f16", shape(-0.2, -0.16, 0.2, -0.16, 0.21, -0.1, -0.21, -0.1)],
    ["#e0245e", ring(0, -0.02, 4, 0.055), ring(-0.14, -0.04, 4, 0.03), ring(0.14, -0.04, 4, 0.03)],
  ],
};

export const SHADOW = [["#322c36", ring(0.5, 0.5, 10, 0.17)]];

export const LANTERN = [
  ["#ffd27a1a", ring(0, 0, 24, 0.21), ring(0, 0, 24, 0.15)],
  [
    "#3d2f2a",
    box(-0.006, 0.1, 0.006, 0.24),
    shape(-0.05, -0.1, 0.05, -0.1, 0.08, 0.07, 0, 0.13, -0.08, 0.07),
  ],
  ["#ffc65c", shape(-0.038, -0.08, 0.038, -0.08, 0.06, 0.055, -0.06, 0.055)],
  ["#fff6d6", shape(0, -0.065, 0.022, -0.03, 0, 0.035, -0.022, -0.03)],
];

/** Draw a design flat on the screen, at `size` pixels to a tile. */
export function drawSprite(ctx, design, x, y, size) {
  for (const [color, ...polygons] of design) {
    ctx.fillStyle = color;
    for (const polygon of polygons) {
      ctx.beginPath();
      for (const [across, up] of polygon) ctx.lineTo(x + across * size, y - up * size);
      ctx.fill();
    }
  }
}
