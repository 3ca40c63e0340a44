import { cellsOf, cornerOf } from "../kit/board.js";
import { banner, COLORS, circle, clear, hud, polygon, rect, roundRect, text } from "../kit/canvas.js";
import { drawMark, drawPiece, drawSlide, GLASS, INK, SLIDE_WIDTH } from "./art.js";
import { examBoard, LAYOUT } from "./layout.js";

const DESK = { left: 8, top: 46, width: 346, height: 326, middle: 181 };
const LOG = { left: 360, width: 272 };
const STEEL = { light: "#6fb3bd", body: "#35707f", dark: "#1d4350" };
const IDLE = "#3d4a73";
const HEADING = { size: 13, color: COLORS.muted, bold: true };

const verdictColor = (accepted) => (accepted ? COLORS.good : COLORS.bad);

export function paint(ctx, lab) {
  clear(ctx);
  const answered = lab.answers.filter((answer) => answer !== null).length;
  const readings =
    lab.phase === "bench"
      ? { "Experiments left": lab.experimentsLeft }
      : { Answered: `${answered}/${lab.exam.length}` };
  hud(ctx, "Rule Lab", readings);
  roundRect(ctx, DESK.left, DESK.top, DESK.width, DESK.height, 10, COLORS.panel);
  if (lab.phase === "bench") drawBench(ctx, lab);
  else drawExam(ctx, lab);
  drawLog(ctx, lab);
  if (lab.phase !== "marked") drawCard(ctx, lab.level.card);
  else
    banner(
      ctx,
      lab.won,
      lab.won ? "Rule discovered!" : "Exam failed",
      `${lab.right} of ${lab.exam.length} right`,
      426,
    );
}

function drawButton(ctx, { left, top, cellWidth, cellHeight }, label, lit) {
  roundRect(ctx, left, top, cellWidth, cellHeight, 8, lit ? "#b9862a" : "#2a3454");
  roundRect(ctx, left, top, cellWidth, cellHeight - 3, 8, lit ? COLORS.gold : IDLE);
  const style = { color: lit ? INK : COLORS.text, align: "center", bold: true };
  text(ctx, label, left + cellWidth / 2, top + cellHeight / 2 - 1, style);
}

/** One line of help, or in its place the reason why a click did nothing. */
function drawAdvice(ctx, lab, advice, y) {
  const color = lab.complaint ? COLORS.bad : COLORS.text;
  text(ctx, lab.complaint || advice, DESK.middle, y, { size: 13, color, align: "center" });
}

function drawBench(ctx, lab) {
  const spent = lab.experimentsLeft === 0;
  drawMachine(ctx, lab);
  drawAdvice(
    ctx,
    lab,
    spent ? "No experiments are left." : `Click a piece to put it in slot ${lab.slot + 1}.`,
    179,
  );
  const { tray } = LAYOUT;
  for (const piece of cellsOf(tray)) {
    const { x, y } = cornerOf(tray, piece);
    roundRect(ctx, x + 2, y + 2, tray.cellWidth - 4, tray.cellHeight - 4, 6, GLASS);
    drawPiece(ctx, piece, x + tray.cellWidth / 2, y + tray.cellHeight / 2, 38);
  }
  drawButton(ctx, LAYOUT.test, "Test", !spent && !lab.draft.includes(null) && !lab.draftResult);
  drawButton(ctx, LAYOUT.startExam, "Start exam", spent);
}

function drawMachine(ctx, lab) {
  roundRect(ctx, 14, 52, 334, 114, 12, STEEL.dark);
  roundRect(ctx, 14, 52, 334, 108, 12, STEEL.body);
  for (const x of [23, 339]) for (const y of [61, 151]) circle(ctx, x, y, 2.5, STEEL.light);
  const { slots } = LAYOUT;
  for (const [place, piece] of lab.draft.entries()) {
    const { x, y } = cornerOf(slots, place);
    const middle = x + slots.cellWidth / 2;
    const chosen = place === lab.slot;
    roundRect(ctx, x + 1, y + 1, 54, 54, 9, chosen ? COLORS.gold : STEEL.dark);
    roundRect(ctx, x + 5, y + 5, 46, 46, 6, piece === null ? "#9db8c0" : GLASS);
    if (piece !== null) drawPiece(ctx, piece, middle, y + slots.cellHeight / 2, 42);
    if (chosen)
      polygon(
        ctx,
        [
          [middle - 9, y - 16],
          [middle + 9, y - 16],
          [middle, y - 3],
        ],
        COLORS.gold,
      );
    text(ctx, String(place + 1), middle, y + 68, { size: 14, align: "center", bold: true });
  }
  drawLamp(ctx, lab.draftResult);
}

