// A face is named "COLOUR-SHAPE". Shapes are SVG paths in a square of 100.

const SHAPES = {
  heart: "M50 90C20 68 6 52 6 34C6 10 38 4 50 28C62 4 94 10 94 34C94 52 80 68 50 90Z",
  star: "M50 4L62 36L97 38L70 60L79 94L50 75L21 94L30 60L3 38L38 36Z",
  moon: "M56 6A44 44 0 1 0 93 66A36 36 0 0 1 56 6Z",
  bolt: "M62 3L16 57H44L36 97L84 39H55Z",
  drop: "M50 4C62 26 82 44 82 64A32 32 0 0 1 18 64C18 44 38 26 50 4Z",
  crown: "M14 70L5 22L31 46L50 12L69 46L95 22L86 70ZM14 76H86V88H14Z",
  fish: "M4 50C20 18 54 18 72 43L96 24V76L72 57C54 82 20 82 4 50ZM22 45A5 5 0 1 0 32 45A5 5 0 1 0 22 45Z",
  tree: "M50 3L74 34H63L83 58H69L91 82H57V97H43V82H9L31 58H17L37 34H26Z",
  boat: "M4 72H96L80 92H20ZM54 4L90 66H54ZM47 20V66H14Z",
  house: "M50 6L97 50H84V92H60V62H40V92H16V50H3Z",
};

const COLOURS = {
  red: "#d92b3a",
  amber: "#f0a000",
  blue: "#1f66d6",
  green: "#23994a",
  violet: "#8440c9",
  pink: "#ec5fa8",
  teal: "#0fa3ad",
  brown: "#8a5429",
  slate: "#39425f",
  orange: "#f0661a",
};

/** Three that differ in lightness as well as in hue, for decks in which colour matters. */
const CONTRASTING = ["amber", "blue", "slate"];

/** `count` different faces. With `lookAlikes`, each shape comes in three colours. */
export function chooseFaces(count, lookAlikes, random) {
  const shapes = random.shuffle(Object.keys(SHAPES));
  const faces = lookAlikes
    ? shapes.flatMap((shape) => CONTRASTING.map((colour) => `${colour}-${shape}`))
    : random.shuffle(Object.keys(COLOURS)).map((colour, index) => `${colour}-${shapes[index]}`);
  return faces.slice(0, count);
}

export function pictureOf(face) {
  const [colour, shape] = face.split("-");
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const picture = create("svg");
  picture.setAttribute("viewBox", "0 0 100 100");
  const path = picture.appendChild(create("path"));
  path.setAttribute("d", SHAPES[shape]);
  path.setAttribute("fill", COLOURS[colour]);
  return picture;
}
