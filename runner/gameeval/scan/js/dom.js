import { attempt } from "./intrinsics.js";
import { quote, shorten } from "./text.js";

const MAX_NODES = 30000;
const FOR_ASSISTIVE_TECHNOLOGY = /^(aria-|alt$|title$|role$)/;
// These decide how an element looks, so they count only when they differ and the screen does not.
const PRESENTATION =
  /^(class|style|src|srcset|width|height|id|hidden|disabled|placeholder|open|tabindex|aria-(pressed|expanded|selected|checked|hidden|disabled|busy))$/;
// A gauge draws these as the length of its bar.
const OF_A_GAUGE = /^(value|min|max)$/;
const FOR_THE_BROWSER = /^(|module|importmap|speculationrules|.*javascript)$/i;
// That an answer is among the choices on show does not give it away.
const CHOICES = "button, label, option, a, li, [role=button], [onclick]";

const isTransparent = (color) => /^rgba\(.*, 0\)$/.test(color);
const isPainted = (style) => !isTransparent(style.backgroundColor) || style.backgroundImage !== "none";

function backdrop(element) {
  for (let box = element; box; box = box.parentElement) {
    const style = getComputedStyle(box);
    if (isPainted(style)) return style.backgroundImage === "none" ? style.backgroundColor : null;
  }
  return "rgb(255, 255, 255)";
}

const isRendered = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

/** Whether a person could read this text, scrolling if need be. Comparing screenshots catches what this misses. */
function isLegible(text) {
  const element = text.parentElement ?? text.getRootNode().host;
  if (element?.localName === "option") return isRendered(element.closest("select") ?? element);
  if (!element || !isRendered(element)) return false;
  const range = new Range();
  range.selectNodeContents(text);
  const box = range.getBoundingClientRect();
  if (box.width < 1 || box.height < 3 || box.right + scrollX <= 0 || box.bottom + scrollY <= 0) return false;
  const style = getComputedStyle(element);
  if (isTransparent(style.color) || style.color === backdrop(element)) return false;
  const own = element.getBoundingClientRect();
  if (style.overflow !== "visible" && (own.width <= 1 || own.height <= 1)) return false;
  const top = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  if (!top || top.contains(element) || element.contains(top) || top.shadowRoot) return true;
  return !(isPainted(getComputedStyle(top)) || top.localName === "img");
}

/** The text of each style sheet, by path. */
function readSheets() {
  const sheets = [];
  for (const list of ["styleSheets", "adoptedStyleSheets"]) {
    Array.from(document[list]).forEach((sheet, index) => {
      const path = `Array.from(document.${list}[${index}].cssRules, r => r.cssText).join()`;
      sheets.push([path, attempt(() => Array.from(sheet.cssRules, (rule) => rule.cssText).join())]);
    });
  }
  return sheets;
}

/** The DOM's values as roots of one leaf each, the text and the styles on show, its JSON, and the path of each element. */
export function readDom() {
  const values = [];
  const shown = [];
  const choices = [];
  const nodePaths = new Map([[document, "document"]]);
  const add = (surface, path, text, drawn = false) =>
    values.push({ surface, path, drawn, leaves: [[path, shorten(quote(text)), -1]] });
  const looks = [];
  const data = [];
  const addIfJson = (path, text) =>
    /^\s*(\{\s*"|\[\s*["[{\d-])/.test(text) && data.push([path, text.toWellFormed()]);
  const queue = [document];
  const sheets = readSheets();
  for (const [path, rules] of sheets) if (rules) add("dom-text", path, rules, true);
  const css = sheets.map(([, rules]) => rules).join();
  const styled = new Set(Array.from(css.matchAll(/\.([\w-]+)/g), (match) => match[1]));
  // Another origin's sheet cannot be read, and a shadow root has sheets of its own.
  const isStyled = (element, name) =>
    styled.has(name) ||
    /[^\w-]/.test(name) ||
    element.getRootNode() !== document ||
    sheets.some(([, rules]) => rules === undefined);
  const enter = (node, path) => nodePaths.set(node, path) && queue.push(node);

  function readElement(element, path) {
    const rendered = isRendered(element);
    const isGauge = rendered && ["progress", "meter"].includes(element.localName);
    for (const { name, value } of element.attributes) {
      const surface = FOR_ASSISTIVE_TECHNOLOGY.test(name) ? "accessibility" : "attribute";
      const drawn =
        PRESENTATION.test(name) ||
        (isGauge && OF_A_GAUGE.test(name)) ||
        (element instanceof SVGElement && !name.includes("data-"));
      const own = `${path}.getAttribute(${quote(name)})`;
      add(surface, own, value, drawn && (rendered || name !== "src"));
      if (drawn && rendered) looks.push(value);
      addIfJson(own, value);
      const unused = name === "class" && [...element.classList].filter((word) => !isStyled(element, word));
      if (unused) add(surface, `${path}.classList.value`, unused.join(" "));
    }
    if (["input", "textarea", "select"].includes(element.localName) && element.value) {
      const legible = rendered && element.type !== "password";
      if (legible) shown.push(element.value);
      add("attribute", `${path}.value`, element.value, legible);
    }
    if (element.localName === "script" && !FOR_THE_BROWSER.test(element.type))
      addIfJson(`${path}.text`, element.text);
    if (element.shadowRoot) enter(element.shadowRoot, `${path}.shadowRoot`);
    if (element.localName === "template") enter(element.content, `${path}.content`);
  }

  for (const parent of queue) {
    if (nodePaths.size > MAX_NODES)
      return { values, shown, choices, looks, data, nodePaths, complete: false };
    const path = nodePaths.get(parent);
    let elements = 0;
    let nodes = 0;
    for (let node = parent.firstChild; node; node = node.nextSibling, nodes++) {
      if (node.nodeType === Node.ELEMENT_NODE) {
        const id = node.getAttribute("id");
        let own = `${path}.children[${elements++}]`;
        if (id && document.getElementById(id) === node) own = `document.getElementById(${quote(id)})`;
        else if (node === document.body) own = "document.body";
        else if (node === document.head) own = "document.head";
        enter(node, own);
        attempt(() => readElement(node, own));
      } else if (node.data?.trim() && parent.localName !== "title") {
        const legible = node.nodeType === Node.TEXT_NODE && !!attempt(() => isLegible(node));
        if (legible) (parent.closest?.(CHOICES) ? choices : shown).push(node.data);
        add(
          "dom-text",
          `${path}.childNodes[${nodes}].data`,
          node.data.trim(),
          legible || parent.localName === "style",
        );
      }
    }
  }
  return { values, shown, choices, looks, data, nodePaths, complete: true };
}
