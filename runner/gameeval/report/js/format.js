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

export function spending({ inputTokens, outputTokens, cost }) {
  const tokens = (inputTokens + outputTokens).toLocaleString("en", { notation: "compact" });
  return `${tokens} tokens${cost === null ? "" : `, about $${cost < 1 ? cost.toPrecision(2) : cost.toFixed(2)}`}`;
}

export function hasInterval(estimate) {
  return estimate?.low !== null && estimate?.low !== undefined;
}

export function intervalText(estimate, form) {
  if (!hasInterval(estimate)) return "";
  return `${form(estimate.low).replace("%", "")} to ${form(estimate.high)}`;
}

export function actionText(action) {
  const at = (x, y) => `(${Math.round(x)}, ${Math.round(y)})`;
  const button = action.button === "left" ? "" : `${action.button} `;
  const texts = {
    wait: () => "wait",
    key: () => `press ${action.keys.join(" + ")}`,
    type: () => `type ${JSON.stringify(action.text) ?? "(text withheld)"}`,
    click: () => `${button}click ${at(action.x, action.y)}${action.count > 1 ? ` × ${action.count}` : ""}`,
    move: () => `move to ${at(action.x, action.y)}`,
    drag: () => `${button}drag ${at(action.x, action.y)} to ${at(action.toX, action.toY)}`,
    scroll: () => `scroll by ${at(action.dx, action.dy)} at ${at(action.x, action.y)}`,
  };
  return texts[action.type]?.() ?? JSON.stringify(action);
}
