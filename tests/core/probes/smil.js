// None falls on a change of interval, or gives a value half way between two rounded ones.
const TIMES = [0, 0.137, 0.413, 0.771, 1.157, 1.613, 2.339, 3.457, 0.317];
const rounded = (numbers) => numbers.map((number) => Math.round(number * 5) / 5 + 0);
const scene = (inner, attributes = "") =>
  add(`<svg style="position: fixed; left: 0; top: 0"><rect x=5 width=20 height=10 ${attributes}>${inner}</rect></svg>`);

function edgesOf(shape) {
  const { x, y, width, height } = shape.getBoundingClientRect();
  return rounded([x, y, width, height]);
}

/** What `read` gives of the shape at each of the times. */
async function sample(svg, read = edgesOf) {
  await frames();
  svg.pauseAnimations();
  return TIMES.map((time) => {
    svg.setCurrentTime(time);
    return read(svg.firstChild);
  }).join(" | ");
}

const x = (rest) => `<animate attributeName=x ${rest} />`;
const transform = (type, rest) => `<animateTransform attributeName=transform type=${type} dur=2s ${rest} />`;
const MOVES = {
  "from and to": x("from=0 to=100 dur=1s"),
  "to alone, frozen": x("to=100 dur=1s fill=freeze"),
  "by alone": x("by=50 dur=2s"),
  "from and by": x("from=10 by=50 dur=2000ms begin=0.2s"),
  "values and keyTimes": x('values="0; 80; 20;" keyTimes="0; 0.2; 1" dur=2s'),
  discrete: x('values="0;80;20" calcMode=discrete dur=2s'),
  paced: x('values="0;80;60" calcMode=paced dur=2s'),
  splines: x('values="0;80;20" keyTimes="0;.5;1" calcMode=spline keySplines=".4 0 .2 1; 0,0,1,1" dur=2s'),
  percentages: x('from="0" to="50%" dur=2s'),
  "repeats that add up": x("from=0 to=10 dur=0.5s repeatCount=4.5 accumulate=sum fill=freeze"),
  "repeatDur and a start in the past": x("from=0 to=90 dur=1s begin=-0.25s repeatDur=00:02"),
  "several begins and an end": x('from=0 to=90 dur=1s begin="0.1s; 0.5s; 2s" end="1.2s; 2.5s" fill=freeze'),
  "no restart while active": x('from=0 to=90 dur=1s begin="0s; 0.5s; 2s" restart=whenNotActive'),
  max: x("from=0 to=90 dur=1s repeatCount=indefinite max=1.5s fill=freeze"),
  "two that add": x("from=0 to=90 dur=3s") + x("from=0 to=9 dur=1s begin=0.5s additive=sum"),
  "a later one wins": x("from=50 to=60 dur=1s begin=1s") + x("from=0 to=9 dur=3s"),
  "two that take turns":
    x('id=there from=0 to=90 dur=0.5s begin="0s; back.end"') + x('id=back from=90 to=0 dur=0.7s begin="there.end - 0.2s"'),
  set: "<set attributeName=width to=70 begin=0.5s dur=1s />",
  rotate: transform("rotate", 'from="0 15 5" to="360 15 5"'),
  "scale after translate": transform("translate", 'values="0; 40 20"') + transform("scale", "from=1 to=3 additive=sum"),
  "motion along a path": '<animateMotion path="M0 0 h100 v50" dur=2s rotate=auto fill=freeze />',
  "motion through points": '<animateMotion values="0,0; 90,0; 90,10" dur=2s />',
  "motion by keyPoints": '<animateMotion path="M0 0 h100" keyPoints="1;0.5;0" keyTimes="0;0.1;1" calcMode=linear dur=2s />',
};
for (const [name, markup] of Object.entries(MOVES)) probe(name, () => sample(scene(markup)));

probe("motion of a shape with a transform", () =>
  sample(scene('<animateMotion path="M0 0 L90 40" dur=2s />', 'transform="scale(2)"')),
);

probe("a path's shape", () => {
  const morph = '<animate attributeName=d values="M0 0L10 10 0 20z; M5,5 L60-10 0,50z" dur=2s />';
  return sample(add(`<svg style="position: fixed; left: 0; top: 0"><path d="M0 0h5v5z">${morph}</path></svg>`));
});

const STYLES = {
  opacity: ["to=0.2", "opacity: 0.8"],
  fill: ['values="red; #0000ff; rgb(0, 90, 0)"', "fill: pink"],
  visibility: ["from=hidden to=visible", ""],
  "stroke-dasharray": ['values="1 9; 20,4"', ""],
};
for (const [name, [values, style]] of Object.entries(STYLES)) {
  const read = (shape) => getComputedStyle(shape).getPropertyValue(name);
  const coarse = (shape) => read(shape).replace(/[\d.]+/g, (number) => (number > 1 ? Math.round(number / 8) : (+number).toFixed(2)));
  probe(`the style ${name}`, () => sample(scene(`<animate attributeName=${name} ${values} dur=2s />`, `style="${style}"`), coarse));
}

probe("the attribute keeps its own value", () =>
  sample(scene(x("from=20 to=40 dur=1s")), (shape) => [shape.getAttribute("x"), ...rounded([shape.x.animVal.value])]),
);

probe("events", async () => {
  const animation = scene(x("to=40 dur=0.6s repeatCount=2 begin=indefinite")).querySelector("animate");
  const log = record(animation, "beginEvent endEvent");
  await frames();
  log.push(await outcome(() => animation.getStartTime()));
  animation.beginElement();
  await new Promise((resolve) => (animation.onend = resolve));
  return log;
});

probe("a repeat, and an end by a call", async () => {
  const animation = scene(x("to=40 dur=0.1s repeatCount=indefinite")).querySelector("animate");
  await next(animation, "repeatEvent");
  animation.endElement();
  await next(animation, "endEvent");
  await frames();
  return edgesOf(animation.targetElement);
});

probe("begun by a click", async () => {
  const shape = scene(x("to=40 dur=0.1s begin=click+0.1s fill=freeze")).firstChild;
  await frames(9);
  const before = edgesOf(shape);
  shape.dispatchEvent(new Event("click"));
  await next(shape.firstChild, "endEvent");
  await frames();
  return [before, edgesOf(shape)];
});

probe("pausing", async () => {
  const svg = scene(x("to=40 dur=90s"));
  await until(() => svg.getCurrentTime() > 0.1);
  svg.pauseAnimations();
  const stopped = svg.getCurrentTime();
  await frames();
  const log = [svg.animationsPaused(), svg.getCurrentTime() === stopped];
  svg.unpauseAnimations();
  await until(() => svg.getCurrentTime() > stopped);
  return log;
});

probe("handlers in markup", async () => {
  window.heard = [];
  scene(x('to=40 dur=0.2s begin=0.1s onbegin="heard.push(evt.type)" onend="heard.push(this.localName)"'));
  await until(() => heard.length === 2);
  return heard;
});
