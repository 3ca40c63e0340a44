/**
 * An element from "tag.class.class". Children that are not nodes become text, so nothing is ever parsed as
 * markup. An attribute that starts with "--" is a CSS variable, and one that starts with "on" a listener.
 */
export function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces the children. Empty values are left out, so that `condition && child` works. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function section(id, title, hint, ...children) {
  const heading = el("header", null, el("h2", null, title), hint && el("p.hint", null, hint));
  return el("section", { id }, heading, children);
}

export function headRow(...headings) {
  const cells = headings.filter(Boolean).map((heading) => el("th", { scope: "col" }, heading));
  return el("thead", null, el("tr", null, cells));
}

/** On a narrow screen a row becomes a card, and each cell shows its `label`. */
export function cell(label, ...children) {
  return el("td", { "data-label": label }, children);
}

/** A row of buttons of which one is pressed. */
export function toggle(label, options, choose) {
  const buttons = Object.entries(options).map(([value, text], place) => {
    const onclick = ({ currentTarget }) => {
      for (const button of buttons) button.ariaPressed = button === currentTarget;
      choose(value);
    };
    return el("button", { "aria-pressed": String(place === 0), onclick }, text);
  });
  return el("div.toggle", { role: "group", "aria-label": label }, buttons);
}
