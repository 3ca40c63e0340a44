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

/** A row of buttons of which one is pressed: that of the value last given to `show`, or else the first. */
export function toggle(label, options, choose) {
  const values = Object.keys(options);
  const buttons = values.map((value) => el("button", { onclick: () => choose(value) }, options[value]));
  const show = (value) => {
    const pressed = Math.max(values.indexOf(value), 0);
    for (const [place, button] of buttons.entries()) button.ariaPressed = place === pressed;
  };
  show(values[0]);
  return { element: el("div.toggle", { role: "group", "aria-label": label }, buttons), show };
}

/** A menu of `[value, text]` that shows what the address has for `name`, even if that is not on offer. */
export function chooser(address, name, label, options, choose) {
  const select = el("select", { name, onchange: () => choose(select.value) });
  const option = ([value, text]) => el("option", { value }, text);
  fill(select, options.map(option));
  address.watch([name], () => {
    const chosen = address.get(name);
    if (![...select.options].some(({ value }) => value === chosen)) select.append(option([chosen, chosen]));
    select.value = chosen;
  });
  return el("label", null, label, select);
}

/** As `el`, for a shape in a drawing. */
export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}
