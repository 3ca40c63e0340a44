// WebGL calls return long before they are drawn. Left alone, a long step of a heavy game would pile up all its
// drawing for the one call that takes the screenshot, which would then miss its deadline.

const MAX_FRAMES_AHEAD = 8;
const { getContext } = OffscreenCanvas.prototype;
const drawing = new Set();
let drewInFrame = false;
let framesAhead = 0;
let own;

export function noteDrawing(surface) {
  drawing.add(surface);
  drewInFrame = true;
}

/** All contexts are drawn in turn, so reading a pixel of our own waits for the game's. */
function waitForDrawing() {
  for (const surface of drawing) surface.flush();
  own ??= getContext.call(new OffscreenCanvas(1, 1), "webgl");
  own?.clear(own.COLOR_BUFFER_BIT);
  own?.readPixels(0, 0, 1, 1, own.RGBA, own.UNSIGNED_BYTE, new Uint8Array(4));
  restartPacing();
}

export function paceFrame() {
  if (drewInFrame && ++framesAhead === MAX_FRAMES_AHEAD) waitForDrawing();
  drewInFrame = false;
}

export function restartPacing() {
  drawing.clear();
  drewInFrame = false;
  framesAhead = 0;
}
