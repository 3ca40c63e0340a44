// How much room the page wants.
(() => {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const canvases = Array.from(document.querySelectorAll("canvas"), (canvas) =>
    canvas.getBoundingClientRect(),
  );
  const width = Math.max(scrollWidth, ...canvases.map((box) => box.right));
  const height = Math.max(scrollHeight, ...canvases.map((box) => box.bottom));
  return [Math.ceil(width), Math.ceil(height)];
})();
