const MINUS = "−";

function signed(text) {
  return Number(text) === 0 ? text.replace("-", "") : text.replace("-", MINUS);
}

/** Never rounded to all or nothing. */
export function percent(share) {
  const whole = Math.round(share * 100);
  return `${share > 0 && share < 1 ? Math.min(Math.max(whole, 1), 99) : whole}%`;
}

export function points(share) {
  const text = signed((share * 100).toFixed(0));
  return Number(text) > 0 ? `+${text}` : text;
}

export function decimal(value) {
  return signed(value.toFixed(2));
}

export function quantity(value) {
  return signed(String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3))));
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function compact(amount) {
  return amount.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

export function dollars(cost) {
  if (cost === null) return "unknown";
  const digits =
    cost > 0 && cost < 0.1
      ? { minimumSignificantDigits: 2, maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `$${cost.toLocaleString("en", digits)}`;
}

export function spending({ inputTokens, outputTokens, cost }) {
  const price = cost === null ? "cost unknown" : `about ${dollars(cost)}`;
  return `${compact(inputTokens + outputTokens)} tokens, ${price}`;
}

export function rangeText({ low, high }, form) {
  return `${form(low).replace("%", "")} to ${form(high)}`;
}

export function hasInterval(estimate) {
  return estimate?.low !== null && estimate?.low !== undefined;
}

export function intervalText(estimate, form) {
  return hasInterval(estimate) ? rangeText(estimate, form) : "";
}

export function actionText(action) {
  // A public report gives some actions by their type alone.
  if (action.type !== "wait" && !["x", "keys", "text"].some((name) => name in action)) {
    return `${action.type.replace("_", " ")} (withheld)`;
  }
  const at = (x, y) => `(${Math.round(x)}, ${Math.round(y)})`;
  const button = action.button === "left" ? "" : `${action.button} `;
  const points = action.path?.length;
  const way = points ? ` through ${points > 1 ? `${points} points` : at(...action.path[0])}` : "";
  const held = action.x !== undefined && action.keys ? ` with ${action.keys.join(" + ")}` : "";
  const texts = {
    wait: () => "wait",
    key: () => `press ${action.keys.join(" + ")}`,
    type: () => `type ${JSON.stringify(action.text)}`,
    click: () => `${button}click ${at(action.x, action.y)}${action.count > 1 ? ` × ${action.count}` : ""}`,
    move: () => `move to ${at(action.x, action.y)}`,
    drag: () => `${button}drag ${at(action.x, action.y)}${way} to ${at(action.toX, action.toY)}`,
    key_down: () => `hold ${action.keys.join(" + ")}`,
    key_up: () => `release ${action.keys.join(" + ")}`,
    mouse_down: () => `hold ${button}button at ${at(action.x, action.y)}`,
    mouse_up: () => `release ${button}button at ${at(action.x, action.y)}`,
    scroll: () => `scroll by ${at(action.dx, action.dy)} at ${at(action.x, action.y)}`,
  };
  return action.type in texts ? texts[action.type]() + held : JSON.stringify(action);
}
