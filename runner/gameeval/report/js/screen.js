import { el, fill, shape } from "./dom.js";
import { frameUrl } from "./load.js";

const FRAMES_AHEAD = 3;
// The length of an arrowhead, as a share of the screen's width.
const BARB_SHARE = 0.035;

/** The screenshot of one step, with a ring where the agent then pointed, and a line where it dragged. */
export function screen({ steps, viewport: [width, height] }) {
  const absent = el("p.hint", { hidden: true });
  const explain = (text) => {
    absent.textContent = text;
    absent.hidden = !text;
    image.hidden = Boolean(text);
  };
  const image = el("img", { onerror: () => explain("This screenshot is missing from the report.") });
  const pointer = el("div.pointer");
  const ring = (kind, x, y) => el(`i.${kind}`, { "--x": x / width, "--y": y / height });
  const element = el("div.screen", { "--shape": width / height }, image, absent, pointer);

  const show = (step) => {
    const { frame, action } = steps[step];
    explain(frame ? "" : "The run has no screenshot of this step.");
    image.alt = `The screen at step ${step}`;
    if (frame) image.src = frameUrl(frame);
    fill(
      pointer,
      action?.toX !== undefined && dragLine(action, width, height),
      action?.x !== undefined && ring("from", action.x, action.y),
      ...(action?.path ?? []).map((point) => ring("via", ...point)),
      action?.toX !== undefined && ring("to", action.toX, action.toY),
    );
    for (const next of steps.slice(step + 1, step + 1 + FRAMES_AHEAD)) {
      if (next.frame) new Image().src = frameUrl(next.frame);
    }
  };
  return { element, show };
}

/** The way of a drag, with an arrowhead at its end. It is drawn dark and then light, to show on any screen. */
function dragLine({ x, y, path, toX, toY }, width, height) {
  const way = [[x, y], ...(path ?? []), [toX, toY]];
  const [fromX, fromY] = way.findLast((point) => point[0] !== toX || point[1] !== toY) ?? [toX, toY];
  const backwards = Math.atan2(fromY - toY, fromX - toX);
  const barb = (turn) =>
    [Math.cos, Math.sin].map(
      (along, axis) => way.at(-1)[axis] + along(backwards + turn) * width * BARB_SHARE,
    );
  const outline = `M${way.join("L")}M${[barb(0.5), [toX, toY], barb(-0.5)].join("L")}`;
  const strokes = ["edge", "core"].map((kind) => shape("path", { class: kind, d: outline }));
  return shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, strokes);
}
