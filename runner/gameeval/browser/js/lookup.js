// The searches behind handles. It is evaluated when one is bound, so it avoids Map and Set, which games replace.

import { componentOf, mountedComponents, reactRoots, stateOf } from "./react-state.js";

const MAX_LISTED = 6;

export const sourceOf = (fn) => Function.prototype.toString.call(fn);
const listed = (texts) => texts.slice(0, MAX_LISTED).join(", ") + (texts.length > MAX_LISTED ? ", ..." : "");
const quotedStart = (fn) => JSON.stringify(sourceOf(fn).slice(0, 60));

/** Those of `items` whose text is `start`, or failing that begins with it. */
function starting(items, start, textOf) {
  const found = items.filter((item) => textOf(item).startsWith(start));
  const exact = found.filter((item) => textOf(item) === start);
  return exact.length ? exact : found;
}

export function functionsStarting(objects, start) {
  const functions = objects.filter((item) => typeof item === "function");
  const found = starting(functions, start, sourceOf);
  const distinct = found.filter((fn, index) => !index || sourceOf(fn) !== sourceOf(found[0]));
  if (distinct.length > 1)
    throw new Error(`several functions start like that: ${listed(distinct.map(quotedStart))}`);
  return found;
}

/** The objects that own all these keys. Copies that hold the same functions there, as stores do, are one. */
export function objectsWithKeys(objects, keys) {
  const field = (object, key) => {
    const { value, get } = Object.getOwnPropertyDescriptor(object, key);
    return get ?? value;
  };
  const found = objects.filter((object) => {
    try {
      // The engine keeps a template of some objects, which lacks their computed values.
      return keys.every((key) => Object.hasOwn(object, key) && field(object, key) !== undefined);
    } catch {
      return false;
    }
  });
  const isCopy = (object) =>
    keys.every(
      (key) => typeof field(object, key) === "function" && field(object, key) === field(found[0], key),
    );
  return found.filter((object, index) => !index || !isCopy(object));
}

/** The fibers of the component with this name, or whose source starts with this. */
export function fibersNamed(fibers, name) {
  const named = fibers.filter(
    (fiber) => (componentOf(fiber).displayName ?? componentOf(fiber).name) === name,
  );
  const isSource = /[^\w$]/.test(name);
  return named.length || !isSource ? named : starting(fibers, name, (fiber) => sourceOf(componentOf(fiber)));
}

/** A getter of a component's state, which gives null while it is not mounted. */
function componentAccessor(name) {
  let roots = reactRoots();
  const find = () => {
    const found = fibersNamed(mountedComponents(roots), name);
    if (found.length < 2) return found[0];
    const starts = found.map((fiber) => quotedStart(componentOf(fiber)));
    throw new Error(`${found.length} such components are mounted, and not one: ${listed(starts)}`);
  };
  if (!find()) {
    const stateful = mountedComponents(roots).filter((fiber) => fiber.memoizedState);
    const names = stateful.map(componentOf).map((fn) => fn.name || quotedStart(fn));
    const others = listed(names.filter((other, index) => names.indexOf(other) === index));
    throw new Error(`no such React component is mounted${others && `; those with state are ${others}`}`);
  }
  const read = () => {
    const fiber = find();
    if (!fiber) roots = reactRoots();
    return fiber ? stateOf(fiber) : null;
  };
  return [read];
}

function nearestWith(scopes, variable) {
  return Array.from(scopes).find(
    ({ description, object }) => !/^(Global|With)/.test(description) && Object.hasOwn(object, variable),
  );
}

function preview(value) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 20));
  if (typeof value === "function") return "a function";
  return Array.isArray(value) ? "a list" : value && typeof value === "object" ? "an object" : String(value);
}

// Each `scopes` is a function's [[Scopes]]: copies of its scopes, innermost first.
export const lookup = {
  functionsStarting,
  objectsWithKeys,
  componentAccessor,

  /** For each function, null or the scope in which it sees `variable`, the value there, and its own source. */
  describeHolders: (variable, functions, ...allScopes) =>
    allScopes.map((scopes, index) => {
      const scope = nearestWith(scopes, variable);
      if (!scope) return null;
      const shape = `${scope.description} ${Object.keys(scope.object)}`;
      return [shape, preview(scope.object[variable]), sourceOf(functions[index])];
    }),

  allSee: ([get], variable, ...allScopes) =>
    allScopes.every((scopes) => Object.is(nearestWith(scopes, variable).object[variable], get())),

  variableNames: (scopes) =>
    Array.from(scopes)
      .filter(({ description }) => !/^(Global|Script|With)/.test(description))
      .flatMap(({ object }) => Object.keys(object)),

  listOf: (...items) => items,

  /** A getter of an object whose fields are these variables. Each is a name, a getter and a setter. */
  scopeAccessor(variables) {
    const scope = Object.create(null);
    for (const [name, get, set] of variables)
      Object.defineProperty(scope, name, { get, set, enumerable: true });
    return [() => scope];
  },
};
