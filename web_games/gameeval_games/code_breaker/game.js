import { hidden } from "../kit/random.js";

export const LEVELS = [
  { length: 4, highest: 6, tries: 7, marksEachDigit: true },
  { length: 4, highest: 6, tries: 8, marksEachDigit: false },
  { length: 5, highest: 8, tries: 9, marksEachDigit: false },
  { length: 6, highest: 8, tries: 10, marksEachDigit: false, turns: true },
  // One of the first `suspectRows` guesses gets false lamps.
  { length: 6, highest: 8, tries: 12, marksEachDigit: false, suspectRows: 5 },
];

const BEST_FIRST = ["exact", "near", "absent"];

/** A mark for each digit of `guess`. A digit of the code earns one mark at most, and exact ones come first. */
export function markGuess(guess, code) {
  const unmatched = [...code].filter((digit, place) => digit !== guess[place]);
  return [...guess].map((digit, place) => {
    if (digit === code[place]) return "exact";
    if (!unmatched.includes(digit)) return "absent";
    unmatched.splice(unmatched.indexOf(digit), 1);
    return "near";
  });
}

const countExact = (marks) => marks.filter((mark) => mark === "exact").length;

const randomCode = ({ length, highest }) => Array.from({ length }, () => hidden.int(1, highest)).join("");

export class CodeBreaker {
  /** Each is `{digits, marks}`. */
  guesses = [];
  draft = "";
  /** Why the last key did nothing. */
  complaint = "";
  won = false;

  constructor(level) {
    this.level = level;
    this.code = randomCode(level);
    /** The index of the guess whose lamps lie, or null. */
    this.falseRow = level.suspectRows ? hidden.int(0, level.suspectRows - 1) : null;
  }

  get triesLeft() {
    return this.level.tries - this.guesses.length;
  }

  get over() {
    return this.won || this.triesLeft === 0;
  }

  press(key) {
    if (this.over) return;
    this.complaint = "";
    if (key === "Enter") this.#submit();
    else if (key === "Backspace") this.draft = this.draft.slice(0, -1);
    else if (key.length === 1 && key !== " ") this.#type(key);
  }

  #type(key) {
    const { length, highest } = this.level;
    if (!(key >= "1" && key <= String(highest))) this.complaint = `Use the digits 1 to ${highest}.`;
    else if (this.draft.length === length) this.complaint = "The row is full. Press Enter.";
    else this.draft += key;
  }

  #submit() {
    const { length, turns } = this.level;
    if (this.draft.length < length) {
      this.complaint = `A guess needs ${length} digits.`;
      return;
    }
    this.won = this.draft === this.code;
    const lies = !this.won && this.guesses.length === this.falseRow;
    this.guesses.push({ digits: this.draft, marks: lies ? this.#falseLamps() : this.#lampsFor(this.code) });
    this.draft = "";
    if (turns && !this.over) this.code = this.code.slice(1) + this.code[0];
  }

  #lampsFor(code) {
    const marks = markGuess(this.draft, code);
    // Sorting here means that the view never learns which digit earned which mark.
    if (!this.level.marksEachDigit) marks.sort((a, b) => BEST_FIRST.indexOf(a) - BEST_FIRST.indexOf(b));
    return marks;
  }

  /** The lamps of some other code, so that the lie does not stand out. */
  #falseLamps() {
    const truth = this.#lampsFor(this.code).join();
    for (;;) {
      const decoy = randomCode(this.level);
      const marks = this.#lampsFor(decoy);
      if (decoy !== this.draft && marks.join() !== truth) return marks;
    }
  }

  /** The rules and the rows, as the screen shows them. */
  visible() {
    const { length, highest, marksEachDigit, turns = false, suspectRows = 0 } = this.level;
    return { length, highest, marksEachDigit, turns, suspectRows, guesses: this.guesses };
  }

  /** The digits that are in place in the last guess. A row that may lie counts for none. */
  get #exact() {
    const isSuspect = this.guesses.length <= (this.level.suspectRows ?? 0);
    return isSuspect ? 0 : countExact(this.guesses.at(-1).marks);
  }

  snapshot() {
    return {
      code: this.code,
      draft: this.draft,
      triesLeft: this.triesLeft,
      exact: this.#exact,
      score: this.won ? 100 * (this.triesLeft + 1) : 0,
      won: this.won,
      lost: this.over && !this.won,
    };
  }
}
