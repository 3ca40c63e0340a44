import { hidden } from "../kit/random.js";

export const LEVELS = [
  { length: 4, highest: 6, tries: 7, marksEachDigit: true },
  { length: 4, highest: 6, tries: 8, marksEachDigit: false },
  { length: 5, highest: 8, tries: 9, marksEachDigit: false },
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

export class CodeBreaker {
  /** Each is `{digits, marks}`. */
  guesses = [];
  draft = "";
  /** Why the last key did nothing. */
  complaint = "";

  constructor(level) {
    this.level = level;
    this.code = Array.from({ length: level.length }, () => hidden.int(1, level.highest)).join("");
  }

  get triesLeft() {
    return this.level.tries - this.guesses.length;
  }

  get won() {
    return this.guesses.at(-1)?.digits === this.code;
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
    const { length, marksEachDigit } = this.level;
    if (this.draft.length < length) {
      this.complaint = `A guess needs ${length} digits.`;
      return;
    }
    const marks = markGuess(this.draft, this.code);
    // Sorting here means that the view never learns which digit earned which mark.
    if (!marksEachDigit) marks.sort((a, b) => BEST_FIRST.indexOf(a) - BEST_FIRST.indexOf(b));
    this.guesses.push({ digits: this.draft, marks });
    this.draft = "";
  }

  snapshot() {
    return {
      code: this.code,
      draft: this.draft,
      triesLeft: this.triesLeft,
      exact: this.guesses.at(-1)?.marks.filter((mark) => mark === "exact").length ?? 0,
      score: this.won ? 100 * (this.triesLeft + 1) : 0,
      won: this.won,
      lost: this.over && !this.won,
    };
  }
}
