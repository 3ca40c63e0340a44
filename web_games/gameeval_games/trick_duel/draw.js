import { cornerOf } from "../kit/board.js";
import { banner, COLORS, clear, hud, prerender, roundRect, text } from "../kit/canvas.js";
import { cardBack, cardFace, cardTile, suitBadge } from "./art.js";
import { SUITS, suitOf } from "./cards.js";
import { SLIDE_TICKS } from "./game.js";
import { CARD, handBoard, MIDDLE, NEXT_BUTTON, TABLE_WIDTH } from "./layout.js";
import { drawPanel, drawUnseen } from "./panel.js";

const FELT = "#17594a";
const DARK_FELT = "#104337";
const CHALK = "#c4e6d7";

const RIVAL_HAND = { x: MIDDLE, y: 84 };
const RIVAL_SCALE = 0.66;
const RIVAL_SPOT = { x: MIDDLE - 36, y: 168 };
const PLAYER_SPOT = { x: MIDDLE + 36, y: 168 };
const RECORD = { left: 94, pitch: 46, rivalY: 278, playerY: 312 };

const label = (ctx, line, x, y) => text(ctx, line, x, y, { size: 13, color: CHALK, align: "center" });

/** A function that draws the match as it stands. */
export function createPainter(ctx, duel) {
  const backdrop = prerender((layer) => drawBackdrop(layer, duel));
  let drawn = null;
  return () => {
    // The picture is still for most ticks, also while a finished trick lies on the table.
    const ticks = duel.playing && Math.min(duel.playing.ticks, 2 * SLIDE_TICKS);
    const moment = [duel.dealNumber, duel.tricks.length, duel.refused, ticks].join();
    if (moment === drawn) return;
    drawn = moment;
    clear(ctx);
    ctx.drawImage(backdrop, 0, 0);
    drawMatch(ctx, duel);
  };
}

function drawBackdrop(ctx, { level, tricksPerDeal }) {
  roundRect(ctx, 2, 44, TABLE_WIDTH - 4, 434, 16, "#6b4426");
  roundRect(ctx, 7, 49, TABLE_WIDTH - 14, 424, 12, FELT);
  roundRect(ctx, 14, 238, TABLE_WIDTH - 28, 96, 8, DARK_FELT);
  label(ctx, "Tricks of this deal. A gold edge marks the winner.", MIDDLE, 250);
  text(ctx, level.rival, 20, RECORD.rivalY, { size: 13 });
  text(ctx, "You", 20, RECORD.playerY, { size: 13 });
  for (let trick = 0; trick < tricksPerDeal; trick++) {
    for (const y of [RECORD.rivalY, RECORD.playerY]) {
      roundRect(ctx, RECORD.left + trick * RECORD.pitch - 18, y - 12, 36, 24, 4, FELT);
    }
  }
  drawPanel(ctx, level);
}

function drawMatch(ctx, duel) {
  const { level, position, tricks } = duel;
  hud(ctx, "Trick Duel", {
    Deal: `${duel.dealNumber}/${level.deals}`,
    [level.contracts ? "Contracts" : "Tricks"]: `${duel.points}/${level.target}`,
    [level.contracts ? "May still miss" : "May still lose"]: Math.max(0, duel.spare),
  });
  const played = tricks.flatMap(({ mine, theirs, prize }) => [mine, theirs, prize]);
  drawUnseen(ctx, new Set([...played, ...duel.hand, duel.led, position.stock[0]]));
  drawTerms(ctx, duel);
  drawRecord(ctx, tricks);
  drawRivalHand(ctx, duel);
  drawHand(ctx, duel);
  if (duel.won || duel.lost) {
    drawEnding(ctx, duel);
  } else if (duel.dealOver) {
    drawDealResult(ctx, duel);
  } else {
    if (level.stockSize > 0) drawStock(ctx, position.stock);
    drawPrompt(ctx, duel);
    drawTrick(ctx, duel);
  }
}

function drawTerms(ctx, { terms: { trump, contract }, position }) {
  const x = 388;
  if (trump === null) {
    label(ctx, "No trumps", x, 168);
  } else {
    suitBadge(ctx, trump, x, 160, 26);
    label(ctx, "Trumps:", x, 202);
    text(ctx, SUITS[trump], x, 219, { size: 15, align: "center", bold: true });
  }
  if (contract === null) return;
  roundRect(ctx, 14, 56, 68, 56, 8, DARK_FELT);
  label(ctx, "Contract", 48, 70);
  text(ctx, String(contract), 48, 95, { size: 26, color: COLORS.gold, align: "center", bold: true });
  roundRect(ctx, 374, 56, 68, 56, 8, DARK_FELT);
  label(ctx, "You took", 408, 70);
  text(ctx, String(position.taken), 408, 95, { size: 26, align: "center", bold: true });
}

function drawStock(ctx, stock) {
  label(ctx, stock.length > 0 ? `Stock: ${stock.length} cards` : "Stock: empty", 76, 222);
  for (let depth = stock.length - 1; depth > 0; depth--) cardBack(ctx, 84 - 11 * depth, 168, 0.9);
  if (stock.length > 0) cardFace(ctx, stock[0], 98, 168, { scale: 0.9, edge: FELT });
}

