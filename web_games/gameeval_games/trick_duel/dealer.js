// Deals in which the play decides: the best line does well, and rules of thumb do not.
import { cardsIn, DECK, handOf, SUITS } from "./cards.js";
import { cautious, choose, ducking, highest, lowest, thrifty } from "./habits.js";
import { canReach, hasEnough, playTrick } from "./tricks.js";

const RULES_OF_THUMB = [
  { before: highest, after: highest },
  { before: lowest, after: lowest },
  { before: thrifty, after: ducking },
  { before: cautious, after: ducking },
];
/** How many tricks short of par each rule of thumb must fall. */
const SHORTFALL = 2;
/** A hand is kept if this many trial deals suit it before `TRIAL_FAILURES` have not. */
const TRIAL_SUCCESSES = 3;
const TRIAL_FAILURES = 8;
/** A contract must be within reach in this many trial deals in a row, so that it rarely hangs on a guess. */
const CONTRACT_TRIALS = 12;

/** The `terms` and the first `position` of a new deal. */
export function deal(level, shown, hidden) {
  const terms = {
    rival: level.rival,
    trump: level.trumps ? shown.int(0, SUITS.length - 1) : null,
    contract: level.contracts ? shown.pick(level.contracts) : null,
  };
  // What is on show is settled by trial deals alone, so it says nothing of the real one. Those trials also
  // prove that the second loop has something to find.
  let open;
  do open = dealOpenCards(level, shown);
  while (!passesTrials(level, terms, () => dealRest(level, open, shown)));
  let position;
  do position = dealRest(level, open, hidden);
  while (!rewardsSkill(level, terms, position));
  return { terms, position };
}

function dealOpenCards({ handSize, stockSize }, random) {
  const cards = random.shuffle(DECK);
  return { mine: handOf(cards.slice(0, handSize)), faceUp: stockSize > 0 ? [cards[handSize]] : [] };
}

function dealRest({ handSize, stockSize }, { mine, faceUp }, random) {
  const cards = random.shuffle(cardsIn(handOf(DECK) & ~mine & ~handOf(faceUp)));
  const theirs = handOf(cards.slice(0, handSize));
  const stock = [...faceUp, ...cards.slice(handSize)].slice(0, stockSize);
  return { mine, theirs, led: null, stock, taken: 0 };
}

function passesTrials(level, terms, trialDeal) {
  let successes = 0;
  let failures = 0;
  while (successes < TRIAL_SUCCESSES) {
    if (rewardsSkill(level, terms, trialDeal())) successes++;
    else if (++failures === TRIAL_FAILURES) return false;
  }
  if (terms.contract === null) return true;
  for (let trial = 0; trial < CONTRACT_TRIALS; trial++) {
    if (!canReach(terms, trialDeal(), (taken) => taken === terms.contract)) return false;
  }
  return true;
}

function rewardsSkill({ par }, terms, position) {
  const { contract } = terms;
  const good = (taken) => (contract === null ? taken >= par : taken === contract);
  const poor = (taken) => (contract === null ? taken <= par - SHORTFALL : taken !== contract);
  return (
    RULES_OF_THUMB.every((rule) => poor(tricksTakenBy(rule, terms, position))) &&
    canReach(terms, position, good)
  );
}

function tricksTakenBy({ before, after }, terms, start) {
  let position = start;
  while (position.mine !== 0) {
    const habit = hasEnough(terms, position.taken) ? after : before;
    position = playTrick(terms, position, choose(habit, position.mine, position.led, terms.trump)).next;
  }
  return position.taken;
}
