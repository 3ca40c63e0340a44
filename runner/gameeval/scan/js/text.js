// Paths are JavaScript expressions, and values are short texts that differ whenever the values do.

const MAX_TEXT = 2000;
// Libraries end these keys with a random number or the date, which would give the same place a new path at each load.
const RANDOM_KEY =
  /^(__react[A-Za-z]+\$|_reactListening|jQuery(?=\d{6})|sizzle(?=[-\d]{6})|closure_[a-z]+_|Symbol\([^)]*\)_|[A-Za-z_$][\w$-]*?(?<!\d)(?=1\d{12}$))./;
const KEY_END = /(?<=__react[A-Za-z]+\$|_reactListening)\w+|(?<=jQuery)\d+/g;

export const { stringify: quote } = JSON;

/** A text without the random ends of any such keys in it. */
export const withoutRandomKeys = (text) => text.replace(KEY_END, "");

export function memberPath(path, key, owner) {
  if (typeof key === "symbol") {
    if (Symbol.keyFor(key) !== undefined) return `${path}[Symbol.for(${quote(key.description)})]`;
    return `${path}[Object.getOwnPropertySymbols(${path})[${symbolNumber(key, owner)}]]`;
  }
  const prefix = RANDOM_KEY.exec(key)?.[1];
  if (prefix) {
    // jQuery has two, for its own data and the page's.
    const place = Object.getOwnPropertyNames(owner)
      .filter((name) => name.startsWith(prefix))
      .indexOf(key);
    const test = `k => k.startsWith(${quote(prefix)})`;
    return `${path}[Object.getOwnPropertyNames(${path}).${place > 0 ? `filter(${test})[${place}]` : `find(${test})`}]`;
  }
  if (/^[A-Za-z_$][\w$]*$/.test(key)) return `${path}.${key}`;
  return /^(0|[1-9]\d*)$/.test(key) ? `${path}[${key}]` : `${path}[${quote(key)}]`;
}

function symbolNumber(symbol, owner) {
  const name = (symbol.description ?? "").replace(/[^\w .-]/g, "").slice(0, 40);
  return `${Object.getOwnPropertySymbols(owner).indexOf(symbol)}${name ? ` /* ${name} */` : ""}`;
}

export const mix = (hash, number) => Math.imul(hash ^ number, 0x01000193) ^ (hash >>> 15);

export function hashText(text, start = 0x811c9dc5) {
  let hash = start;
  for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
  return mix(hash, text.length);
}

export const digest = (hash) => `…#${(hash >>> 0).toString(16)}`;

export function shorten(text) {
  const short = text.length > MAX_TEXT ? text.slice(0, MAX_TEXT) + digest(hashText(text)) : text;
  return short.toWellFormed();
}

/** A text in a form in which one run of words can be looked for in another. */
export const wordsOf = (text) =>
  ` ${(text.toLowerCase().match(/-?\d+(?:\.\d+)?|\p{L}+/gu) ?? []).join(" ")} `;

export const primitiveText = (value) => (typeof value === "string" ? quote(value) : String(value));
