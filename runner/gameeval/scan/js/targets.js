const NEVER_CLICKED = "a[href]:not([href^='#'], [href^='javascript:']), select, input[type=file]";
const FIELDS = "textarea, input:not([type=button], [type=submit], [type=checkbox], [type=radio])";
const BUTTONS = "button, input, summary, a, [role=button]";

const spread = (points, count) => points.filter((_, index) => index % Math.ceil(points.length / count) === 0);

/** Where to click: the middles of what looks clickable, and some points on each canvas. Links are left alone. */
export function findTargets(limit) {
  const buttons = [];
  const others = [];
  const fields = [];
  const inView = (x, y) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
  for (const element of Array.from(document.querySelectorAll("body *")).slice(0, 3000)) {
    const box = element.getBoundingClientRect();
    const at = (across, down) => [
      Math.round(box.left + box.width * across),
      Math.round(box.top + box.height * down),
    ];
    const middle = at(0.5, 0.5);
    if (box.width < 3 || box.height < 3 || !inView(...middle) || element.closest(NEVER_CLICKED)) continue;
    if (!element.contains(document.elementFromPoint(...middle))) continue;
    if (element.matches("canvas, iframe")) {
      buttons.push(middle);
      others.push(...[at(0.2, 0.3), at(0.7, 0.8)].filter((point) => inView(...point)));
    } else if (element.matches(FIELDS)) fields.push(middle);
    else if (element.matches(BUTTONS) || element.onclick) buttons.push(middle);
    else if (element.children.length === 0 || getComputedStyle(element).cursor === "pointer")
      others.push(middle);
  }
  const chosen = spread(buttons, limit - Math.min(others.length, 3));
  return {
    points: [...spread(others, limit - chosen.length), ...chosen],
    fields: fields.slice(0, 2),
    middle: [innerWidth >> 1, innerHeight >> 1],
  };
}
