const SMALLEST_SIDE = 480;

/** Gives the canvas a screenshot's size. A small one is enlarged by a whole factor. */
export function fitScreen(canvas, [width, height]) {
  Object.assign(canvas, { width, height, hidden: false });
  const scale = Math.max(1, Math.floor(SMALLEST_SIDE / Math.max(width, height)));
  canvas.style.setProperty("--width", `${width * scale}px`);
  canvas.style.setProperty("--aspect", width / height);
}

export async function drawPng(canvas, png) {
  const picture = await createImageBitmap(png, { colorSpaceConversion: "none" });
  if (canvas.width !== picture.width || canvas.height !== picture.height) {
    Object.assign(canvas, { width: picture.width, height: picture.height });
  }
  canvas.getContext("2d").drawImage(picture, 0, 0);
  picture.close();
}

export function pngOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Blob([bytes], { type: "image/png" });
}

/** The screenshot's pixel under a pointer. One that has left the screen is at its edge. */
export function pixelAt(canvas, { clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  // The hundredth makes up for rounding in the event's own position.
  const along = (offset, shown, size) =>
    Math.min(Math.max(Math.floor((offset * size) / shown + 0.01), 0), size - 1);
  return {
    x: along(clientX - box.left, box.width, canvas.width),
    y: along(clientY - box.top, box.height, canvas.height),
  };
}

export function buttonOf(event) {
  return ["left", "middle", "right"][event.button];
}

export function wheelPixels({ deltaX, deltaY, deltaMode }) {
  const unit = [1, 40, 400][deltaMode];
  return { dx: Math.round(deltaX * unit), dy: Math.round(deltaY * unit) };
}
