// A canvas whose control has been transferred. The browser would show its pictures in its own time, so here
// the two are not connected, and the picture is copied to the element at the end of each step.

import { onCapture } from "./phases.js";
import { post, uniqueId } from "./ports.js";
import { isFrame, shared } from "./realm.js";

const takePicture = globalThis.createImageBitmap.bind(globalThis);
// By id: the offscreen canvases that this thread holds, and in the page, the elements that show them.
const canvases = shared("canvases", () => ({ held: new Map(), views: new Map(), sendToOwner: null }));

/** Whether what is drawn on this canvas goes to the screen. */
export const isOnScreen = (canvas) => canvas.isConnected ?? post.labels.has(canvas);
export const holdsCanvases = () => canvases.held.size > 0;

function holdCanvas(canvas, id) {
  post.labels.set(canvas, id);
  canvases.held.set(id, canvas);
}

export function showPicture(id, bitmap) {
  if (canvases.sendToOwner) return canvases.sendToOwner({ kind: "picture", id, bitmap }, [bitmap]);
  const view = canvases.views.get(id);
  for (const side of ["width", "height"])
    if (view.canvas[side] !== bitmap[side]) view.canvas[side] = bitmap[side];
  return view.transferFromImageBitmap(bitmap);
}

async function showPictures() {
  for (const [id, canvas] of canvases.held) {
    // One that has gone to another thread, or has no context yet, has no picture.
    const bitmap = await takePicture(canvas).catch(() => null);
    if (bitmap) showPicture(id, bitmap);
  }
}

/** `sendToOwner` is a worker's way to send a letter. */
export function installCanvases(sendToOwner = null) {
  if (!isFrame) {
    canvases.sendToOwner = sendToOwner;
    post.onLabelled = holdCanvas;
    onCapture(() => holdsCanvases() && showPictures());
  }
  if (sendToOwner) return;
  const { getContext } = HTMLCanvasElement.prototype;
  const transferred = new WeakSet();
  HTMLCanvasElement.prototype.transferControlToOffscreen = function () {
    const view = !transferred.has(this) && getContext.call(this, "bitmaprenderer");
    if (!view) throw new DOMException("The canvas has a context, or was transferred.", "InvalidStateError");
    const [canvas, id] = [new OffscreenCanvas(this.width, this.height), uniqueId()];
    transferred.add(this);
    canvases.views.set(id, view);
    holdCanvas(canvas, id);
    return canvas;
  };
}
