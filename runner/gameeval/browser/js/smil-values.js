// The value that an SVG animation element gives its attribute at a point of its progress.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const NUMBER_PATTERN = /[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/gi;
const COLOR_ATTRIBUTE = /^(fill|stroke|(.*-)?color)$/;
// What each kind of transform has where a value leaves a number out.
const TRANSFORM_FILLERS = {
  translate: ([x = 0, y = 0]) => [x, y],
  scale: ([x = 0, y = x]) => [x, y],
  rotate: ([angle = 0, x = 0, y = 0]) => [angle, x, y],
  skewX: ([angle = 0]) => [angle],
  skewY: ([angle = 0]) => [angle],
};
let colorReader;
let pathReader;

const numbersIn = (text) => (text?.match(NUMBER_PATTERN) ?? []).map(Number);
const semicolonList = (text) =>
  text
    ?.split(";")
    .map((entry) => entry.trim())
    .filter(Boolean);

function colorChannels(text, target) {
  if (!CSS.supports("color", text)) return null;
  colorReader ??= new OffscreenCanvas(1, 1).getContext("2d");
  colorReader.fillStyle = /^currentcolor$/i.test(text) ? getComputedStyle(target).color : text;
  const color = colorReader.fillStyle;
  return color[0] === "#"
    ? [...color.match(/\w\w/g).map((hex) => Number.parseInt(hex, 16)), 1]
    : numbersIn(color);
}

