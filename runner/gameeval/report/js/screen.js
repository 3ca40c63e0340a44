import { el, fill } from "./dom.js";
import { frameUrl } from "./load.js";

const FRAMES_AHEAD = 3;

/** The screenshot of one step, with a ring where the agent then pointed. */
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
