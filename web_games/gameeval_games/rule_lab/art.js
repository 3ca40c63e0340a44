// The pieces and the marks, each drawn around a centre.
import { circle, polygon, roundRect } from "../kit/canvas.js";
import { PIECES } from "./pieces.js";

export const INK = "#1b2033";
export const GLASS = "#eef4f6";

// Light, middling and dark, so that they differ without colour vision too.
const PAINTS = { yellow: "#ffe14a", red: "#f2503c", blue: "#1238b8" };
const SCALES = { large: 0.44, small: 0.24 };

/** Draw a piece to fit a square of `span` pixels. */
export function drawPiece(ctx, number, x, y, span) {
  const { colour, shape, size } = PIECES[number];
  const radius = span * SCALES[size];
  const paint = PAINTS[colour];
  if (shape === "round") circle(ctx, x, y, radius, paint);
  else if (shape === "square")
    roundRect(ctx, x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius, 0, paint);
  else {
    const base = y + 0.9 * radius;
    polygon(
      ctx,
      [
        [x, y - radius],
        [x + 1.04 * radius, base],
        [x - 1.04 * radius, base],
      ],
      paint,
    );
    ctx.closePath();
  }
  stroke(ctx, INK, span > 30 ? 1.5 : 1);
}

export const SLIDE_WIDTH = 108;

/** Draw a specimen on a glass slide that starts at `left`. */
export function drawSlide(ctx, specimen, left, y) {
  roundRect(ctx, left, y - 14, SLIDE_WIDTH, 28, 5, GLASS);
  for (const [place, piece] of specimen.entries()) drawPiece(ctx, piece, left + 15 + 26 * place, y, 26);
}

/** Draw a tick or a cross. */
export function drawMark(ctx, accepted, x, y, radius, color) {
  const lines = accepted
    ? [
        [
          [-1, 0.1],
          [-0.3, 0.8],
          [1, -0.8],
        ],
      ]
    : [
        [
          [-0.8, -0.8],
          [0.8, 0.8],
        ],
        [
          [0.8, -0.8],
          [-0.8, 0.8],
        ],
      ];
  ctx.beginPath();
  for (const [[startX, startY], ...rest] of lines) {
    ctx.moveTo(x + startX * radius, y + startY * radius);
    for (const [dx, dy] of rest) ctx.lineTo(x + dx * radius, y + dy * radius);
  }
  stroke(ctx, color, radius / 2);
}

function stroke(ctx, color, width) {
  ctx.strokeStyle = color;
  ctx.lineWidth = width;
  ctx.lineJoin = "round";
  ctx.lineCap = "round";
  ctx.stroke();
}
