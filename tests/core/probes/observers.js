const edges = (rect) => rect && [rect.x, rect.y, rect.width, rect.height];
const sizes = ([{ inlineSize, blockSize }]) => [inlineSize, blockSize];
const place = (html) => add(`<div style="position: absolute; left: 0; top: 0; width: 200px">${html}</div>`);

const BOXES = {
  plain: '<div style="width: 50.5px; height: 20px"></div>',
  padded: '<div style="width: 33.3%; height: 20px; padding: 3px 5px; border: 2px solid"></div>',
  "border-box": '<div style="box-sizing: border-box; width: 50px; height: 20px; padding: 3px; border: 2px solid"></div>',
  scaled: '<div style="width: 50px; height: 20px; transform: scale(2)"></div>',
  scrolling: '<div style="width: 50px; height: 40px; overflow: scroll"></div>',
  vertical: '<div style="width: 50px; height: 20px; writing-mode: vertical-rl"></div>',
  hidden: '<div style="width: 50px; display: none"></div>',
  inline: "<span>words</span>",
  canvas: "<canvas width=30 height=10></canvas>",
  shape: "<svg><rect x=4 width=30 height=10 /></svg>",
};
for (const [name, html] of Object.entries(BOXES)) {
  probe(`the size of a box that is ${name}`, async () => {
    const log = [];
    const describe = (it) => [edges(it.contentRect), sizes(it.contentBoxSize), sizes(it.borderBoxSize)];
    const observer = new ResizeObserver((entries) => log.push(entries.map(describe)));
    observer.observe([...place(html).querySelectorAll("*")].at(-1));
    await frames();
    return log;
  });
}

probe("a resize is told after the frame callbacks, once", async () => {
  const box = place("");
  const log = [];
  const observer = new ResizeObserver(([entry], given) => log.push([entry.contentRect.width, given === observer]));
  observer.observe(box);
  for (const width of [10, 10, 30]) {
    await frame();
    box.style.width = `${width}px`;
    log.push("frame");
  }
  await frames();
  box.remove();
  await frames();
  observer.disconnect();
  document.body.append(box);
  await frames();
  return log;
});

probe("only the observed box counts", async () => {
  const box = place("");
  const log = [];
  for (const kind of ["content-box", "border-box"]) new ResizeObserver(() => log.push(kind)).observe(box, { box: kind });
  await frames();
  box.style.padding = "4px";
  await frames();
  return [log, await outcome(() => new ResizeObserver(() => {}).observe(null))];
});

probe("a callback that resizes its own target", async () => {
  await frames(12);
  const box = place("<p></p>");
  const log = record(window, "error", ({ message }) => message);
  const observer = new ResizeObserver((entries) => {
    log.push(entries.map(({ target }) => target.localName));
    box.style.width = "7px";
  });
  for (const target of [box, box.firstChild]) observer.observe(target);
  await frames();
  return log;
});

const at = (style) => `<p style="margin: 0; width: 40px; height: 40px; ${style}"></p>`;
const clip = (inner, style = "") => `<div style="overflow: hidden; width: 60px; height: 20px; ${style}">${inner}</div>`;
const SCENES = {
  "in view": [at("")],
  "out of view": [at("position: fixed; top: 900px")],
  "on the edge": [at("position: fixed; top: 300px")],
  "within the margin": [at("position: fixed; top: 310px"), { rootMargin: "10% 5px" }],
  clipped: [clip(at(""), "border: 3px solid")],
  "out of its parent's clip": [clip(at("position: absolute"))],
  "below its threshold": [clip(at("")), { threshold: 0.75 }],
  hidden: [at("display: none")],
  "of no size": [at("height: 0")],
  "in a root": [clip(at("")), { root: "div" }],
  "outside its root": [clip("") + at(""), { root: "div" }],
};
for (const [name, [html, options]] of Object.entries(SCENES)) {
  probe(`a target ${name}`, async () => {
    const scene = place(html);
    const root = options?.root && scene.querySelector(options.root);
    const [entry] = await new Promise((resolve) =>
      new IntersectionObserver(resolve, { ...options, root }).observe(scene.querySelector("p")),
    );
    const rects = [entry.boundingClientRect, entry.intersectionRect, entry.rootBounds].map(edges);
    return [entry.isIntersecting, entry.intersectionRatio, rects, entry instanceof IntersectionObserverEntry];
  });
}

probe("thresholds crossed by scrolling", async () => {
  const box = place(clip(at("margin: 40px 0"), "height: 40px")).firstChild;
  const log = [];
  const observer = new IntersectionObserver(([it]) => log.push(it.intersectionRatio), { threshold: [0.25, 1] });
  observer.observe(box.firstChild);
  for (const [index, top] of [0, 20, 40, 80].entries()) {
    box.scrollTop = top;
    await until(() => log.length > index);
  }
  observer.unobserve(box.firstChild);
  box.scrollTop = 40;
  await frames();
  return log;
});
