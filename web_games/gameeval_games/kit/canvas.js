export const WIDTH = 640;
export const HEIGHT = 480;
export const HUD_HEIGHT = 40;

/** The colours that base.css also names. */
export const COLORS = {
  background: "#0e1220",
  panel: "#1a2136",
  line: "#333f63",
  text: "#f1f4fb",
  muted: "#9aa7c7",
  gold: "#ffc94d",
  good: "#5fdc9a",
  bad: "#ff6b6b",
};

/** The 2D context of the page's canvas, or of a new off-screen one for a layer that is drawn once. */
export function setUpCanvas(canvas = document.querySelector("canvas"), width = WIDTH, height = HEIGHT) {
  canvas.width = width;
  canvas.height = height;
  return canvas.getContext("2d");
}

/** Paint once with `paint(ctx)`, and get a canvas to pass to `drawImage`. */
export function prerender(paint, width = WIDTH, height = HEIGHT) {
  const ctx = setUpCanvas(document.createElement("canvas"), width, height);
  paint(ctx);
  return ctx.canvas;
}

export function clear(ctx, color = COLORS.background) {
  // This tells the browser that it need not paint what was drawn before.
  ctx.clearRect(0, 0, ctx.canvas.width, ctx.canvas.height);
  rect(ctx, 0, 0, ctx.canvas.width, ctx.canvas.height, color);
}

export function rect(ctx, x, y, width, height, color) {
  ctx.fillStyle = color;
  ctx.fillRect(x, y, width, height);
}

export function roundRect(ctx, x, y, width, height, radius, color) {
  ctx.beginPath();
  ctx.roundRect(x, y, width, height, radius);
  fill(ctx, color);
}

export function circle(ctx, x, y, radius, color) {
  ctx.beginPath();
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
  fill(ctx, color);
}

/** `points` is a list of `[x, y]`. */
export function polygon(ctx, points, color) {
  ctx.beginPath();
  for (const [x, y] of points) ctx.lineTo(x, y);
  fill(ctx, color);
}

function fill(ctx, color) {
  ctx.fillStyle = color;
  ctx.fill();
}

/** Draw one line with its middle at height `y`, and return its width. */
export function text(ctx, line, x, y, { size = 16, color = COLORS.text, align = "left", bold = false } = {}) {
  ctx.font = `${bold ? "bold " : ""}${size}px system-ui, "DejaVu Sans", sans-serif`;
  ctx.textAlign = align;
  ctx.textBaseline = "middle";
  ctx.fillStyle = color;
  ctx.fillText(line, x, y);
  return ctx.measureText(line).width;
}

/** The bar along the top: `hud(ctx, "Fog Maze", { Rooms: "3/9", Steps: 12 })`. */
export function hud(ctx, title, readings = {}) {
  const middle = HUD_HEIGHT / 2;
  rect(ctx, 0, 0, WIDTH, HUD_HEIGHT, COLORS.panel);
  rect(ctx, 0, HUD_HEIGHT - 2, WIDTH, 2, COLORS.line);
  text(ctx, title, 14, middle, { size: 18, color: COLORS.gold, bold: true });
  let right = WIDTH - 14;
  for (const [label, value] of Object.entries(readings).reverse()) {
    right -= text(ctx, String(value), right, middle, { align: "right", bold: true }) + 6;
    right -= text(ctx, label, right, middle, { size: 14, color: COLORS.muted, align: "right" }) + 20;
  }
}

/** The card that ends a game, centred at height `y`. */
export function banner(ctx, won, title, detail = "", y = HEIGHT / 2) {
  const color = won ? COLORS.good : COLORS.bad;
  roundRect(ctx, 120, y - 52, 400, 104, 14, color);
  roundRect(ctx, 123, y - 49, 394, 98, 11, COLORS.panel);
  text(ctx, title, WIDTH / 2, y - 22, { size: 28, color, align: "center", bold: true });
  text(ctx, detail, WIDTH / 2, y + 9, { align: "center" });
  text(ctx, "Reload to play again", WIDTH / 2, y + 32, { size: 12, color: COLORS.muted, align: "center" });
}
