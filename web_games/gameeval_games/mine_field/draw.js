import { cellsOf, onCell } from "../kit/board.js";
import { banner, COLORS, circle, clear, hud, polygon, rect, roundRect, text, WIDTH } from "../kit/canvas.js";
import { shadeOf } from "./rules.js";

const CELL = 36;
const GRASS = ["#63b356", "#57a64c"];
const DARK_GRASS = "#245f35";
const EARTH = ["#f0dfbb", "#e6d2a9"];
const NUMBERS = ["#1560c4", "#1d7a2e", "#cf2b2b", "#6a2bb0", "#8a4a00", "#00767d", "#22263a", "#5b6070"];

/** A function that draws `field` with the pointer over a cell, when either has changed. */
export function createPainter(ctx, field) {
  let paintedFor;
  return (hovered) => {
    const scene = `${field.moves} ${hovered}`;
    if (scene !== paintedFor) paint(ctx, field, hovered);
    paintedFor = scene;
  };
}

function paint(ctx, field, hovered) {
  const { board, level } = field;
  clear(ctx);
  roundRect(
    ctx,
    board.left - 6,
    board.top - 6,
    WIDTH - 2 * board.left + 12,
    board.rows * board.cellHeight + 12,
    8,
    "#6b4a2b",
  );
  for (const cell of cellsOf(board)) {
    onCell(ctx, board, cell, CELL, () => {
      const shade = shadeOf(board, cell);
      if (field.open.has(cell)) drawDug(ctx, field, cell, shade);
      else drawCovered(ctx, field, cell, shade, cell === hovered && !field.over);
    });
  }
  if (level.knightMoves && field.open.has(hovered) && !field.over)
    for (const cell of field.rules.around[hovered]) onCell(ctx, board, cell, CELL, drawFrame);
  hud(ctx, "Mine Field", {
    Flags: `${field.flags.size}/${level.mines}`,
    "Safe squares left": field.safeCells - field.open.size,
  });
  text(ctx, advice(field), WIDTH / 2, 467, { size: 13, color: COLORS.muted, align: "center" });
  if (field.over) drawEnd(ctx, field);
}

function advice({ open, level }) {
  if (open.size === 0) return "Start by clicking the ring. From there you never need to guess.";
  if (level.darkCountsTwice)
    return "A mine on a dark square counts as 2. Click digs, right click flags. Flag every mine.";
  if (level.knightMoves)
    return "Numbers count mines a knight's move away. Click digs, right click flags. Flag every mine.";
  const aim = level.needsFlags ? "Dig every safe square and flag every mine." : "Dig every safe square.";
  return `${aim} Click digs, right click flags.`;
}

function drawEnd(ctx, { won, blast, lastMove, counts, level }) {
  const clearOfLastMove = (blast ?? lastMove) < counts.length / 2 ? 380 : 120;
  if (won) banner(ctx, true, "Field cleared!", `You found all ${level.mines} mines.`, clearOfLastMove);
  else banner(ctx, false, "Boom!", "You dug up a mine.", clearOfLastMove);
}

function drawDug(ctx, { board, counts, open }, cell, shade) {
  rect(ctx, 0, 0, CELL, CELL, EARTH[shade]);
  if (!open.has(cell - board.columns)) rect(ctx, 0, 0, CELL, 3, "#c2a877");
  const count = counts[cell];
  if (count === 0) return;
  const color = NUMBERS[(count - 1) % NUMBERS.length];
  text(ctx, String(count), 18, 20, { size: 22, color, align: "center", bold: true });
}

/** Marks a square that the number under the pointer counts. */
function drawFrame(ctx) {
  ctx.strokeStyle = "#8a2be2";
  ctx.lineWidth = 2.4;
  ctx.strokeRect(1.2, 1.2, CELL - 2.4, CELL - 2.4);
}

function drawCovered(ctx, field, cell, shade, hovered) {
  rect(ctx, 0, 0, CELL, CELL, "#418a3c");
  const heavy = field.rules.weights[cell] > 1;
  const [grass, lit] = heavy ? [DARK_GRASS, "#357a47"] : [GRASS[shade], "#8bd17a"];
  rect(ctx, 0.5, 0.5, CELL - 1, CELL - 1, hovered ? lit : grass);
  const showsMine = field.over && field.mines.has(cell);
  if (field.flags.has(cell) || (showsMine && field.won)) {
    drawFlag(ctx);
    if (field.lost && !showsMine) drawCross(ctx);
  } else if (showsMine) {
    if (cell === field.blast) drawBlast(ctx);
    drawMine(ctx);
  } else if (cell === field.start) {
    circle(ctx, 18, 18, 14, "#ffffff");
    circle(ctx, 18, 18, 10, "#1560c4");
    circle(ctx, 18, 18, 4, "#ffffff");
  } else if (heavy) {
    text(ctx, "×2", 18, 19, { size: 13, color: "#7dbb85", align: "center" });
  } else if ((cell * cell) % 7 === 2) {
    drawTuft(ctx, 8 + (cell % 4) * 5, 16 + (cell % 3) * 6);
  }
}

function drawTuft(ctx, x, y) {
  for (const lean of [-1, 0, 1]) {
    const root = x + 2 * lean;
    polygon(
      ctx,
      [
        [root - 1, y],
        [root + 2 * lean, y - 6],
        [root + 1, y],
      ],
      "#418a3c",
    );
  }
}

function drawFlag(ctx) {
  roundRect(ctx, 7, 27, 14, 4, 2, "#2c5c2a");
  rect(ctx, 12, 6, 3, 23, "#fdf6e3");
  polygon(
    ctx,
    [
      [15, 5],
      [30, 12],
      [15, 19],
    ],
    "#e02f2f",
  );
}

function drawCross(ctx) {
  ctx.translate(18, 18);
  ctx.rotate(Math.PI / 4);
  rect(ctx, -16, -1.5, 32, 3, "#22263a");
  rect(ctx, -1.5, -16, 3, 32, "#22263a");
}

function star(points, inner, outer) {
  return Array.from({ length: 2 * points }, (_, corner) => {
    const angle = (corner * Math.PI) / points;
    const radius = corner % 2 ? inner : outer;
    return [18 + radius * Math.cos(angle), 18 + radius * Math.sin(angle)];
  });
}

function drawBlast(ctx) {
  rect(ctx, 0, 0, CELL, CELL, "#e02f2f");
  polygon(ctx, star(12, 13, 18), COLORS.gold);
}

function drawMine(ctx) {
  polygon(ctx, star(8, 6, 14), "#22263a");
  circle(ctx, 18, 18, 9, "#22263a");
  circle(ctx, 15, 15, 2.5, "#aab3d0");
}
