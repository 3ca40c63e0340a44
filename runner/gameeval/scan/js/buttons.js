// Goes through a page's buttons one by one, so that a menu that opens is used before it closes.

import { roleOf } from "../../explore/targets.js";

const STARTS_A_GAME = /^\W*(start|play|new game|begin|deal)\b(?!.{20})/i;
const MIN_CELLS = 9;
const MAX_LOOKED_AT = 5000;

export class Buttons {
  #known = new WeakSet();
  #clicked = new WeakSet();

  /** `listening` has the elements that listen for clicks, where a recorder has seen that. */
  constructor(listening) {
    this.listening = listening;
  }

  /**
   * The point of the next one to click, or null. `kind` is "start" for one that starts a game, "board" for a cell
   * of its board, or "any", which takes one that starts a game or has just appeared before the others.
   */
  next(kind) {
    const all = [...document.querySelectorAll("body *")].slice(0, MAX_LOOKED_AT);
    const unclicked = all.filter((element) => !this.#clicked.has(element) && element.checkVisibility());
    const left = unclicked.filter((element) => isButton(element) || this.listening?.has(element));
    // A link may be a router's. One to another page does nothing, since a scan keeps the page where it is.
    const links = unclicked.filter((element) => element.matches("a[href]:not([target])"));
    const start = [...left, ...links].filter((element) =>
      STARTS_A_GAME.test((element.textContent || element.value) ?? ""),
    );
    const fresh = left.filter((element) => !this.#known.has(element));
    for (const element of kind === "board" ? [] : left) this.#known.add(element);
    for (const element of { start, board: boardAmong(left), any: [...start, ...fresh, ...left] }[kind]) {
      element.scrollIntoView({ block: "nearest", behavior: "instant" });
      const { left: x, top: y, width, height } = element.getBoundingClientRect();
      const point = [Math.floor(x + width / 2), Math.floor(y + height / 2)];
      if (element.contains(document.elementFromPoint(...point))) return this.#clicked.add(element) && point;
    }
    return null;
  }
}

function isButton(element) {
  if (element.disabled) return false;
  const role = roleOf(element);
  // The pointer's shape is inherited, and only the outermost element that has it counts.
  return role === "button" || (role === "pointer" && roleOf(element.parentElement) === "container");
}

/** The largest set of elements of one kind, from its middle on, if it is large enough to be a board. */
function boardAmong(elements) {
  const kinds = Map.groupBy(elements, (element) => `${element.localName}.${element.classList[0]}`);
  const [cells = []] = [...kinds.values()].sort((one, other) => other.length - one.length);
  return cells.length < MIN_CELLS ? [] : cells.slice(cells.length >> 1);
}