function drawLamp(ctx, result) {
  const [x, y] = [296, 95];
  rect(ctx, 245, y + 2, 24, 10, STEEL.dark);
  rect(ctx, 245, y + 4, 24, 2, STEEL.light);
  circle(ctx, x, y, 33, STEEL.light);
  circle(ctx, x, y, 30, STEEL.dark);
  circle(ctx, x, y, 26, result ? verdictColor(result.accepted) : COLORS.background);
  if (result) drawMark(ctx, result.accepted, x, y, 13, INK);
  else text(ctx, "?", x, y + 2, { size: 30, color: STEEL.light, align: "center", bold: true });
  const verdict = result?.accepted ? "Accepted" : "Rejected";
  text(ctx, result ? verdict : "Untested", x, 141, { size: 14, align: "center", bold: true });
}

function drawExam(ctx, lab) {
  const marked = lab.phase === "marked";
  const advice = marked ? "Wrong answers have a red frame." : "Exam: would the machine accept each of these?";
  drawAdvice(ctx, lab, lab.won ? "Every answer is right." : advice, 61);
  const board = examBoard(lab.exam.length);
  for (const [index, specimen] of lab.exam.entries()) {
    const { x, y } = cornerOf(board, index);
    const middle = y + board.cellHeight / 2;
    const wrong = marked && lab.answers[index] !== lab.verdicts[index];
    // The frame shows which buttons go with which specimen.
    roundRect(ctx, x - 2, middle - 17, 166, 34, 7, wrong ? COLORS.bad : STEEL.body);
    if (wrong) roundRect(ctx, x + SLIDE_WIDTH, middle - 15, 54, 30, 5, COLORS.panel);
    drawSlide(ctx, specimen, x + 1, middle);
    const buttons = lab.answerBoards[index % 2];
    for (const [column, accepted] of [true, false].entries()) {
      const left = buttons.left + column * buttons.cellWidth;
      const chosen = lab.answers[index] === accepted;
      roundRect(ctx, left + 1, middle - 14, 24, 28, 5, chosen ? verdictColor(accepted) : COLORS.panel);
      drawMark(ctx, accepted, left + 13, middle, chosen ? 7 : 5, chosen ? INK : COLORS.muted);
    }
  }
  if (!marked) drawButton(ctx, LAYOUT.handIn, "Hand in", !lab.answers.includes(null));
  else drawRule(ctx, lab.rule);
}

function drawRule(ctx, rule) {
  const lines = `The rule was: ${rule.text}.`.match(/\S.{0,45}(?= |$)/g);
  for (const [index, line] of lines.entries()) {
    text(ctx, line, DESK.middle, 350 + 17 * (index - (lines.length - 1) / 2), {
      size: 13,
      color: COLORS.gold,
      align: "center",
    });
  }
}

function drawLog(ctx, lab) {
  roundRect(ctx, LOG.left, DESK.top, LOG.width, DESK.height, 10, COLORS.panel);
  text(ctx, "LOG", LOG.left + 10, 59, HEADING);
  for (const [x, accepted, label] of [
    [452, true, "accepted"],
    [548, false, "rejected"],
  ]) {
    drawMark(ctx, accepted, x, 59, 5, verdictColor(accepted));
    text(ctx, label, x + 11, 59, { size: 13, color: COLORS.muted });
  }
  const rows = Math.ceil(lab.level.experiments / 2);
  for (let index = 0; index < lab.level.experiments; index++) {
    const left = LOG.left + 4 + 134 * Math.floor(index / rows);
    const middle = 88 + 33 * (index % rows);
    const entry = lab.log[index];
    roundRect(ctx, left, middle - 14, 130, 28, 5, entry ? verdictColor(entry.accepted) : COLORS.background);
    if (entry) {
      drawSlide(ctx, entry.specimen, left, middle);
      drawMark(ctx, entry.accepted, left + SLIDE_WIDTH + 11, middle, 6, INK);
    } else text(ctx, String(index + 1), left + 65, middle, { size: 12, color: IDLE, align: "center" });
  }
}

/** The wordings that the rule can have, down two columns. */
function drawCard(ctx, { heading, forms, key }) {
  roundRect(ctx, 8, 378, 624, 96, 10, "#f3ead2");
  text(ctx, heading, 18, 393, { size: 13, color: INK });
  for (const [index, form] of forms.entries()) {
    const x = index < 2 ? 24 : 360;
    const y = 416 + 20 * (index % 2);
    circle(ctx, x, y, 2.5, STEEL.body);
    text(ctx, form, x + 9, y, { size: 13, color: INK, bold: true });
  }
  text(ctx, key, 18, 459, { size: 13, color: INK });
}
