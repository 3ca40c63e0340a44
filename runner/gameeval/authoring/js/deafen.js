// Keeps input from the page's scripts. What still changes is the browser's doing: hover, focus and selection.
(() => {
  const INPUT =
    /^on(key|mouse|pointer|touch|drag|drop|wheel|focus|blur|select|scroll|.*click|contextmenu|.*input|change|submit)/;
  for (const handler in HTMLElement.prototype) {
    if (INPUT.test(handler))
      addEventListener(handler.slice(2), (event) => event.stopImmediatePropagation(), true);
  }
})();
