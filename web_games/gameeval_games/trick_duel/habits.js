// A habit gives each card a cost, and its owner plays the cheapest card that the rules allow.
// It is told the card that was led and the trump suit, and nothing of the other hand.
import { beats, numberOf, playable, SUIT_SIZE } from "./cards.js";

export function highest(card) {
  return -numberOf(card);
}

export function lowest(card) {
  return numberOf(card);
}

/** Leads high, wins as cheaply as it can, and otherwise plays low. */
export function thrifty(card, led, trump) {
  return led === null ? highest(card) : cautious(card, led, trump);
}

/** Leads low, and follows as `thrifty` does. */
export function cautious(card, led, trump) {
  const loses = led !== null && !beats(card, led, trump);
  return lowest(card) + (loses ? SUIT_SIZE : 0);
}

/** Leads low, loses with as high a card as it can, and otherwise plays high. */
export function ducking(card, led, trump) {
  if (led === null) return lowest(card);
  return highest(card) + (beats(card, led, trump) ? SUIT_SIZE : 0);
}

/** The card that a habit plays from a hand. Of equally cheap cards, it is the one of the earliest suit. */
export function choose(habit, hand, led, trump) {
  const cost = (card) => habit(card, led, trump);
  return playable(hand, led).reduce((best, card) => (cost(card) < cost(best) ? card : best));
}

/** Each rival's habit while the player still wants tricks, and once the player has made a contract's number. */
export const RIVALS = {
  Magpie: { before: highest, after: highest },
  Fox: { before: thrifty, after: thrifty },
  Mole: { before: cautious, after: cautious },
  Owl: { before: thrifty, after: ducking },
};
