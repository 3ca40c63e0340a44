// A rule is `{text, accepts(specimen)}`, and a kind is the list of all the rules that have one wording.
import { ATTRIBUTES, hasTrait, PIECES, ROW_LENGTH, TRAITS } from "./pieces.js";

const PLACES = Array.from({ length: ROW_LENGTH }, (_, place) => place);
const NUMBERS = [1, 2, 3];

const rule = (text, accepts) => ({ text, accepts });
const opposite = (text, { accepts }) => rule(text, (row) => !accepts(row));

/** What `make` gives for each item of `first` with each item of `second`. */
const cross = (first, second, make) => first.flatMap((a) => second.map((b) => make(a, b)));
const orderedPairs = (items) => cross(items, items, (a, b) => [a, b]);
const unorderedPairs = (items) => items.flatMap((a, index) => items.slice(index + 1).map((b) => [a, b]));

const count = (row, trait) => row.reduce((total, piece) => total + hasTrait(piece, trait), 0);
const piecesAre = (number) => (number === 1 ? "1 piece is" : `${number} pieces are`);

const some = (trait) => rule(`some piece is ${trait}`, (row) => count(row, trait) > 0);
const none = (trait) => opposite(`no piece is ${trait}`, some(trait));

const exactly = (number, trait) =>
  rule(`exactly ${piecesAre(number)} ${trait}`, (row) => count(row, trait) === number);
const atLeast = (number, trait) =>
  rule(`at least ${piecesAre(number)} ${trait}`, (row) => count(row, trait) >= number);
const atMost = (number, trait) =>
  rule(`at most ${piecesAre(number)} ${trait}`, (row) => count(row, trait) <= number);

const is = (place, trait) => rule(`piece ${place + 1} is ${trait}`, (row) => hasTrait(row[place], trait));
const isNot = (place, trait) => opposite(`piece ${place + 1} is not ${trait}`, is(place, trait));

const match = ([a, b], attribute) =>
  rule(
    `pieces ${a + 1} and ${b + 1} have the same ${attribute}`,
    (row) => PIECES[row[a]][attribute] === PIECES[row[b]][attribute],
  );
const differ = ([a, b], attribute) =>
  opposite(`pieces ${a + 1} and ${b + 1} differ in ${attribute}`, match([a, b], attribute));

const adjoins = (row, left, right) =>
  row.some((piece, place) => place > 0 && hasTrait(row[place - 1], left) && hasTrait(piece, right));
const leftOf = ([a, b]) =>
  rule(`some ${a} piece is directly left of a ${b} piece`, (row) => adjoins(row, a, b));
const notLeftOf = ([a, b]) => opposite(`no ${a} piece is directly left of a ${b} piece`, leftOf([a, b]));
const nextTo = ([a, b]) =>
  rule(`some ${a} piece is next to a ${b} piece`, (row) => adjoins(row, a, b) || adjoins(row, b, a));
const notNextTo = ([a, b]) => opposite(`no ${a} piece is next to a ${b} piece`, nextTo([a, b]));
const more = ([a, b]) => rule(`more pieces are ${a} than ${b}`, (row) => count(row, a) > count(row, b));

const both = (a, b) => rule(`${a.text} AND ${b.text}`, (row) => a.accepts(row) && b.accepts(row));
const either = (a, b) => rule(`${a.text} OR ${b.text}`, (row) => a.accepts(row) || b.accepts(row));

const presenceKinds = () => [TRAITS.map(some), TRAITS.map(none)];

const countKinds = () => [exactly, atLeast, atMost].map((make) => cross(NUMBERS, TRAITS, make));

const positionKinds = () => [
  ...[is, isNot].map((make) => cross(PLACES, TRAITS, make)),
  ...[match, differ].map((make) => cross(unorderedPairs(PLACES), Object.keys(ATTRIBUTES), make)),
];

function relationKinds() {
  const pairs = orderedPairs(TRAITS);
  const distinct = pairs.filter(([a, b]) => a !== b);
  return [...[nextTo, notNextTo, leftOf, notLeftOf].map((make) => pairs.map(make)), distinct.map(more)];
}

/** The two clauses are about different attributes, so neither can imply or contradict the other. */
function compoundKinds() {
  const clauses = Object.values(ATTRIBUTES).map((traits) => [
    ...cross(PLACES, traits, is),
    ...cross([2], traits, atLeast),
    ...traits.map(none),
  ]);
  return [both, either].map((join) => unorderedPairs(clauses).flatMap(([a, b]) => cross(a, b, join)));
}

const FAMILIES = {
  presence: presenceKinds,
  count: countKinds,
  position: positionKinds,
  relation: relationKinds,
  compound: compoundKinds,
};

/** The kinds of rule in a family, such as "count". */
export const kindsOf = (family) => FAMILIES[family]();
