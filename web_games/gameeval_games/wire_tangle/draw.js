import { banner, COLORS, circle, clear, hud, prerender, rect, roundRect, text } from "../kit/canvas.js";
import { PEG_RADIUS } from "./puzzle.js";

const BOARD = "#10292e";
const SPARK = "#ffe9a8";
const BRASS = { rim: "#a8741a", top: COLORS.gold };
const SOLDER = { rim: "#5d6878", top: "#b4bdcc" };
const DASHES = [9, 6];

/** A function that draws `game`, if it has changed. */
export function createPainter(ctx, game) {
  const board = prerender(paintBoard);
  let painted;
  return () => {
    if (painted === game.view) return;
    painted = game.view;
    const { pegs, shorts } = game.view;
    const shorted = new Set(shorts.flatMap((short) => short.wires));
    const overstretched = shorts.filter(({ at }) => !at).flatMap((short) => short.wires);

    ctx.drawImage(board, 0, 0);
    for (const wire of game.wires) {
      const [from, to] = wire.map((index) => pegs[index]);
      drawWire(ctx, from, to, 7, BOARD);
      if (overstretched.includes(wire)) ctx.setLineDash(DASHES);
      drawWire(ctx, from, to, 3, shorted.has(wire) ? COLORS.bad : COLORS.good);
      ctx.setLineDash([]);
    }
    for (const { at, wires } of shorts) {
      if (!at) continue;
      const isOverPeg = wires.length === 1;
      circle(ctx, at.x, at.y, isOverPeg ? PEG_RADIUS + 5 : 3, isOverPeg ? COLORS.bad : SPARK);
    }
    for (const [index, peg] of pegs.entries()) {
      drawPeg(ctx, peg, index, index === game.lifted, game.soldered.includes(index) ? SOLDER : BRASS);
    }
    hud(ctx, "Wire Tangle", { Shorts: shorts.length, Moves: game.moves });
    if (game.level.reach) drawRuler(ctx, game.level.reach);
    if (!game.solved && !game.stuck) return;
    const covered = (middle) => pegs.filter(({ y }) => Math.abs(y - middle) < 66).length;
    const height = covered(106) < covered(414) ? 106 : 414;
    if (game.stuck) banner(ctx, false, "Still tangled!", "Every peg is soldered down.", height);
    else banner(ctx, true, "Untangled!", `You cleared the board in ${game.moves} moves.`, height);
  };
}

function paintBoard(ctx) {
  clear(ctx);
  roundRect(ctx, 6, 46, 628, 428, 14, "#24515a");
  roundRect(ctx, 9, 49, 622, 422, 11, BOARD);
  for (let y = 80; y < 460; y += 30)
    for (let x = 35; x < 620; x += 30) rect(ctx, x - 1, y - 1, 2, 2, "#1f444c");
  for (const x of [22, 618]) {
    for (const y of [62, 458]) {
      circle(ctx, x, y, 5, "#24515a");
      rect(ctx, x - 4, y - 1, 8, 2, BOARD);
    }
  }
}

/** The longest that a wire may be, in the bar along the top. */
function drawRuler(ctx, reach) {
  const left = 175;
  rect(ctx, left, 27, reach, 3, COLORS.good);
  for (const x of [left, left + reach - 2]) rect(ctx, x, 22, 2, 12, COLORS.good);
  text(ctx, "Longest wire", left + reach / 2, 15, { size: 14, color: COLORS.muted, align: "center" });
}

function drawWire(ctx, from, to, width, color) {
  ctx.beginPath();
  ctx.moveTo(from.x, from.y);
  ctx.lineTo(to.x, to.y);
  ctx.lineWidth = width;
  ctx.strokeStyle = color;
  ctx.stroke();
}

function drawPeg(ctx, { x, y }, index, isLifted, metal) {
  if (isLifted) circle(ctx, x, y, PEG_RADIUS + 9, "#ffffff33");
  circle(ctx, x, y, PEG_RADIUS, metal.rim);
  circle(ctx, x, y - 1, PEG_RADIUS - 2, isLifted ? SPARK : metal.top);
  const letter = String.fromCharCode(65 + index);
  text(ctx, letter, x, y, { size: 15, color: "#3a2604", align: "center", bold: true });
}
