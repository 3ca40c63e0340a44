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
  { board: centredBoard(8, 5, 76, 80), misses: 20, lookAlikes: true, tradesPlaces: true },
  // Here each miss of such a player shows at least two new cards, so there are 22 at most.
  { board: centredBoard(9, 5, 68, 80), misses: 25, lookAlikes: true, setSize: 3 },
];

export class CardPairs {
  /** A set of three counts as a pair. */
  pairsFound = 0;
  /** The cards that are face up and not yet paired: those of a try, or those of a miss. */
  #picked = [];

  constructor({ board, misses, lookAlikes, tradesPlaces = false, setSize = 2 }) {
    this.board = board;
    this.tradesPlaces = tradesPlaces;
    this.setSize = setSize;
    this.pairs = (board.columns * board.rows) / setSize;
    this.missesLeft = misses;
    const faces = chooseFaces(this.pairs, lookAlikes, hidden);
    this.cards = hidden
      .shuffle(Array(setSize).fill(faces).flat())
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

  /** The cards of a miss. They stay face up until the next pick, so there is always time to see them. */
  get missed() {
    return this.#picked.at(-1)?.face !== this.#picked[0]?.face ? this.#picked : [];
  }

  pick(index) {
    if (!this.cards[index] || this.cards[index].matched || this.lost) return;
    if (this.tradesPlaces && this.missed.length > 0) this.#trade(...this.missed);
    const card = this.cards[index];
    for (const other of this.missed) if (other !== card) this.#turn(other, false);
    if (this.missed.length > 0) this.#picked = [];
    if (this.#picked.includes(card)) return;
    if (!card.up) this.#turn(card, true);
    this.#picked.push(card);
    if (this.missed.length > 0) this.missesLeft--;
    else if (this.#picked.length === this.setSize) this.#keepPicked();
  }

  #trade(first, second) {
    const [here, there] = [this.cards.indexOf(first), this.cards.indexOf(second)];
    this.cards[here] = second;
    this.cards[there] = first;
    first.turningTicks = second.turningTicks = REST_TICKS;
  }

  #turn(card, up) {
    card.up = up;
    card.seen = true;
    card.turningTicks = REST_TICKS;
  }

  #keepPicked() {
    for (const card of this.#picked) card.matched = true;
    this.pairsFound++;
    this.#picked = [];
  }

  update() {
    for (const card of this.cards) if (card.turningTicks > 0) card.turningTicks--;
  }

  /** The rules, as the line under the table states them. */
  visible() {
    return { setSize: this.setSize, tradesPlaces: this.tradesPlaces };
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
