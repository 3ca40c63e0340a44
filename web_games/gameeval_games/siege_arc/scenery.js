// The sky, the land and the masonry: all that stays the same through a game.
import { circle, HUD_HEIGHT, polygon, rect, WIDTH } from "../kit/canvas.js";
import { GROUND_STEP } from "./ballistics.js";

export const FIELD_BOTTOM = 404;

/** Every sky is dark enough for the trails' colours to stand out. */
const SKIES = {
  morning: {
    air: ["#27589e", "#7fb2dc"],
    ridge: "#5d8fbd",
    grass: "#6cc257",
    soil: "#7d5a3c",
    orb: "#fff0b8",
  },
  noon: { air: ["#1d6394", "#74b8c4"], ridge: "#5497a8", grass: "#a9c24f", soil: "#8c6a3f", orb: "#fffbe0" },
  gale: { air: ["#2f3d54", "#8495a6"], ridge: "#64768a", grass: "#5aa069", soil: "#5f4d41" },
  night: { air: ["#0a1030", "#2b3c70"], ridge: "#1f2c58", grass: "#3f8064", soil: "#3d3340", orb: "#e4eaff" },
  dusk: { air: ["#231b4d", "#a3586b"], ridge: "#68406a", grass: "#6d9150", soil: "#4d3739", orb: "#ffd9a8" },
};
const SKY_BANDS = 14;

export function paintScenery(ctx, { level, field, targets }) {
  const colors = SKIES[level.sky];
  paintSky(ctx, colors, level.wind === "hidden");
  paintGround(ctx, field.ground, colors);
  for (const wall of field.walls) paintWall(ctx, wall);
  for (const { road, y } of targets) if (road) paintRoad(ctx, road, y);
  if (field.springX !== null) paintSpringboard(ctx, field.springX, field.ground.at(-1));
}

function paintSky(ctx, { air, ridge, orb }, isDark) {
  // Flat bands, unlike a gradient, keep a screenshot small.
  const height = (FIELD_BOTTOM - HUD_HEIGHT) / SKY_BANDS;
  for (let band = 0; band < SKY_BANDS; band++) {
    const color = `color-mix(in srgb, ${air[1]} ${Math.round((100 * band) / SKY_BANDS)}%, ${air[0]})`;
    rect(ctx, 0, HUD_HEIGHT + band * height, WIDTH, height, color);
  }
  if (orb) circle(ctx, 44, 130, 18, orb);
  if (isDark) {
    for (let star = 1; star < 36; star++) {
      rect(ctx, (star * star * 53) % 631, 48 + ((star * 89) % 170), 1, 1, "#ffffffa0");
    }
  } else {
    paintCloud(ctx, 170, 160);
    paintCloud(ctx, 390, 105);
    paintCloud(ctx, 560, 175);
  }
  const peaks = Array.from({ length: 41 }, (_, index) => [
    index * 16,
    285 + 20 * Math.sin(index * 0.37 + 1) + 9 * Math.sin(index * 1.1),
  ]);
  polygon(ctx, [...peaks, [WIDTH, FIELD_BOTTOM], [0, FIELD_BOTTOM]], ridge);
}

function paintCloud(ctx, x, y) {
  ctx.beginPath();
  ctx.roundRect(x - 46, y, 92, 18, 9);
  ctx.roundRect(x - 28, y - 14, 42, 28, 14);
  ctx.roundRect(x + 4, y - 7, 28, 20, 10);
  ctx.fillStyle = "#ffffff1f";
  ctx.fill();
}

function paintGround(ctx, ground, { grass, soil }) {
  const layer = (depth, color) => {
    const surface = ground.map((y, index) => [index * GROUND_STEP, y + depth]);
    polygon(ctx, [...surface, [WIDTH, 480], [0, 480]], color);
  };
  layer(0, grass);
  layer(7, soil);
  layer(30, "#00000020");
  for (let index = 1; index < ground.length; index += 3) {
    const top = Math.max(...ground.slice(index - 1, index + 2));
    rect(ctx, index * GROUND_STEP, top + 13 + ((index * 7) % 23), 5, 3, "#00000028");
  }
}

function paintWall(ctx, { left, right, top, bottom }) {
  rect(ctx, left, top, right - left, bottom - top, "#3f4453");
  for (let row = 0, y = top + 1; y < bottom - 1; row++, y += 7) {
    for (let x = left + 1 - (row % 2) * 6; x < right - 1; x += 12) {
      const [from, to] = [Math.max(x, left + 1), Math.min(x + 11, right - 1)];
      rect(ctx, from, y, to - from, Math.min(6, bottom - 1 - y), (row + x) % 3 ? "#b3b7c2" : "#979cab");
    }
  }
}

function paintRoad(ctx, { from, to }, y) {
  rect(ctx, from - 16, y, to - from + 32, 7, "#d2b583");
  for (let x = from - 12; x < to + 12; x += 10) rect(ctx, x, y + 3, 5, 1, "#8c7148");
}

function paintSpringboard(ctx, x, bottom) {
  rect(ctx, x, HUD_HEIGHT, WIDTH - x, bottom - HUD_HEIGHT, "#1d2a2b");
  ctx.beginPath();
  for (let y = HUD_HEIGHT, side = 0; y < bottom; y += 6, side = 1 - side) ctx.lineTo(x + 7 + 7 * side, y);
  ctx.strokeStyle = "#b9c9c4";
  ctx.lineWidth = 1.5;
  ctx.stroke();
  rect(ctx, x, HUD_HEIGHT, 6, bottom - HUD_HEIGHT, "#3fe08a");
}
