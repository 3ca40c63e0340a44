// The cards.
import { circle, polygon, roundRect, text } from "../kit/canvas.js";
import { numberOf, suitOf } from "./cards.js";
import { CARD } from "./layout.js";

const PAPER = "#fdf6e3";
const SHADOW = "#0004";

/** Each suit's colour, and its outline in a square of 100 around the origin. */
const SUIT_ART = [
  {
    color: "#d0283a",
    path: "M0 46C-14 30-46 10-46-16C-46-46-10-52 0-22C10-52 46-46 46-16C46 10 14 30 0 46Z",
  },
  {
    color: "#1c8038",
    path: "M44-46C50 14 18 46-24 34L-38 48L-46 41L18-20L-34 20C-46-24-8-46 44-46Z",
  },
  { color: "#2050c8", path: "M10-46A46 46 0 1 0 44 18A37 37 0 0 1 10-46Z" },
].map(({ color, path }) => ({ color, outline: new Path2D(path) }));

export function suitSign(ctx, suit, x, y, size) {
  ctx.save();
  ctx.translate(x, y);
  ctx.scale(size / 100, size / 100);
  ctx.fillStyle = SUIT_ART[suit].color;
  ctx.fill(SUIT_ART[suit].outline);
  ctx.restore();
}

function number(ctx, card, x, y, size) {
  const { color } = SUIT_ART[suitOf(card)];
  text(ctx, String(numberOf(card)), x, y, { size, color, align: "center", bold: true });
}

/** A card's face, centred on a point. */
export function cardFace(ctx, card, x, y, { scale = 1, dimmed = false, edge = null } = {}) {
  onCard(ctx, x, y, scale, edge, () => {
    number(ctx, card, 0, -18, 30);
    suitSign(ctx, suitOf(card), 0, 17, 32);
    if (dimmed) cardShape(ctx, 0, "#10201c66");
  });
}

export function cardBack(ctx, x, y, scale = 1) {
  onCard(ctx, x, y, scale, null, () => {
    cardShape(ctx, -4, "#5b3a86");
    for (const [size, color] of [
      [28, "#8a68b8"],
      [21, "#42286a"],
    ]) {
      const corners = [
        [0, -size],
        [size * 0.68, 0],
        [0, size],
        [-size * 0.68, 0],
      ];
      polygon(ctx, corners, color);
    }
    circle(ctx, 0, 0, 6, "#ffc94d");
  });
}

/** A card as a small tile, for the record of tricks. */
export function cardTile(ctx, card, x, y, edge) {
  if (edge) roundRect(ctx, x - 22, y - 16, 44, 32, 7, edge);
  roundRect(ctx, x - 18, y - 12, 36, 24, 4, PAPER);
  number(ctx, card, x - 9, y + 1, 17);
  suitSign(ctx, suitOf(card), x + 7, y, 16);
}

/** A card's number alone, for the chart of the deck. */
export function cardChip(ctx, card, x, y) {
  roundRect(ctx, x - 10, y - 11, 20, 22, 3, PAPER);
  number(ctx, card, x, y + 1, 15);
}

export function suitBadge(ctx, suit, x, y, radius) {
  circle(ctx, x, y, radius, PAPER);
  suitSign(ctx, suit, x, y, radius * 1.35);
}

function onCard(ctx, x, y, scale, edge, paint) {
  ctx.save();
  ctx.translate(Math.round(x), Math.round(y));
  ctx.scale(scale, scale);
  roundRect(ctx, 2 - CARD.width / 2, 3 - CARD.height / 2, CARD.width, CARD.height, 7, SHADOW);
  if (edge) cardShape(ctx, 4, edge);
  cardShape(ctx, 0, PAPER);
  paint();
  ctx.restore();
}

function cardShape(ctx, margin, color) {
  const width = CARD.width + 2 * margin;
  const height = CARD.height + 2 * margin;
  roundRect(ctx, -width / 2, -height / 2, width, height, 7 + margin, color);
}
