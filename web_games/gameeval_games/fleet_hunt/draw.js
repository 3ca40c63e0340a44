import { cellsOf, cornerOf, onCell } from "../kit/board.js";
import { banner, COLORS, clear, hud, prerender, rect, roundRect, text } from "../kit/canvas.js";
import {
  AFLOAT,
  CELL,
  drawFire,
  drawIsland,
  drawShip,
  drawSight,
  drawSounding,
  drawSplash,
  drawWater,
  WRECKED,
} from "./art.js";

const PANEL_LEFT = 446;
const MARGIN = PANEL_LEFT + 12;
const SHELLS_IN_A_ROW = 16;
const LIST_ROWS = 5;
const LABEL = { size: 13, color: COLORS.muted };

/** A function that draws `hunt` with the pointer over a cell, when either has changed. */
export function createPainter(ctx, hunt) {
  const chart = prerender((layer) => paintChart(layer, hunt));
  let paintedFor;
  return (hovered) => {
    const scene = `${hunt.shots.size} ${hovered}`;
    if (scene === paintedFor) return;
    paintedFor = scene;

    ctx.drawImage(chart, 0, 0);
    drawShots(ctx, hunt);
    if (hunt.canFireAt(hovered)) onCell(ctx, hunt.board, hovered, CELL, drawSight);
    drawTallies(ctx, hunt);
    drawFleetList(ctx, hunt);
    drawShells(ctx, hunt);
    text(ctx, lastResult(hunt), MARGIN, 364, { size: 15, color: COLORS.gold, bold: true });
    const sunk = hunt.ships.filter((ship) => hunt.isSunk(ship)).length;
    hud(ctx, "Fleet Hunt", { Sunk: `${sunk}/${hunt.ships.length}`, "Shots left": hunt.shotsLeft });
    if (hunt.over) drawEnd(ctx, hunt, sunk);
  };
}

const columnName = (column) => "ABCDEFGHIJKLM"[column];

function paintChart(ctx, { board, islands, level }) {
  clear(ctx);
  for (const cell of cellsOf(board)) {
    onCell(ctx, board, cell, CELL, () => {
      drawWater(ctx, cell);
      if (islands.has(cell)) drawIsland(ctx);
    });
  }
  for (let line = 0; line < board.columns; line++) {
    const { x, y } = cornerOf(board, line * board.columns + line);
    const style = { ...LABEL, align: "center" };
    text(ctx, columnName(line), x + board.cellWidth / 2, board.top - 11, style);
    text(ctx, String(line + 1), board.left - 15, y + board.cellHeight / 2, style);
  }
  roundRect(ctx, PANEL_LEFT, 52, 182, 416, 10, COLORS.panel);
  text(ctx, "ENEMY FLEET", MARGIN, 70, { ...LABEL, bold: true });
  text(ctx, "SHELLS", MARGIN, 262, { ...LABEL, bold: true });
  rect(ctx, MARGIN, 386, 158, 1, COLORS.line);
  for (const [line, words] of rulesOf(level).entries()) text(ctx, words, MARGIN, 406 + 20 * line, LABEL);
}

function rulesOf({ sonar, radar }) {
  if (sonar) return ["A miss counts the steps,", "across plus down, to the", "nearest ship or wreck."];
  if (radar) return ["A shot shows how many", "ship squares its row", "and its column hold."];
  return ["Click the sea to fire.", "Ships never touch,", "even at a corner."];
}

/** A ship is drawn once it has sunk or the game is over. Until then a hit does not say which ship it was. */
function drawShots(ctx, hunt) {
  const { board } = hunt;
  for (const cell of hunt.shots) if (!hunt.isHit(cell)) onCell(ctx, board, cell, CELL, drawSplash);
  for (const { cell, distance } of hunt.soundings)
    onCell(ctx, board, cell, CELL, () => drawSounding(ctx, distance));
  for (const ship of hunt.ships) {
    const sunk = hunt.isSunk(ship);
    if (sunk || hunt.over) {
      onCell(ctx, board, ship[0], CELL, () => {
        if (ship[1] - ship[0] > 1) ctx.transform(0, 1, 1, 0, 0, 0);
        drawShip(ctx, ship.length, sunk ? WRECKED : AFLOAT);
      });
    }
    if (!sunk) for (const cell of ship) if (hunt.isHit(cell)) onCell(ctx, board, cell, CELL, drawFire);
  }
}

