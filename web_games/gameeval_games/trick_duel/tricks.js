// The play of one deal.
//
// Its terms are `{rival, trump, contract}`, where the last two may be null.
// A position is `{mine, theirs, led, stock, taken}` with the player to move: the two hands, the card that the
// rival has led or null, the stock from its face-up card down, and the tricks that the player has taken.
import { beats, playable } from "./cards.js";
import { choose, RIVALS } from "./habits.js";

/** Whether the player has as many tricks as a contract asks for. */
export const hasEnough = ({ contract }, taken) => contract !== null && taken >= contract;

function rivalCard(terms, hand, led, taken) {
  const { before, after } = RIVALS[terms.rival];
  return choose(hasEnough(terms, taken) ? after : before, hand, led, terms.trump);
}

/** Play `card`, and get the finished `trick` and the `next` position. */
export function playTrick(terms, position, card) {
  const leading = position.led === null;
  const other = leading ? rivalCard(terms, position.theirs, card, position.taken) : position.led;
  const won = leading ? !beats(other, card, terms.trump) : beats(card, other, terms.trump);
  const taken = position.taken + Number(won);
  let mine = position.mine & ~(1 << card);
  let theirs = position.theirs & ~(1 << other);

  const [prize = null, second, ...stock] = position.stock;
  if (prize !== null) {
    mine |= 1 << (won ? prize : second);
    theirs |= 1 << (won ? second : prize);
  }

  const led = won || theirs === 0 ? null : rivalCard(terms, theirs, null, taken);
  if (led !== null) theirs &= ~(1 << led);
  return { trick: { mine: card, theirs: other, won, prize }, next: { mine, theirs, led, stock, taken } };
}

/** Whether some line of play from `start` ends the deal with a number of tricks that `accepts` is true of. */
export function canReach(terms, start, accepts) {
  const tried = new Set();
  function search(position) {
    const { mine, theirs, led, taken } = position;
    if (mine === 0) return accepts(taken);
    const key = `${mine} ${theirs} ${led} ${position.stock.length} ${taken}`;
    if (tried.has(key)) return false;
    tried.add(key);
    return playable(mine, led).some((card) => search(playTrick(terms, position, card).next));
  }
  return search(start);
}
