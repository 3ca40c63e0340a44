import { hidden } from "../kit/random.js";
import { chooseFaces } from "./faces.js";

export const FLIP_TICKS = 14;
/** A CSS transition starts a frame after its cause, so a card is given a little longer to come to rest. */
const REST_TICKS = FLIP_TICKS + 2;

function centredBoard(columns, rows, cellWidth, cellHeight) {
  const left = 320 - (columns * cellWidth) / 2;
  return { left, top: 250 - (rows * cellHeight) / 2, columns, rows, cellWidth, cellHeight };
}

// A player who forgets nothing misses fewer times than there are pairs, so every deal can be won.
export const LEVELS = [
  { board: centredBoard(4, 3, 124, 132), misses: 12, lookAlikes: false },
  { board: centredBoard(5, 4, 104, 100), misses: 15, lookAlikes: false },
  { board: centredBoard(6, 5, 92, 80), misses: 18, lookAlikes: true },
];

export class CardPairs {
  pairsFound = 0;
  /** The cards that are face up and not yet paired: none, one, or the two of a miss. */
  #picked = [];

  constructor({ board, misses, lookAlikes }) {
    this.board = board;
    this.pairs = (board.columns * board.rows) / 2;
    this.missesLeft = misses;
    const faces = chooseFaces(this.pairs, lookAlikes, hidden);
    this.cards = hidden
      .shuffle([...faces, ...faces])
      .map((face) => ({ face, up: false, seen: false, matched: false, turningTicks: 0 }));
  }

  get won() {
    return this.pairsFound === this.pairs;
  }

  get lost() {
    return this.missesLeft === 0;
  }

  get settled() {
    return this.cards.every((card) => card.turningTicks === 0);
  }

  /** The two cards of a miss. They stay face up until the next pick, so there is always time to see them. */
  get missed() {
    return this.#picked.length === 2 ? this.#picked : [];
  }

  pick(index) {
    const card = this.cards[index];
    if (!card || card.matched || this.lost) return;
    for (const other of this.missed) if (other !== card) this.#turn(other, false);
    if (this.missed.length > 0) this.#picked = [];
    if (this.#picked.includes(card)) return;
    if (!card.up) this.#turn(card, true);
    this.#picked.push(card);
    if (this.#picked.length === 2) this.#compare(...this.#picked);
  }

  #turn(card, up) {
    card.up = up;
    card.seen = true;
    card.turningTicks = REST_TICKS;
  }

  #compare(first, second) {
    if (first.face !== second.face) {
      this.missesLeft--;
      return;
    }
    first.matched = second.matched = true;
    this.pairsFound++;
    this.#picked = [];
  }

  update() {
    for (const card of this.cards) if (card.turningTicks > 0) card.turningTicks--;
  }

  snapshot() {
    const { settled } = this;
    return {
      board: this.board,
      cards: this.cards.map(({ face, up, seen, matched }) => ({ face, up, seen, matched })),
      pairs: this.pairsFound,
      missesLeft: this.missesLeft,
      score: 100 * this.pairsFound + (this.won ? 20 * this.missesLeft : 0),
      settled,
      // The game ends when the last card has finished turning.
      won: this.won && settled,
      lost: this.lost && settled,
    };
  }
}
