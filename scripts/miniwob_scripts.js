// Ways to do some of MiniWoB's tasks. Gives the action for one step, or null after the last.
// A careless script makes one kind of mistake, so that losses and partial rewards are compared too.
(task, step, careless) => {
  const all = (selector) => Array.from(document.querySelectorAll(selector));
  const query = document.querySelector("#query").textContent.replace(/\s+/g, " ").trim();
  const quoted = Array.from(query.matchAll(/"([^"]*)"/g), ([, text]) => text);
  const textOf = (element) => element.textContent.trim();

  const middle = (element) => {
    const { left, top, width, height } = element.getClientRects()[0] ?? element.getBoundingClientRect();
    return { x: Math.floor(left + width / 2), y: Math.floor(top + height / 2) };
  };
  const click = (target, slip = 0) => {
    const { x, y } = middle(typeof target === "string" ? document.querySelector(target) : target);
    return { type: "click", x: x + (careless ? slip : 0), y };
  };
  const pick = (selector, isRight) => {
    const elements = all(selector);
    return click(elements.find((it) => isRight(it) !== careless) ?? elements[0]);
  };
  const type = (text) => ({ type: "type", text: careless ? `${text}9` : text });
  const submit = () => click("#subbtn");
  const named = (element) => query.split(/[ ,]+/).includes(textOf(element));

  const scripts = {
    "click-button": () => [pick("#area button", (it) => textOf(it) === quoted[0])],
    "click-link": () => [pick("#area .alink", (it) => textOf(it) === quoted[0])],
    "click-test-2": () => [pick("#area button", (it) => textOf(it) === "ONE")],
    "click-option": () => [pick("#boxes label", named), submit()],
    "click-checkboxes": () => [
      ...all("#boxes label")
        .filter((it, index) => named(it) !== (careless && index === 0))
        .map((it) => click(it.querySelector("input"))),
      submit(),
    ],
    "click-tab": () => [pick("#area ul a", (it) => query.includes(textOf(it)))],
    "click-dialog": () => [click(".ui-dialog-titlebar-close")],
    "focus-text-2": () => [pick("#area input", (it) => query.includes(it.id.at(-1)))],
    "enter-text": () => [click("#tt"), type(quoted[0]), submit()],
    "login-user": () => [click("#username"), type(quoted[0]), click("#password"), type(quoted[1]), submit()],
    "simple-arithmetic": () => {
      const [a, operator, b] = textOf(document.querySelector("#math-problem")).split(" ");
      return [click("#math-answer"), type(`${{ "+": +a + +b, "-": a - b, x: a * b }[operator]}`), submit()];
    },
    "circle-center": () => [click("#area svg circle", 5), submit()],
    "drag-box": () => {
      const [from, to] = ["#draggableSmall", "#draggableLarge"].map((it) =>
        middle(document.querySelector(it)),
      );
      return [{ type: "drag", ...from, toX: to.x, toY: to.y - (careless ? 30 : 0) }, submit()];
    },
  };
  return task ? (scripts[task]()[step] ?? null) : Object.keys(scripts);
};
