import { el } from "./dom.js";

const INLINE_LENGTH = 56;
const OPEN_SIZE = 16;
const MOST_CHILDREN = 1000;

/**
 * JSON as an outline. `opened` remembers the reader's choices from one step to the next, values that differ
 * from `before` are lit, and `tagAt(location)` may give a label for a part. A closed branch is not built.
 */
export function tree(value, { before = value, opened = new Map(), openDepth = 1, tagAt = () => null } = {}) {
  const branches = (node, old, location) => {
    const entries = Array.isArray(node) ? [...node.entries()] : Object.entries(node);
    const shown = entries
      .slice(0, MOST_CHILDREN)
      .map(([key, child]) => branch(child, old?.[key], [...location, key]));
    return [
      shown,
      entries.length > MOST_CHILDREN && el("small", null, `and ${entries.length - MOST_CHILDREN} more`),
    ];
  };

  const branch = (node, old, location) => {
    const text = JSON.stringify(node);
    const changed = { "data-changed": text !== JSON.stringify(old) };
    const name = el(
      typeof location.at(-1) === "number" ? "span.key.index" : "span.key",
      null,
      String(location.at(-1)),
    );
    const tag = tagAt(location);
    if (!isBranch(node) || text.length <= INLINE_LENGTH) {
      return el("div.leaf", null, name, el("span.value", changed, spaced(node)), tag);
    }
    const id = JSON.stringify(location);
    const size = Object.keys(node).length;
    const outline = Array.isArray(node) ? `[${size}]` : `{${size}}`;
    const preview = el("span.preview", null, spaced(node).slice(1, INLINE_LENGTH));
    const summary = el("summary", null, name, el("span.size", changed, outline), tag, preview);
    const details = el("details", null, summary);
    const build = () =>
      details.childElementCount === 1 && details.append(el("div", null, branches(node, old, location)));
    summary.addEventListener("click", () => {
      opened.set(id, !details.open);
      build();
    });
    details.open = opened.get(id) ?? (location.length <= openDepth && size <= OPEN_SIZE);
    if (details.open) build();
    return details;
  };

  return el("div.tree", null, isBranch(value) ? branches(value, before, []) : spaced(value));
}

function isBranch(value) {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

export function spaced(value) {
  if (!isBranch(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(spaced).join(", ")}]`;
  const fields = Object.entries(value).map(([key, child]) => `${key}: ${spaced(child)}`);
  return `{${fields.join(", ")}}`;
}
