import { addHud, element, showBanner } from "../kit/dom.js";

const MEANINGS = { exact: "Right digit, right place", near: "Right digit, wrong place", absent: "No match" };

/** Lay the safe and the guesses out in `stage`, and return a function that brings them up to date. */
export function createView(stage, game) {
  const { level } = game;
  const showReadings = addHud(stage, "Code Breaker");
  stage.classList.toggle("long-code", level.length > 5);
  const sheet = element(stage, "section", "sheet");
  const rows = Array.from({ length: level.tries }, () => addRow(sheet, level.length));
  for (const row of rows.slice(0, level.suspectRows ?? 0)) row.line.classList.add("suspect");
  const side = element(stage, "aside", "side");
  const safe = addSafe(side, level.length);
  addRules(side, level);
  const complaint = element(side, "p", "complaint");

  return () => {
    for (const [index, row] of rows.entries()) {
      const current = index === game.guesses.length && !game.over;
      showRow(row, game.guesses[index] ?? { digits: current ? game.draft : "", marks: [] }, level);
      row.line.classList.toggle("current", current);
    }
    complaint.textContent = game.complaint;
    showReadings({ "Guesses left": game.triesLeft });
    if (!game.over) return;
    showDigits(safe.digits, game.code);
    const falseRowShown = game.guesses[game.falseRow] && game.guesses[game.falseRow].digits !== game.code;
    if (falseRowShown) rows[game.falseRow].line.classList.add("false");
    safe.door.classList.toggle("unlocked", game.won);
    if (game.won) showBanner(stage, true, "Safe cracked!", `Guesses used: ${game.guesses.length}`);
    else showBanner(stage, false, "Locked out", `The code was ${game.code}.`);
  };
}

function addSeveral(parent, count, className, content = "") {
  return Array.from({ length: count }, () => element(parent, "span", className, content));
}

function addRow(sheet, length) {
  const line = element(sheet, "div", "row");
  const digits = addSeveral(line, length, "digit");
  return { line, digits, lamps: addSeveral(element(line, "div", "lamps"), length, "lamp") };
}

function addSafe(side, length) {
  const door = element(side, "div", "safe");
  const digits = addSeveral(element(door, "div", "display"), length, "digit", "?");
  addSeveral(element(door, "div", "wheel"), 3, "spoke");
  return { door, digits };
}

function addRules(side, { length, highest, marksEachDigit, turns, suspectRows }) {
  element(side, "p", "", `Type ${length} digits from 1 to ${highest}, then press Enter. Digits may repeat.`);
  for (const [mark, meaning] of Object.entries(MEANINGS)) {
    const entry = element(side, "div", "meaning");
    element(entry, "span", `lamp ${mark}`);
    element(entry, "span", "", meaning);
  }
  const order = marksEachDigit
    ? "The lamps are in the same order as the digits."
    : "The lamps only count. They do not say which digit is which.";
  element(side, "p", "", order);
  if (turns)
    element(side, "p", "twist", "After each wrong guess the code turns left: 123456 becomes 234561.");
  if (suspectRows)
    element(
      side,
      "p",
      "twist",
      `The lamps lie in exactly one of rows 1 to ${suspectRows}, which are violet.`,
    );
}

function showDigits(boxes, digits) {
  for (const [place, box] of boxes.entries()) box.textContent = digits[place] ?? "";
}

function showRow(row, { digits, marks }, { marksEachDigit }) {
  showDigits(row.digits, digits);
  for (const [place, mark] of marks.entries()) {
    row.lamps[place].classList.add(mark);
    row.digits[place].classList.add(marksEachDigit ? mark : "tried");
  }
}