/** A value as its `numbers` and the `words` around them. Values with the same `shape` can be blended. */
function parseValue(element, text) {
  if (element instanceof SVGAnimateTransformElement) {
    const type = element.getAttribute("type") ?? "translate";
    const numbers = TRANSFORM_FILLERS[type]?.(numbersIn(text)) ?? [];
    return { numbers, words: [`${type}(`, ...numbers.slice(1).fill(" "), ")"], shape: type };
  }
  const name = element.getAttribute("attributeName");
  const channels = COLOR_ATTRIBUTE.test(name) && colorChannels(text, element.targetElement);
  if (channels) return { numbers: channels, words: ["rgba(", ",", ",", ",", ")"], shape: "color" };
  if (/url\(|#/.test(text) || /href|class/.test(name)) return { numbers: [], words: [text], shape: text };
  const words = text
    .split(NUMBER_PATTERN)
    .map((word, index, all) => word || (index % (all.length - 1) ? " " : ""));
  const shape = words.map((word) => word.replace(/[\s,]|px|%/g, "")).join("0");
  return { numbers: numbersIn(text), words, shape };
}

const writeValue = ({ numbers, words }) =>
  words
    .map((word, index) => word + (index < numbers.length ? Number(numbers[index].toFixed(6)) : ""))
    .join("");

/** `first` times one weight plus `second` times another. A bare 0 takes the other's unit. */
function weighted(first, firstWeight, second, secondWeight) {
  if (first.shape !== second.shape) return firstWeight > secondWeight ? first : second;
  const numbers = first.numbers.map(
    (number, index) => number * firstWeight + second.numbers[index] * secondWeight,
  );
  return { ...(second.numbers.some(Boolean) ? second : first), numbers };
}

function easeBySpline([x1, y1, x2, y2], share) {
  const along = (a, b, t) => 3 * (1 - t) * t * ((1 - t) * a + t * b) + t ** 3;
  let [low, high] = [0, 1];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (along(x1, x2, middle) < share) low = middle;
    else high = middle;
  }
  return along(y1, y2, low);
}

/** Times at which each of `values` is reached at an even speed. */
function pacedTimes(values) {
  const reached = [0];
  for (const [index, { numbers }] of values.slice(1).entries()) {
    reached.push(
      reached[index] + Math.hypot(...numbers.map((number, at) => number - values[index].numbers[at])),
    );
  }
  return reached.at(-1) > 0 ? reached.map((distance) => distance / reached.at(-1)) : null;
}

function interpolate(element, values, share, mode) {
  const isDiscrete = mode === "discrete" || values.some(({ shape }) => shape !== values[0].shape);
  const even = values.map((_, index) => index / (isDiscrete ? values.length : values.length - 1 || 1));
  const keyTimes = semicolonList(element.getAttribute("keyTimes"))?.map(Number);
  const given = mode === "paced" ? pacedTimes(values) : keyTimes;
  const times = given?.length === values.length ? given : even;
  const index = Math.max(
    0,
    times.findLastIndex((time) => time <= share + 1e-9),
  );
  if (isDiscrete || index === values.length - 1) return values[index];
  const part = Math.max(0, share - times[index]) / (times[index + 1] - times[index]);
  const spline = mode === "spline" && semicolonList(element.getAttribute("keySplines"))?.[index];
  const eased = spline ? easeBySpline(numbersIn(spline), part) : part;
  return weighted(values[index], 1 - eased, values[index + 1], eased);
}

/** The values that an element runs through, and whether they are added to the value `under` it. */
function keyValues(element, parse, under) {
  const [values, from, to, by] = ["values", "from", "to", "by"].map((name) => element.getAttribute(name));
  const isSum = element.getAttribute("additive") === "sum";
  if (values) return { keys: semicolonList(values).map(parse), isSum };
  if (to !== null) return { keys: [from ?? under, to].map(parse), isSum: isSum && from !== null };
  if (by === null) return { keys: [] };
  const start = from === null ? weighted(parse(by), 0, parse(by), 0) : parse(from);
  return { keys: [start, weighted(start, 1, parse(by), 1)], isSum: isSum || from === null };
}

function accumulated(element, value, last, repeats) {
  return element.getAttribute("accumulate") === "sum" && repeats ? weighted(value, 1, last, repeats) : value;
}

/** The attribute's text, given the text `under` this animation. */
export function animatedValue(element, { share, repeats }, under) {
  if (element instanceof SVGSetElement) return element.getAttribute("to") ?? under;
  const isTransform = element instanceof SVGAnimateTransformElement;
  const parse = (text) => parseValue(element, text);
  const { keys, isSum } = keyValues(element, parse, isTransform ? "" : under);
  if (keys.length === 0) return under;
  const reached = interpolate(element, keys, share, element.getAttribute("calcMode"));
  const value = accumulated(element, reached, keys.at(-1), repeats);
  if (!isSum) return writeValue(value);
  return isTransform ? `${under} ${writeValue(value)}` : writeValue(weighted(parse(under), 1, value, 1));
}

const asPoint = (...numbers) => ({ numbers, shape: "point" });

/** Where an <animateMotion> is, and a point just behind or ahead, in the order in which it passes them. */
function motionPoints(element, share) {
  const link = element.querySelector("mpath")?.href.baseVal.slice(1);
  const data = element.getRootNode().getElementById(link)?.getAttribute("d") ?? element.getAttribute("path");
  const mode = element.getAttribute("calcMode") ?? "paced";
  const keyPoints = semicolonList(element.getAttribute("keyPoints"))?.map((point) => asPoint(Number(point)));
  const timed = keyPoints ?? (data && mode === "spline" ? [asPoint(0), asPoint(1)] : null);
  const place = timed
    ? interpolate(element, timed, share, mode === "paced" ? "linear" : mode).numbers[0]
    : share;
  let pointAt;
  if (data) {
    pathReader ??= document.createElementNS(SVG_NAMESPACE, "path");
    pathReader.setAttribute("d", data);
    const length = pathReader.getTotalLength();
    if (!length) return null;
    pointAt = (part) => {
      const { x, y } = pathReader.getPointAtLength(part * length);
      return asPoint(x, y);
    };
  } else {
    const { keys } = keyValues(
      element,
      (text) => asPoint(...TRANSFORM_FILLERS.translate(numbersIn(text))),
      "",
    );
    if (keys.length === 0) return null;
    pointAt = (part) => interpolate(element, keys, part, timed ? "paced" : mode);
  }
  const [point, behind, ahead, last] = [place, Math.max(0, place - 1e-3), Math.min(1, place + 1e-3), 1].map(
    pointAt,
  );
  return { point, last, heading: weighted(ahead, 1, behind, -1).numbers };
}

/** The transform by which an <animateMotion> moves its target, given the one `under` it. */
export function motionTransform(element, { share, repeats }, under) {
  const { point, last, heading } = motionPoints(element, share) ?? {};
  if (!point) return under;
  const rotate = element.getAttribute("rotate");
  const slope = (Math.atan2(heading[1], heading[0]) * 180) / Math.PI;
  const angle = { auto: slope, "auto-reverse": slope + 180 }[rotate] ?? (Number(rotate) || 0);
  const moved = `translate(${accumulated(element, point, last, repeats).numbers}) rotate(${angle})`;
  return element.getAttribute("additive") === "sum" ? `${under} ${moved}` : moved;
}
