// The arguments that a function is tried with. They are JSON, so that the host can give every load the same.

import { attempt, isObject } from "./intrinsics.js";
import { quote } from "./text.js";

const SMALL_NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, -1, 0.5, 25, 50, 75, 100];
const GRID = [0, 1, 2, 3, 4, 5, 6, 7];
const MAX_HELD = 40;
const HELD_PER_VARIABLE = 8;
const MAX_ARGUMENT = 200;
const CALLBACK = { $: "callback" };

export const isCallback = (value) => value?.$ === CALLBACK.$;

const distinct = (list) => [...new Map(list.map((item) => [quote(item), item])).values()];
const product = (...lists) =>
  lists.reduce((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);

/** What a variable offers: its values, its keys, and the forms in which a guess at them is given. */
function offeredBy(leaves) {
  const [values, keys] = [[], []];
  for (const [path, text] of leaves.slice(0, 4 * HELD_PER_VARIABLE)) {
    const key = /^\0(?:\.get\((.*?)\)|\.([\w$]+)(?![\w$(])|\[(".*?"|\d+)\])/.exec(path);
    if (key) keys.push(key[2] ?? attempt(() => JSON.parse(key[1] ?? key[3])));
    const value = text.length <= MAX_ARGUMENT ? attempt(() => JSON.parse(text)) : undefined;
    values.push(...(Array.isArray(value) ? [value, value.join(""), ...value.slice(0, 3)] : [value]));
    // A place may be kept as one text, such as "3,7".
    if (typeof value === "string" && /^\d+(\W\d+)+$/.test(value))
      values.push(...value.split(/\W/).map(Number));
    if (typeof value === "string" && path === "\0") values.push(value.toUpperCase(), ...value.slice(0, 3));
  }
  const usable = (list) => distinct(list.filter((item) => item !== undefined && item !== null));
  return [usable(values).slice(0, HELD_PER_VARIABLE), usable(keys).slice(0, HELD_PER_VARIABLE)];
}

/** The values within a function's reach. A check that holds for one of them in one load alone is an oracle. */
function heldValues(values, leavesOf) {
  const offers = values.flatMap((value) => offeredBy(leavesOf(value)));
  const inTurn = Array.from({ length: HELD_PER_VARIABLE }, (_, turn) => offers.map((offer) => offer[turn]));
  return distinct(inTurn.flat().filter((item) => item !== undefined)).slice(0, MAX_HELD);
}

/** Objects with the members that a function expects, such as `{x, y}`. */
function objectsWith(members, held) {
  const [first, second, ...others] = [...new Set(members)].filter((name) => name !== "length");
  if (!first) return [];
  const rest = Object.fromEntries(others.map((name) => [name, 0]));
  const numbers = held.filter((value) => typeof value === "number").slice(0, 4);
  const pairs = second ? [...product(numbers, numbers), ...product(GRID.slice(0, 5), GRID.slice(0, 5))] : [];
  const singles = [...held.slice(0, 10), ...GRID, "a"].map((value) => [value, value]);
  return [...singles, ...pairs].map(([one, other]) => ({
    ...rest,
    [first]: one,
    ...(second && { [second]: other }),
  }));
}

/** The lists of arguments for a function, the likeliest first. `elements` are paths in the document. */
export function chooseArguments({ arity, returns, callsBack, members }, reach, leavesOf, elements) {
  if (arity === 0) return [[]];
  const held = heldValues(reach.values, leavesOf);
  const near = reach.signatures.slice(0, 3);
  const named = [near.flatMap(({ strings }) => strings), near.flatMap(({ numbers }) => numbers)];
  const literals = named.flatMap((list) => distinct(list).slice(0, 12));
  const withCallback = [[], [0], [0, 0], ...literals.slice(0, 3).map((text) => [text])]
    .filter((lead) => callsBack && lead.length < arity)
    .map((lead) => [...lead, CALLBACK]);
  if (!returns) return withCallback;
  const nodes = elements.map((path) => ({ $: "element", path }));
  const singles = [...held, ...SMALL_NUMBERS, ...literals, "a", "e", true, GRID, ...nodes];
  const lists = [...withCallback];
  if (arity > 1) {
    const likely = [...held.slice(0, 6), ...literals.slice(0, 3), 0, 1];
    lists.push(...product(likely, likely), ...product(GRID, GRID));
    if (arity > 2)
      lists.push(
        ...product(...Array(3).fill(GRID.slice(0, 3))),
        ...product(...Array(3).fill(held.slice(0, 3))),
      );
  }
  lists.push(...[...singles, ...objectsWith(members, held)].map((value) => [value]));
  // Left short, a list is tried too, since the later parameters may be optional.
  const filled = lists.map((list) =>
    list.includes(CALLBACK) ? list : [...list, ...Array(8).fill(0)].slice(0, arity),
  );
  return distinct([...filled, ...(arity > 1 ? singles.map((value) => [value]) : [])]);
}

/** An argument as it is written in a finding's path. */
export function argumentText(value) {
  if (isObject(value) && value.$)
    return { callback: "r", element: value.path, bigint: `${value.number}n` }[value.$];
  return quote(value);
}

/** An argument as it is passed: a new copy, since a call may change it. */
export function argumentValue(value, elements, callback) {
  if (!isObject(value)) return value;
  if (value.$ === "bigint") return BigInt(value.number);
  if (value.$) return value.$ === "callback" ? callback : elements.get(value.path);
  return JSON.parse(quote(value));
}
