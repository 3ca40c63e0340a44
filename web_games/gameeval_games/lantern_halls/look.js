const DRAG_PIXELS_PER_DEGREE = 3;
const LOCKED_PIXELS_PER_DEGREE = 8;

/**
 * A function to call at each update. It gives the degrees that the mouse has turned to the right since the last.
 *
 * A drag turns the view. So does every movement under a pointer lock, which the L key takes and gives back.
 * A click does not take it, because an agent's pointer stops at the edge of the screen: only by letting go
 * of a drag can it come back without undoing its turn.
 */
export function watchLook(canvas) {
  const isLocked = () => document.pointerLockElement === canvas;
  let turned = 0;
  let dragX = null;

  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("pointerdown", (event) => {
    dragX = Math.round(event.clientX);
  });
  addEventListener("pointermove", (event) => {
    const x = Math.round(event.clientX);
    if (isLocked()) turned += event.movementX / LOCKED_PIXELS_PER_DEGREE;
    else if (dragX !== null) turned += (x - dragX) / DRAG_PIXELS_PER_DEGREE;
    if (dragX !== null) dragX = x;
  });
  for (const type of ["pointerup", "pointercancel", "blur"]) {
    addEventListener(type, () => {
      dragX = null;
    });
  }
  addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "l" || event.repeat || event.ctrlKey || event.metaKey) return;
    if (isLocked()) document.exitPointerLock();
    // A browser may refuse the lock, and dragging still works then.
    else canvas.requestPointerLock()?.catch(() => {});
  });

  return () => {
    const degrees = turned;
    turned = 0;
    return degrees;
  };
}
