// A card is a number from 0 to 17, suit by suit. A hand is a bit mask of cards, which keeps searches quick.

export const SUITS = ["hearts", "leaves", "moons"];
export const SUIT_SIZE = 6;
export const DECK = Array.from({ length: SUITS.length * SUIT_SIZE }, (_, card) => card);

export const suitOf = (card) => Math.floor(card / SUIT_SIZE);
export const numberOf = (card) => (card % SUIT_SIZE) + 1;

export const handOf = (cards) => cards.reduce((hand, card) => hand | (1 << card), 0);
export const holds = (hand, card) => (hand & (1 << card)) !== 0;

/** The cards of a hand, in order. */
export function cardsIn(hand) {
  const cards = [];
  for (let rest = hand; rest !== 0; rest &= rest - 1) cards.push(31 - Math.clz32(rest & -rest));
  return cards;
}

/** Whether `card` takes the trick from `led`. `trump` is a suit, or null. */
export function beats(card, led, trump) {
  return suitOf(card) === suitOf(led) ? card > led : suitOf(card) === trump;
}

/** The cards of a hand that may be played on `led`, which is null when the hand is to lead. */
export function playable(hand, led) {
  if (led === null) return cardsIn(hand);
  const suit = (2 ** SUIT_SIZE - 1) << (suitOf(led) * SUIT_SIZE);
  return cardsIn(hand & suit || hand);
}
