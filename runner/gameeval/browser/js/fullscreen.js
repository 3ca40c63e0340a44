// Full screen.

export function installFullscreen() {
  // The screenshot is the whole screen already.
  Element.prototype.requestFullscreen = Element.prototype.webkitRequestFullscreen = () => Promise.resolve();
}
