// Resolves in the second frame that the page draws from now. It runs in the page's own world, off the clock.

new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => resolve())));
