import { addHud, element, showBanner } from "../kit/dom.js";
import { TICKS_PER_SECOND } from "../kit/loop.js";
import { pictureOf } from "./faces.js";
import { FLIP_TICKS } from "./game.js";

/** Lay the table out in `stage`, and return a function that brings it up to date. */
export function createView(stage, game) {
  const showReadings = addHud(stage, "Card Pairs");
  const table = addTable(stage, game.board);
  const places = game.cards.map(() => addPlace(table));
  element(
    stage,
    "p",
    "advice",
    "Click two cards of the same shape and colour. A miss stays up until your next click.",
  );

  return () => {
    for (const [index, card] of game.cards.entries())
      showCard(places[index], card, game.missed.includes(card));
    showReadings({ Pairs: `${game.pairsFound}/${game.pairs}`, "Misses left": game.missesLeft });
    if (!game.settled) return;
    if (game.won) showBanner(stage, true, "All pairs found!", `Misses to spare: ${game.missesLeft}`);
    if (game.lost)
      showBanner(stage, false, "Out of misses", `You found ${game.pairsFound} of ${game.pairs} pairs.`);
  };
}

function addTable(stage, { left, top, columns, rows, cellWidth, cellHeight }) {
  const table = element(stage, "div", "table");
  table.style.left = `${left}px`;
  table.style.top = `${top}px`;
  table.style.gridTemplate = `repeat(${rows}, ${cellHeight}px) / repeat(${columns}, ${cellWidth}px)`;
  table.style.setProperty("--half-flip", `${FLIP_TICKS / TICKS_PER_SECOND / 2}s`);
  return table;
}

function addPlace(table) {
  const place = element(table, "div", "card");
  element(place, "div", "back");
  return { place, front: element(place, "div", "front") };
}

function showCard({ place, front }, card, missed) {
  place.classList.toggle("up", card.up);
  place.classList.toggle("matched", card.matched);
  place.classList.toggle("missed", missed);
  // A picture is in the document only while its card is up or turning, so face-down cards are all alike.
  if (!card.up && card.turningTicks === 0) front.firstChild?.remove();
  else if (!front.firstChild) front.append(pictureOf(card.face));
}
