// The rivals' faces, each a list of `[colour, SVG path]` that fits in a circle of radius 50.
import { circle } from "../kit/canvas.js";

const INK = "#171a26";
const WHITE = "#f7f3ea";

const disc = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0Z`;
const pair = (x, y, r) => disc(-x, y, r) + disc(x, y, r);

const FACES = {
  Magpie: [
    ["#8fc7d8", disc(0, 0, 50)],
    [INK, "M-34 36C-30 10-30-34 0-34C22-34 26-14 24 4C30 16 30 28 28 41Q-4 61-34 36Z"],
    [WHITE, "M0 50C-4 30 6 16 25 12C30 22 30 32 28 41Q16 50 0 50Z"],
    ["#2f6fd0", "M-34 36C-32 20-22 12-14 18C-8 26-10 40-14 48Q-26 44-34 36Z"],
    ["#566078", "M19-21L47-10L21-3Z"],
    [WHITE, disc(7, -16, 6)],
    [INK, disc(8, -16, 3)],
  ],
  Fox: [
    ["#f3dc9c", disc(0, 0, 50)],
    ["#e2701f", "M-32-37L-12-20H12L32-37L34-4L42 10L0 40L-42 10L-34-4Z"],
    ["#5a2a14", "M-28-28L-18-18L-28-11ZM28-28L18-18L28-11Z"],
    [WHITE, "M-42 10Q-12 6-4 30H4Q12 6 42 10L0 41Z"],
    [INK, `${disc(0, 33, 6)}M-24-3Q-13-6-9 5Q-21 6-24-3ZM24-3Q13-6 9 5Q21 6 24-3Z`],
  ],
  Mole: [
    ["#b9d99a", disc(0, 0, 50)],
    ["#4d4654", "M-36 34C-40-10-26-36 0-36C26-36 40-10 36 34Q0 66-36 34Z"],
    ["#ffc94d", `${pair(14, -8, 12)}M-3-10H3V-7H-3Z`],
    ["#dcecf5", pair(14, -8, 9)],
    [INK, pair(13, -7, 3)],
    [WHITE, "M-5 18H5V29H-5Z"],
    ["#f29aa8", disc(0, 13, 9) + pair(24, 33, 8)],
  ],
  Owl: [
    ["#7f8fd0", disc(0, 0, 50)],
    ["#6e4a2c", "M-32-37L-14-28Q0-32 14-28L32-37C42-4 40 20 32 38Q0 62-32 38C-40 20-42-4-32-37Z"],
    ["#e9d3a6", `${pair(16, -3, 18)}M-20 45Q0 8 20 45Q0 54-20 45Z`],
    ["#ffb020", pair(16, -3, 11)],
    [INK, pair(15, -2, 6)],
    ["#4a2f1a", "M-34-24L0-11L34-24L0-1Z"],
    ["#e2701f", "M-6 6H6L0 21Z"],
  ],
};

export function portrait(ctx, rival, x, y, radius) {
  circle(ctx, x, y, radius + 2, "#ffc94d");
  ctx.save();
  ctx.translate(x, y);
  ctx.scale(radius / 50, radius / 50);
  for (const [color, path] of FACES[rival]) {
    ctx.fillStyle = color;
    ctx.fill(new Path2D(path));
  }
  ctx.restore();
}
