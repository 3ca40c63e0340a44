// The HUD and the end banner for games that draw with elements. Styles are in base.css.

/** Append a new element to `parent`, and return it. */
export function element(parent, tag, className = "", content = "") {
  const child = document.createElement(tag);
  if (className) child.className = className;
  child.textContent = content;
  return parent.appendChild(child);
}

/** Add the bar along the top. Returns a function that shows readings such as `{ Moves: 3 }`. */
export function addHud(stage, title) {
  const bar = element(stage, "header", "hud");
  element(bar, "h1", "", title);
  const values = new Map();
  return (readings) => {
    for (const [label, value] of Object.entries(readings)) {
      if (!values.has(label)) values.set(label, element(element(bar, "span", "", label), "b"));
      const shown = values.get(label);
      if (shown.textContent !== String(value)) shown.textContent = value;
    }
  };
}

/** Show the card that ends a game. Later calls change nothing. */
export function showBanner(stage, won, title, detail = "") {
  if (stage.querySelector(".banner")) return;
  const card = element(stage, "div", `banner ${won ? "won" : "lost"}`);
  element(card, "h2", "", title);
  element(card, "p", "", detail);
  element(card, "small", "", "Reload to play again");
}