function drawRecord(ctx, tricks) {
  for (const [index, { mine, theirs, won }] of tricks.entries()) {
    const x = RECORD.left + index * RECORD.pitch;
    cardTile(ctx, theirs, x, RECORD.rivalY, won ? null : "#f5a800");
    cardTile(ctx, mine, x, RECORD.playerY, won ? "#f5a800" : null);
  }
}

/** Backs, and then the cards that the rival took face up from the stock. */
function drawRivalHand(ctx, { rivalHand, tricks, playing }) {
  const replied = playing && playing.ticks >= SLIDE_TICKS;
  const cards = rivalHand.filter((card) => !(replied && card === playing.trick.theirs));
  const known = cards.filter((card) => tricks.some(({ prize }) => prize === card));
  const backs = cards.length - known.length;
  for (let index = 0; index < cards.length; index++) {
    const x = RIVAL_HAND.x + (index - (cards.length - 1) / 2) * 40;
    if (index < backs) cardBack(ctx, x, RIVAL_HAND.y, RIVAL_SCALE);
    else cardFace(ctx, known[index - backs], x, RIVAL_HAND.y, { scale: RIVAL_SCALE });
  }
}

function placeInHand(hand, card) {
  const board = handBoard(hand.length);
  const { x, y } = cornerOf(board, hand.indexOf(card));
  return { x: x + board.cellWidth / 2, y: y + CARD.height / 2 };
}

function drawHand(ctx, { hand, playable, playing }) {
  for (const card of hand) {
    if (card === playing?.trick.mine) continue;
    const { x, y } = placeInHand(hand, card);
    cardFace(ctx, card, x, y, { dimmed: !playable.includes(card) });
  }
}

function drawTrick(ctx, { level, hand, led, playing }) {
  for (const [name, { x, y }] of [
    [level.rival, RIVAL_SPOT],
    ["You", PLAYER_SPOT],
  ]) {
    roundRect(ctx, x - CARD.width / 2, y - CARD.height / 2, CARD.width, CARD.height, 7, DARK_FELT);
    label(ctx, name, x, 222);
  }
  if (!playing) {
    if (led !== null) cardFace(ctx, led, RIVAL_SPOT.x, RIVAL_SPOT.y);
    return;
  }
  const { trick, ticks } = playing;
  const edge = (wins) => (wins && ticks >= 2 * SLIDE_TICKS ? COLORS.gold : null);
  const rivalTicks = led === null ? ticks - SLIDE_TICKS : SLIDE_TICKS;
  if (rivalTicks >= 0) slideCard(ctx, trick.theirs, RIVAL_HAND, RIVAL_SPOT, rivalTicks, edge(!trick.won));
  slideCard(ctx, trick.mine, placeInHand(hand, trick.mine), PLAYER_SPOT, ticks, edge(trick.won));
}

function slideCard(ctx, card, from, to, ticks, edge) {
  const left = (1 - Math.min(1, ticks / SLIDE_TICKS)) ** 2;
  cardFace(ctx, card, to.x + (from.x - to.x) * left, to.y + (from.y - to.y) * left, { edge });
}

function drawPrompt(ctx, duel) {
  if (duel.playing) return;
  const color = duel.refused ? "#ffb0a8" : COLORS.text;
  text(ctx, promptFor(duel), MIDDLE, 360, { size: 15, color, align: "center", bold: true });
}

function promptFor({ level, hand, led, tricks, refused }) {
  if (led === null)
    return tricks.length > 0 ? "You took the trick. Lead a card." : "Click a card to lead it.";
  const suit = SUITS[suitOf(led)];
  if (refused) return `Not that card: you must follow with ${suit}.`;
  const canFollow = hand.some((card) => suitOf(card) === suitOf(led));
  return `${level.rival} leads ${suit}. ${canFollow ? "Follow suit." : "You have none: play any card."}`;
}

function drawDealResult(ctx, { terms, position, contractFailed, tricksPerDeal }) {
  let line = `You took ${position.taken} of ${tricksPerDeal} tricks`;
  if (terms.contract !== null) line = "Contract made!";
  if (contractFailed) line = `Missed: too ${position.taken > terms.contract ? "many" : "few"} tricks`;
  text(ctx, line, MIDDLE, 142, { size: 18, align: "center", bold: true });
  const { left, top, cellWidth, cellHeight } = NEXT_BUTTON;
  roundRect(ctx, left, top, cellWidth, cellHeight, 10, COLORS.gold);
  const style = { size: 18, color: COLORS.background, align: "center", bold: true };
  text(ctx, "Next deal", MIDDLE, top + cellHeight / 2, style);
}

function drawEnding(ctx, { level, won, points, spare }) {
  const unit = level.contracts ? "contracts" : "tricks";
  const title = won ? `You beat ${level.rival}!` : `${level.rival} wins`;
  const detail = won
    ? `${points} ${unit}, with ${spare} to spare.`
    : `${level.target} ${unit} are out of reach.`;
  ctx.save();
  // Centred on the table, clear of the panel and of the record of tricks.
  ctx.translate(MIDDLE - ctx.canvas.width / 2, 0);
  banner(ctx, won, title, detail, 178);
  ctx.restore();
}
