// The properties that scripts put on elements, and which of them are a framework's.

import { describe, isObject, ownKeys, ownValue } from "./intrinsics.js";
import { memberPath } from "./text.js";

// The keys of React, Vue, Preact, Angular, Svelte, Alpine, Solid, jQuery, d3, Knockout and Lit.
const FRAMEWORK_KEY =
  /^(__react|_react|__vue|__v[A-Z_]|_vnode$|__k$|_children$|__preactattr_|__ngContext__|ng-?\d+$|__svelte|__s$|_x_|__x$|\$\$|jQuery\d|__data__$|__ko__|_\$lit)/;
// React leaves these as they were when only children change. The element's fiber has the current ones.
const OLD_PROPS = /^__react(Props|EventHandlers)\$/;
const MAX_FIBERS = 100_000;

export const isFrameworkKey = (key) => FRAMEWORK_KEY.test(String(key));

/** Each property that was put on an element, as `{path, node, key, descriptor, framework}`. */
export function findExpandos(nodePaths, isInstance) {
  return [...nodePaths].flatMap(([node, path]) =>
    (node === document ? [] : ownKeys(node).filter((key) => !OLD_PROPS.test(String(key)))).map((key) => ({
      path: memberPath(path, key, node),
      node,
      key,
      descriptor: describe(node, key) ?? {},
      // A custom element's fields are a component's state, and so is an instance of one of the page's classes.
      framework: isFrameworkKey(key) || !!node.localName?.includes("-") || isInstance(ownValue(node, key)),
    })),
  );
}

/** React keeps each component twice, and one copy is a render behind. Gives the current copy for each such one. */
export function findCurrentFibers(properties) {
  const at = (object, ...keys) => keys.reduce((held, key) => isObject(held) && ownValue(held, key), object);
  const containers = properties.filter(({ key }) => String(key).startsWith("__reactContainer"));
  const fibers = new Set(containers.map(({ descriptor }) => at(descriptor.value, "stateNode", "current")));
  const current = new Map();
  for (const fiber of fibers) {
    if (isObject(at(fiber, "alternate"))) current.set(at(fiber, "alternate"), fiber);
    if (isObject(fiber) && fibers.size < MAX_FIBERS) fibers.add(at(fiber, "child")).add(at(fiber, "sibling"));
  }
  return current;
}

export const addExpando = (walker, path, framework) =>
  walker.addRoot("expando", path, { shared: true, callDepth: framework ? 0 : 1, framework });

export function plantExpandos(walker, expandos) {
  for (const { path, node, descriptor, framework } of expandos) {
    walker.member(addExpando(walker, path, framework), descriptor, node);
  }
}
