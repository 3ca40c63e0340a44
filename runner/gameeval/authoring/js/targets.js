// Where a person would click, and where the largest canvas is, in pixels of the viewport.
(() => {
  const CONTROLS =
    "button, input, select, textarea, summary, label, [onclick], [role=button], [draggable=true]";
  const elements = [];
  const gather = (root) => {
    for (const element of root.querySelectorAll("*")) {
      elements.push(element);
      if (element.shadowRoot) gather(element.shadowRoot);
    }
  };
  gather(document.body ?? document);

  const shown = elements
    .slice(0, 5000)
    .map((element) => ({ element, box: element.getBoundingClientRect() }))
    .filter(({ element, box }) => box.width >= 2 && box.height >= 2 && element.checkVisibility());
  const rank = (element) => {
    if (element.closest("a[href]:not([href^='#'], [href^='javascript:'])")) return 3;
    if (element.matches(CONTROLS) || element.onclick) return 0;
    if (getComputedStyle(element).cursor === "pointer") return 1;
    return element.children.length ? 3 : 2;
  };
  const points = shown
    .map(({ element, box }) => [rank(element), box.left + box.width / 2, box.top + box.height / 2])
    .filter(([order]) => order < 3)
    .sort(([a], [b]) => a - b)
    .map(([, x, y]) => [x, y]);
  const [canvas] = shown
    .filter(({ element }) => element.localName === "canvas")
    .map(({ box }) => [box.left, box.top, box.width, box.height])
    .sort((a, b) => b[2] * b[3] - a[2] * a[3]);
  return { points, canvas: canvas ?? null };
})();
