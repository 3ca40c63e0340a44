import { cellAt } from "../kit/board.js";
import { hidden, shown } from "../kit/random.js";
import { cardsIn, playable } from "./cards.js";
import { deal } from "./dealer.js";
import { handBoard, NEXT_BUTTON } from "./layout.js";
import { playTrick } from "./tricks.js";

export const SLIDE_TICKS = 8;
const TRICK_TICKS = 44;

const NO_STOCK = { handSize: 7, stockSize: 0 };
const STOCK = { handSize: 6, stockSize: 4 };

// A match is for `target` points: one for each trick or, if there are `contracts`, one for each that is made.
// Every deal allows `par` tricks, or its contract.
export const LEVELS = [
  { ...NO_STOCK, rival: "Magpie", trumps: false, deals: 3, par: 6, target: 14 },
  { ...NO_STOCK, rival: "Fox", trumps: true, deals: 4, par: 5, target: 15 },
  { ...STOCK, rival: "Mole", trumps: true, deals: 6, par: 6, target: 27 },
  { ...NO_STOCK, rival: "Fox", trumps: true, deals: 7, contracts: [3, 4, 5], target: 4 },
  { ...STOCK, rival: "Owl", trumps: true, deals: 10, contracts: [3, 4, 5], target: 5 },
];

/** A match of several deals against one rival. */
export class TrickDuel {
  dealNumber = 0;
  /** The points of earlier deals. */
  #banked = 0;
  /** While a trick is on the table: its `trick`, the `next` position, and the `ticks` since the click. */
  playing = null;
  /** Whether the last click was on a card that may not be played. */
  refused = false;

  constructor(level) {
    this.level = level;
    this.tricksPerDeal = level.handSize + level.stockSize / 2;
    this.#deal();
  }

  #deal() {
    const { terms, position } = deal(this.level, shown, hidden);
    this.terms = terms;
    this.position = position;
    this.tricks = [];
    this.dealNumber++;
  }

  get hand() {
    return cardsIn(this.position.mine);
  }

  get tricksLeft() {
    return this.tricksPerDeal - this.tricks.length;
  }

  get contractFailed() {
    const { contract } = this.terms;
    const { taken } = this.position;
    return contract !== null && (taken > contract || taken + this.tricksLeft < contract);
  }

  get dealOver() {
    return this.tricksLeft === 0 || this.contractFailed;
  }

  get points() {
    if (this.terms.contract === null) return this.#banked + this.position.taken;
    return this.#banked + Number(this.dealOver && !this.contractFailed);
  }

  /** How many more points the player can let go and still reach the target. */
  get spare() {
    const { deals, target, contracts } = this.level;
    const laterDeals = deals - this.dealNumber;
    const open = contracts
      ? laterDeals + Number(!this.dealOver)
      : laterDeals * this.tricksPerDeal + this.tricksLeft;
    return this.points + open - target;
  }

  get won() {
    return this.points >= this.level.target;
  }

  get lost() {
    return this.spare < 0;
  }

  /** Whether the deal in hand goes on. */
  get inPlay() {
    return !(this.dealOver || this.won || this.lost);
  }

  /** The card that the rival has put on the table. It keeps its next lead to itself once play has stopped. */
  get led() {
    return this.inPlay ? this.position.led : null;
  }

  get rivalHand() {
    const { theirs, led } = this.position;
    return cardsIn(this.inPlay || led === null ? theirs : theirs | (1 << led));
  }

  get playable() {
    return this.inPlay ? playable(this.position.mine, this.led) : [];
  }

  /** The player's card under a point, or null. */
  cardAt(point) {
    const { hand } = this;
    const index = cellAt(handBoard(hand.length), point);
    return index === null ? null : hand[index];
  }

  click(point) {
    if (this.playing || this.won || this.lost) return;
    if (this.dealOver) {
      if (cellAt(NEXT_BUTTON, point) === null) return;
      this.#banked = this.points;
      this.#deal();
      return;
    }
    const card = this.cardAt(point);
    if (card === null) return;
    this.refused = !this.playable.includes(card);
    if (!this.refused) this.playing = { ...playTrick(this.terms, this.position, card), ticks: 0 };
  }

  update() {
    if (!this.playing || ++this.playing.ticks < TRICK_TICKS) return;
    this.tricks.push(this.playing.trick);
    this.position = this.playing.next;
    this.playing = null;
  }

  snapshot() {
    const { hand, points, won } = this;
    const { stock, taken } = this.position;
    return {
      ...this.terms,
      board: handBoard(hand.length),
      nextButton: NEXT_BUTTON,
      deal: this.dealNumber,
      handSize: this.level.handSize,
      hand,
      rivalHand: this.rivalHand,
      led: this.led,
      stockSize: stock.length,
      faceUp: stock[0] ?? null,
      faceDown: stock.slice(1),
      tricks: [...this.tricks],
      taken,
      dealOver: this.dealOver,
      points,
      score: 100 * points + (won ? 50 * this.spare : 0),
      settled: this.playing === null,
      won,
      lost: this.lost,
    };
  }
}
