// Each craft is drawn about the origin.
import { COLORS, circle, polygon, rect, roundRect } from "../kit/canvas.js";

const INK = "#151027";

/** Fill a shape that is the same on both sides, given its right half as x, y, x, y… from top to bottom. */
function mirrored(ctx, color, ...half) {
  const right = Array.from({ length: half.length / 2 }, (_, index) => half.slice(2 * index, 2 * index + 2));
  polygon(ctx, [...right, ...right.map(([x, y]) => [-x, y]).reverse()], color);
}

export const SPRITES = {
  ship(ctx) {
    mirrored(ctx, "#ff9f43", 5, 12, 0, 25);
    mirrored(ctx, "#4aa8ff", 4, -6, 14, 4, 16, -4, 18, 14, 4, 10);
    mirrored(ctx, COLORS.text, 0, -20, 6, -6, 7, 13);
    roundRect(ctx, -3, -7, 6, 11, 3, "#17477a");
  },
  dart(ctx) {
    mirrored(ctx, "#c23a4e", 0, -6, 19, -15, 15, 2, 0, 10);
    mirrored(ctx, COLORS.bad, 0, -12, 8, -5, 0, 16);
    circle(ctx, 0, -2, 3, "#fff0c0");
  },
  weaver(ctx) {
    mirrored(ctx, "#2ea870", 0, -9, 13, -12, 20, -2, 16, 14, 12, 2, 0, 5);
    circle(ctx, 0, -1, 10, COLORS.good);
    circle(ctx, 0, 0, 5, INK);
    circle(ctx, 0, 1, 2, "#fff0c0");
  },
  gunner(ctx) {
    rect(ctx, -3, 4, 6, 13, "#e6d4ff");
    for (const x of [-21, 13]) roundRect(ctx, x, -13, 8, 24, 3, "#7a4fd0");
    mirrored(ctx, "#ab82ff", 8, -12, 15, -3, 8, 9);
    rect(ctx, -7, -5, 14, 5, INK);
    rect(ctx, -2, -4, 4, 3, "#fff0c0");
  },
  flagship(ctx) {
    for (const x of [-26, -3, 20]) rect(ctx, x, 6, 6, 14, "#ffe2b8");
    mirrored(ctx, "#b85c1e", 20, -12, 44, -19, 52, -4, 46, 16, 36, 6, 14, 12);
    mirrored(ctx, "#ff9f43", 12, -19, 28, -5, 12, 14);
    for (const x of [-40, 40]) circle(ctx, x, -5, 4, "#fff0c0");
    circle(ctx, 0, -3, 9, INK);
    circle(ctx, 0, -2, 5, COLORS.bad);
  },
  splitter(ctx) {
    for (const x of [-10, 10]) {
      circle(ctx, x, 0, 12, "#ffe14d");
      circle(ctx, x, 1, 4, INK);
    }
    mirrored(ctx, "#a8860f", 0, -13, 3, 0, 0, 16);
  },
  shard(ctx) {
    mirrored(ctx, "#a8860f", 0, -6, 17, -9, 0, 14);
    circle(ctx, 0, -1, 9, "#ffe14d");
    circle(ctx, 0, 0, 3, INK);
  },
  mirror(ctx) {
    mirrored(ctx, "#7f889e", 0, -14, 20, -2, 0, 14);
    mirrored(ctx, "#b9c1d4", 0, -9, 11, -2, 0, 8);
    circle(ctx, 0, -1, 4, COLORS.bad);
  },
  mirrorShield(ctx) {
    ctx.beginPath();
    ctx.arc(0, -5, 24, 0.1 * Math.PI, 0.9 * Math.PI);
    ctx.lineWidth = 5;
    ctx.strokeStyle = "#ffffff";
    ctx.stroke();
  },
  /** Facing right. */
  freighter(ctx) {
    polygon(
      ctx,
      [
        [-24, -5],
        [-38, 0],
        [-24, 5],
      ],
      "#ff9f43",
    );
    roundRect(ctx, -28, -11, 44, 22, 4, "#4aa8ff");
    polygon(
      ctx,
      [
        [16, -11],
        [30, -3],
        [30, 3],
        [16, 11],
      ],
      COLORS.text,
    );
    rect(ctx, -14, -2, 16, 5, COLORS.text);
    rect(ctx, -8, -7, 5, 15, COLORS.text);
  },
};
