// The panel beside the table: who the rival is, how it plays, and which cards have not been seen.
import { COLORS, roundRect, text } from "../kit/canvas.js";
import { cardChip, suitBadge } from "./art.js";
import { DECK, numberOf, SUITS, suitOf } from "./cards.js";
import { portrait } from "./portraits.js";

const LEFT = 468;
const LINE_HEIGHT = 16;
const CHART_TOP = 388;
const CHART_PITCH = 25;

const WINS_CHEAPLY = ["Wins with the lowest", "card that can. If none", "can, plays its lowest."];
const TIES = ["Equal numbers: hearts,", "then leaves, then moons."];

/** Paragraphs, as lists of lines. */
const HABITS = {
  Magpie: [["Leads its highest card."], ["Always answers with", "the highest card that", "it may play."]],
  Fox: [["Leads its highest card."], WINS_CHEAPLY],
  Mole: [["Leads its lowest card."], WINS_CHEAPLY],
  Owl: [
    ["While you need tricks:", "Leads its highest card.", ...WINS_CHEAPLY],
    [
      "Once you have enough:",
      "Leads its lowest card.",
      "Loses with the highest",
      "card that can. If none",
      "can, plays its highest.",
    ],
  ],
};

const heading = (ctx, line, y) => text(ctx, line, LEFT, y, { size: 12, color: COLORS.muted, bold: true });

/** The part of the panel that stays the same all match. */
export function drawPanel(ctx, { rival, handSize, stockSize }) {
  roundRect(ctx, LEFT - 8, 46, 176, 428, 10, COLORS.panel);
  portrait(ctx, rival, LEFT + 32, 86, 30);
  text(ctx, rival, LEFT + 74, 86, { size: 20, bold: true });
  let y = 136;
  for (const paragraph of HABITS[rival]) {
    for (const line of paragraph) {
      text(ctx, line, LEFT, y, { size: 13, color: line.endsWith(":") ? COLORS.gold : COLORS.text });
      y += LINE_HEIGHT;
    }
    y += 8;
  }
  for (const [index, line] of TIES.entries()) {
    text(ctx, line, LEFT, y + index * LINE_HEIGHT, { size: 12, color: COLORS.muted });
  }
  heading(ctx, "CARDS NOT YET SEEN", CHART_TOP - 24);
  for (const suit of SUITS.keys()) suitBadge(ctx, suit, LEFT + 9, CHART_TOP + suit * CHART_PITCH, 10);
  const aside = DECK.length - 2 * handSize - stockSize;
  text(ctx, `${aside} of them are set aside`, LEFT, 462, { size: 12, color: COLORS.muted });
}

/** The chart of the deck, with a gap for each card in the set `seen`. */
export function drawUnseen(ctx, seen) {
  for (const card of DECK) {
    const x = LEFT + 13 + numberOf(card) * 23;
    const y = CHART_TOP + suitOf(card) * CHART_PITCH;
    if (seen.has(card)) roundRect(ctx, x - 10, y - 11, 20, 22, 3, COLORS.background);
    else cardChip(ctx, card, x, y);
  }
}
