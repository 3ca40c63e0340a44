// Lists what a person might click. It runs among a game's scripts, so it leans on few built-ins.

const MAX_ELEMENTS = 5000;
// The first that an element matches is its role.
const ROLES = [
  ["canvas", "canvas"],
  ["frame", "iframe"],
  ["picker", "select, input[type=file]"],
  ["field", "textarea, input:not([type=button], [type=submit], [type=checkbox], [type=radio])"],
  ["button", "button, input, summary, label, a, [onclick], [role=button], [draggable=true]"],
];
const LINK = "a[href]:not([href^='#'], [href^='javascript:'])";
const CLICKS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup"];

function gatherElements(root, found) {
  for (const element of root.querySelectorAll("*")) {
    if (found.length === MAX_ELEMENTS) break;
    found.push(element);
    if (element.shadowRoot) gatherElements(element.shadowRoot, found);
  }
  return found;
}

export function roleOf(element) {
  if (element.closest(LINK)) return "link";
  for (const [role, selector] of ROLES) if (element.matches(selector)) return role;
  if (element.onclick) return "button";
  if (getComputedStyle(element).cursor === "pointer") return "pointer";
  return element.children.length ? "container" : "leaf";
}

/** The fields of each `Target` of targets.py. `listenersOf` is the console's `getEventListeners`, if at hand. */
export function findTargets(listenersOf) {
  const targets = [];
  for (const element of gatherElements(document.body ?? document, [])) {
    const { left, top, width, height } = element.getBoundingClientRect();
    if (!width || !height || !element.checkVisibility()) continue;
    const listeners = listenersOf?.(element) ?? {};
    const listens = CLICKS.some((type) => type in listeners);
    const onTop = element.getRootNode().elementFromPoint(left + width / 2, top + height / 2);
    targets.push([roleOf(element), [left, top, width, height], listens, element.contains(onTop)]);
  }
  return targets;
}