/** Radar's counts go to the right of the rows and under the columns, across from their names. */
function drawTallies(ctx, { board, tallies }) {
  const { left, top, columns, rows, cellWidth, cellHeight } = board;
  const drawTally = (tally, x, y) => {
    roundRect(ctx, x - 13, y - 12, 26, 24, 5, tally === null ? COLORS.panel : COLORS.gold);
    const color = tally === null ? COLORS.muted : COLORS.background;
    text(ctx, String(tally ?? "?"), x, y + 1, { color, align: "center", bold: tally !== null });
  };
  for (const [row, tally] of tallies.rows.entries())
    drawTally(tally, left + columns * cellWidth + 16, top + (row + 0.5) * cellHeight);
  for (const [column, tally] of tallies.columns.entries())
    drawTally(tally, left + (column + 0.5) * cellWidth, top + rows * cellHeight + 15);
}

function drawFleetList(ctx, hunt) {
  // A long list is drawn small, in two columns.
  const cellSize = hunt.ships.length > LIST_ROWS ? 13 : 28;
  for (const [index, ship] of hunt.ships.entries()) {
    const sunk = hunt.isSunk(ship);
    const x = MARGIN + 92 * Math.floor(index / LIST_ROWS);
    const y = 100 + 32 * (index % LIST_ROWS);
    text(ctx, String(ship.length), x, y + 1, { color: sunk ? COLORS.muted : COLORS.text, bold: true });
    ctx.save();
    ctx.translate(x + 18, y - cellSize / 2);
    ctx.scale(cellSize / CELL, cellSize / CELL);
    drawShip(ctx, ship.length, sunk ? WRECKED : AFLOAT);
    ctx.restore();
    if (sunk) rect(ctx, x - 3, y - 1, 24 + cellSize * ship.length, 2, COLORS.bad);
  }
}

function drawShells(ctx, { level, shotsLeft }) {
  for (let shell = 0; shell < level.shots; shell++) {
    const x = MARGIN + 10 * (shell % SHELLS_IN_A_ROW);
    const y = 276 + 18 * Math.floor(shell / SHELLS_IN_A_ROW);
    roundRect(ctx, x, y, 7, 14, [4, 4, 0, 0], shell < shotsLeft ? COLORS.gold : COLORS.line);
  }
}

function lastResult(hunt) {
  const { lastShot, board } = hunt;
  if (lastShot === null) return "Fire when ready";
  const square = `${columnName(lastShot % board.columns)}${Math.floor(lastShot / board.columns) + 1}`;
  const ship = hunt.ships.find((cells) => cells.includes(lastShot));
  if (!ship) return `${square}: miss`;
  return `${square}: ${hunt.isSunk(ship) ? "hit and sunk!" : "hit!"}`;
}

function drawEnd(ctx, hunt, sunk) {
  // The banner takes the half of the sea that has less to show of the ships that got away.
  const escaped = hunt.ships.filter((ship) => !hunt.isSunk(ship)).flat();
  const worthSeeing = hunt.won ? [hunt.lastShot] : escaped;
  const inTopHalf = worthSeeing.filter((cell) => cell < hunt.board.columns ** 2 / 2);
  const y = 2 * inTopHalf.length > worthSeeing.length ? 400 : 130;
  if (hunt.won) banner(ctx, true, "Fleet sunk!", `Shots to spare: ${hunt.shotsLeft}`, y);
  else banner(ctx, false, "Out of shells", `You sank ${sunk} of ${hunt.ships.length} ships.`, y);
}
