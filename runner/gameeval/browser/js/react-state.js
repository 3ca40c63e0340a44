// Reads the state of React's components, from the tree that React keeps on its container element.

import { readableWindows } from "./windows.js";

function rootOf(element) {
  const key = Object.keys(element).find((name) => name.startsWith("__reactContainer$"));
  const legacy = element._reactRootContainer;
  return element[key]?.stateNode ?? legacy?._internalRoot ?? legacy;
}

export const reactRoots = () =>
  readableWindows()
    .flatMap(([, { document }]) => [...document.querySelectorAll("*")])
    .map(rootOf)
    .filter((root) => root?.current);

/** The function or class that a fiber renders, if any. */
export function componentOf({ type }) {
  const component = type?.render ?? type;
  return typeof component === "function" ? component : null;
}

/** The fiber of each component that is mounted now. */
export function mountedComponents(roots) {
  const found = [];
  const pending = roots.map((root) => root.current);
  while (pending.length) {
    const fiber = pending.pop();
    if (componentOf(fiber)) found.push(fiber);
    if (fiber.sibling) pending.push(fiber.sibling);
    if (fiber.child) pending.push(fiber.child);
  }
  return found;
}

/** A class's instance, or the values of a function's state, reducer, ref and memo hooks in order. */
export function stateOf(fiber) {
  if (fiber.stateNode) return fiber.stateNode;
  const values = [];
  for (let hook = fiber.memoizedState; hook; hook = hook.next) {
    const kept = hook.memoizedState;
    if (hook.queue || (kept && typeof kept === "object" && "current" in kept)) values.push(kept);
    else if (Array.isArray(kept)) values.push(kept[0]);
  }
  return values;
}
