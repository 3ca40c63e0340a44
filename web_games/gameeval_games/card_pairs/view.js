import { cornerOf } from "../kit/board.js";
import { addHud, element, showBanner } from "../kit/dom.js";
import { TICKS_PER_SECOND } from "../kit/loop.js";
import { pictureOf } from "./faces.js";
import { FLIP_TICKS } from "./game.js";

/** Lay the table out in `stage`, and return a function that brings it up to date. */
export function createView(stage, game) {
  const showReadings = addHud(stage, "Card Pairs");
  const table = addTable(stage, game.board);
  table.classList.toggle("trading", game.tradesPlaces);
  const places = new Map(game.cards.map((card, dealtAt) => [card, { ...addPlace(table), dealtAt }]));
  element(stage, "p", "advice", adviceFor(game));
  const label = game.setSize === 2 ? "Pairs" : "Sets";
  const noun = label.toLowerCase();

  return () => {
    for (const [index, card] of game.cards.entries()) {
      showCard(places.get(card), card, game.missed.includes(card));
      if (game.tradesPlaces) slideTo(places.get(card), game.board, index);
    }
    showReadings({ [label]: `${game.pairsFound}/${game.pairs}`, "Misses left": game.missesLeft });
    if (!game.settled) return;
    if (game.won) showBanner(stage, true, `All ${noun} found!`, `Misses to spare: ${game.missesLeft}`);
    if (game.lost)
      showBanner(stage, false, "Out of misses", `You found ${game.pairsFound} of ${game.pairs} ${noun}.`);
  };
}

function adviceFor({ setSize, tradesPlaces }) {
  if (tradesPlaces) return "Click two alike. The two cards of a miss trade places at your next click.";
  const count = setSize === 2 ? "two" : "three";
  return `Click ${count} cards of the same shape and colour. A miss stays up until your next click.`;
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

function slideTo({ place, dealtAt }, board, index) {
  const [from, to] = [cornerOf(board, dealtAt), cornerOf(board, index)];
  place.style.translate = `${to.x - from.x}px ${to.y - from.y}px`;
}

function showCard({ place, front }, card, missed) {
  place.classList.toggle("up", card.up);
  place.classList.toggle("matched", card.matched);
  place.classList.toggle("missed", missed);
  // A picture is in the document only while its card is up or turning, so face-down cards are all alike.
  if (!card.up && card.turningTicks === 0) front.firstChild?.remove();
  else if (!front.firstChild) front.append(pictureOf(card.face));
}
