import { cellAt } from "../kit/board.js";
import { setExam } from "./exam.js";
import { answerBoards, LAYOUT } from "./layout.js";
import { ROW_LENGTH } from "./pieces.js";

export class RuleLab {
  /** "bench", then "exam", then "marked". */
  phase = "bench";
  /** The specimen in the machine, with null for an empty slot. */
  draft = Array(ROW_LENGTH).fill(null);
  /** The slot that the next piece goes into. */
  slot = 0;
  /** Each is `{specimen, accepted}`. */
  log = [];
  /** Why the last click did nothing. */
  complaint = "";

  constructor(level) {
    const { specimens, rule } = setExam(level);
    this.level = level;
    this.rule = rule;
    this.exam = specimens;
    this.verdicts = specimens.map(rule.accepts);
    /** The player's answer to each specimen of the exam: true, false or null. */
    this.answers = specimens.map(() => null);
    this.answerBoards = answerBoards(level.questions);
  }

  get experimentsLeft() {
    return this.level.experiments - this.log.length;
  }

  /** The experiment that was made on the specimen in the machine, if there was one. */
  get draftResult() {
    return this.log.find(({ specimen }) => specimen.every((piece, place) => piece === this.draft[place]));
  }

  /** How many answers were right. It is 0 until they are handed in. */
  get right() {
    if (this.phase !== "marked") return 0;
    return this.answers.filter((answer, index) => answer === this.verdicts[index]).length;
  }

  get won() {
    return this.right === this.exam.length;
  }

  click(point) {
    this.complaint = "";
    if (this.phase === "bench") this.#clickBench(point);
    else if (this.phase === "exam") this.#clickExam(point);
  }

  #clickBench(point) {
    const slot = cellAt(LAYOUT.slots, point);
    const piece = cellAt(LAYOUT.tray, point);
    if (slot !== null) this.slot = slot;
    else if (piece !== null) this.#place(piece);
    else if (cellAt(LAYOUT.test, point) !== null) this.#test();
    else if (cellAt(LAYOUT.startExam, point) !== null) this.phase = "exam";
  }

  #place(piece) {
    this.draft[this.slot] = piece;
    this.slot = (this.slot + 1) % ROW_LENGTH;
  }

  #test() {
    if (this.experimentsLeft === 0) this.complaint = "No experiments are left. Start the exam.";
    else if (this.draft.includes(null)) this.complaint = "Fill all four slots first.";
    else if (this.draftResult) this.complaint = "That specimen is already in the log.";
    else {
      this.log.push({ specimen: [...this.draft], accepted: this.rule.accepts(this.draft) });
      this.slot = 0;
    }
  }

  #clickExam(point) {
    for (const [column, board] of this.answerBoards.entries()) {
      const cell = cellAt(board, point);
      if (cell !== null) this.answers[2 * Math.floor(cell / 2) + column] = cell % 2 === 0;
    }
    if (cellAt(LAYOUT.handIn, point) === null) return;
    if (this.answers.includes(null)) this.complaint = "Answer every specimen first.";
    else this.phase = "marked";
  }

  snapshot() {
    // Right answers less wrong ones, so that guessing is worth little.
    const grade = Math.max(0, 2 * this.right - this.exam.length) / this.exam.length;
    return {
      layout: { ...LAYOUT, answers: this.answerBoards },
      phase: this.phase,
      draft: this.draft,
      slot: this.slot,
      log: this.log,
      experimentsLeft: this.experimentsLeft,
      exam: this.phase === "bench" ? [] : this.exam,
      answers: this.answers,
      rule: this.rule.text,
      verdicts: this.verdicts,
      grade,
      score: Math.round(50 * grade) + (this.won ? 50 + 5 * this.experimentsLeft : 0),
      won: this.won,
      lost: this.phase === "marked" && !this.won,
    };
  }
}
