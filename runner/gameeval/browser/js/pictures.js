// Pictures that are made in the page, with no frame drawn. Each is the zlib stream of a PNG, in base64.

import { deflatePixels } from "./deflate.js";
import { findLoneCanvas } from "./lone-canvas.js";

// The browser packs a busy picture better, and is then the quicker.
const MAX_PICTURE_BYTES = 128 * 1024;

const decodePicture = globalThis.createImageBitmap.bind(globalThis);
const { getContext: getOwnContext } = OffscreenCanvas.prototype;
const { drawImage: drawOwn } = OffscreenCanvasRenderingContext2D.prototype;
const { copyTo: copyVideoFrame, close: closeVideoFrame } = VideoFrame?.prototype ?? {};
const toBase64 = globalThis.btoa.bind(globalThis);
const fromBase64 = globalThis.atob.bind(globalThis);
let pixelStore = new Int32Array(0);

/** A part of a canvas, as 0xAARRGGBB. Unlike getImageData, this converts and allocates nothing. */
async function readPixels(canvas, x, y, [width, height]) {
  if (pixelStore.length !== width * height) pixelStore = new Int32Array(width * height);
  const frame = new VideoFrame(canvas, { timestamp: 0 });
  const format = frame.format?.startsWith("BGR") ? undefined : "BGRA";
  try {
    await copyVideoFrame.call(frame, pixelStore, { rect: { x, y, width, height }, format });
  } finally {
    closeVideoFrame.call(frame);
  }
  return pixelStore;
}

function isOpaque(pixels) {
  let common = -1;
  for (let at = 0; at < pixels.length; at++) common &= pixels[at];
  return common >>> 24 === 255;
}

/** The mean of the pixels in a box. */
function meanPixel(pixels, width, left, top, right, bottom) {
  let red = 0;
  let green = 0;
  let blue = 0;
  for (let row = top * width; row < bottom * width; row += width) {
    for (let at = row + left; at < row + right; at++) {
      const pixel = pixels[at];
      red += (pixel >> 16) & 255;
      green += (pixel >> 8) & 255;
      blue += pixel & 255;
    }
  }
  const count = (right - left) * (bottom - top);
  return (Math.round(red / count) << 16) | (Math.round(green / count) << 8) | Math.round(blue / count);
}

/** A smaller picture, each of whose pixels is the mean of those that it covers. */
function averaged(pixels, [fullWidth, fullHeight], [width, height]) {
  const small = new Int32Array(width * height);
  const edges = (count, full) => Int32Array.from({ length: count + 1 }, (_, at) => (at * full) / count + 0.5);
  const [across, down] = [edges(width, fullWidth), edges(height, fullHeight)];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      small[y * width + x] = meanPixel(pixels, fullWidth, across[x], down[y], across[x + 1], down[y + 1]);
    }
  }
  return small;
}

function packed(pixels, full, size) {
  const shown = `${size}` === `${full}` ? pixels : averaged(pixels, full, size);
  const bytes = deflatePixels(shown, size[0], MAX_PICTURE_BYTES);
  if (!bytes) return null;
  return bytes.toBase64?.() ?? toBase64(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** The `crop` of the document or else all the `viewport`, at `size`. Null unless an opaque canvas fills it. */
export async function canvasPicture({ crop, viewport, size }) {
  const [left, top] = crop ? [crop[0] - globalThis.scrollX, crop[1] - globalThis.scrollY] : [0, 0];
  const full = crop ? crop.slice(2) : viewport;
  const found = findLoneCanvas({ left, top, width: full[0], height: full[1] });
  // The game may have drawn something that no script may read.
  const pixels = found && (await readPixels(found.canvas, found.x, found.y, full).catch(() => null));
  return pixels && isOpaque(pixels) ? packed(pixels, full, size) : null;
}

/** A screenshot, as `canvasPicture` would give a canvas with its pixels. */
export async function repackedPicture(png, size) {
  const bytes = Uint8Array.fromBase64?.(png) ?? Uint8Array.from(fromBase64(png), (it) => it.charCodeAt(0));
  const bitmap = await decodePicture(new Blob([bytes]));
  const full = [bitmap.width, bitmap.height];
  const canvas = new OffscreenCanvas(...full);
  drawOwn.call(getOwnContext.call(canvas, "2d"), bitmap, 0, 0);
  bitmap.close();
  return packed(await readPixels(canvas, 0, 0, full), full, size);
}
