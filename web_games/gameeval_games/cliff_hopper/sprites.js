// Each box is drawn from its top left corner, and never to the left of it: that would show it before its time.
import { circle, polygon, rect, roundRect } from "../kit/canvas.js";

const INK = "#2a2238";

/** Fill the shape whose corners are x, y, x, y… */
export function shape(ctx, color, ...numbers) {
  const points = Array.from({ length: numbers.length / 2 }, (_, index) =>
    numbers.slice(2 * index, 2 * index + 2),
  );
  polygon(ctx, points, color);
}

/** A tile is filled while it is solid, and otherwise a dashed outline. */
const tile =
  (color) =>
  (ctx, { width, height }, { isSolid }) => {
    if (isSolid) {
      rect(ctx, 0, 0, width, height, INK);
      rect(ctx, 2, 2, width - 4, height - 4, color);
      rect(ctx, 2, 2, width - 4, 3, "#ffffff66");
      return;
    }
    for (let x = 0; x < width; x += 14) for (const y of [0, height - 3]) rect(ctx, x, y, 10, 3, color);
    for (const x of [0, width - 3]) rect(ctx, x, 0, 3, height, color);
  };

export const SPRITES = {
  pink: tile("#f0329b"),
  green: tile("#0c9440"),
  spring(ctx, { width, y }) {
    rect(ctx, width / 2 - 4, 26, 8, 480 - y, "#5d5875");
    for (const top of [9, 15, 21]) roundRect(ctx, 14, top, width - 28, 4, 2, INK);
    rect(ctx, 10, 26, width - 20, 4, "#5d5875");
    rect(ctx, 0, 0, width, 9, INK);
    rect(ctx, 2, 2, width - 4, 5, "#ff9a1f");
  },
  cliff(ctx, { width, height }) {
    rect(ctx, 0, 0, width, height, "#a8704a");
    for (let row = 0; 28 + 26 * row < height; row++) {
      for (let x = 12 + ((row * 23) % 40); x < width - 36; x += 58)
        rect(ctx, x, 28 + 26 * row, 26, 6, "#8f5c3d");
    }
    rect(ctx, width - 8, 0, 8, height, "#7d4f36");
    rect(ctx, 0, 0, width, 12, "#3f9b4b");
    for (let x = 0; x + 12 <= width; x += 20) rect(ctx, x, 12, 12, 4, "#3f9b4b");
    rect(ctx, 0, 0, width, 4, "#7bd465");
  },
  roof(ctx, { width, height }) {
    rect(ctx, 0, 0, width, height - 18, "#5d5875");
    rect(ctx, width - 8, 0, 8, height - 18, "#494560");
    for (let y = height - 44; y > 30; y -= 30) rect(ctx, 12 + ((y * 7) % 40), y, 26, 6, "#494560");
    for (let x = 0; x < width; x += 12)
      shape(ctx, "#d63347", x, height - 18, x + 12, height - 18, x + 6, height);
  },
  spikes(ctx, { width, height }) {
    for (let x = 0; x < width; x += 12) shape(ctx, "#d63347", x, height, x + 6, -2, x + 12, height);
  },
  crab(ctx, _, { time, heading }) {
    const scuttle = Math.floor(time / 6) % 2;
    for (const x of [3, 9, 16, 22]) rect(ctx, x + scuttle, 13, 2, 5, "#9c2333");
    roundRect(ctx, 2, 4, 24, 11, 5, "#e8453c");
    for (const x of [4, 24]) circle(ctx, x, 3, 4, "#c62f34");
    for (const x of [10, 18]) {
      circle(ctx, x, 2, 3.5, "#ffffff");
      rect(ctx, x - 1 + heading, 1, 2, 3, INK);
    }
  },
  plank(ctx, { width, height }, { strain }) {
    for (let slat = 0; slat < 4; slat++) {
      const sag = Math.round(strain * (slat % 3 === 0 ? 2 : 7));
      rect(ctx, (slat * width) / 4, sag, width / 4 - 2, height, "#6b4226");
      rect(ctx, (slat * width) / 4, sag, width / 4 - 2, height - 4, strain > 0.5 ? "#e0703c" : "#d9a560");
    }
  },
  raft(ctx, { width, height }, { heading }) {
    roundRect(ctx, 0, 0, width, height + 2, 5, "#4a3fb5");
    for (const x of [22, 40, 58])
      shape(ctx, "#ffffff", x - 4 * heading, 3, x + 4 * heading, 7, x - 4 * heading, 11);
  },
  gem(ctx) {
    shape(ctx, "#a86a00", 9, -2, 18, 9, 9, 20, 0, 9);
    shape(ctx, "#ffc933", 9, 1, 16, 9, 9, 17, 2, 9);
    shape(ctx, "#fff3b8", 9, 1, 9, 9, 2, 9);
  },
  flag(ctx, { height }) {
    rect(ctx, 0, 0, 4, height, INK);
    rect(ctx, 4, 0, 32, 24, "#ffffff");
    for (let square = 0; square < 12; square++) {
      const [column, row] = [square % 4, Math.floor(square / 4)];
      if ((column + row) % 2 === 1) rect(ctx, 4 + 8 * column, 8 * row, 8, 8, INK);
    }
  },
};

/** The rabbit, facing right, with the origin between its feet. */
export function drawRabbit(ctx, { stride, rising, isHurt }) {
  const fur = isHurt ? "#ff8080" : "#ffffff";
  const part = (x, y, width, height, radius, color = fur) => {
    roundRect(ctx, x - 1, y - 1, width + 2, height + 2, radius + 1, INK);
    roundRect(ctx, x, y, width, height, radius, color);
  };
  for (const x of [-5, 2]) part(rising ? x - 4 : x, rising ? -28 : -32, 4, 12, 2);
  part(-13, -11, 6, 6, 3);
  part(-9, -22, 18, 19, 7);
  for (const x of [-8 - stride, 2 + stride]) part(x, -4, 7, 3, 1);
  rect(ctx, -9, -12, 18, 4, "#ff7a29");
  rect(ctx, 3, -19, 3, 4, INK);
  rect(ctx, 8, -16, 3, 2, "#ff7f9f");
}
