// Keeps input from the scripts of a page and its frames. What still changes is the browser's doing: hover, focus
// and selection.
(function deafen(view) {
  const INPUT =
    /^on(key|mouse|pointer|touch|drag|drop|wheel|focus|blur|select|scroll|.*click|contextmenu|.*input|change|submit)/;
  const DEAF = Symbol.for("gameeval.deaf");
  for (const frame of view.document.querySelectorAll("iframe, frame")) {
    if (frame.contentDocument) deafen(frame.contentWindow);
  }
  if (view.document[DEAF]) return;
  view.document[DEAF] = true;
  const stop = (event) => {
    event.stopImmediatePropagation();
    // Going to another page is the game's own reaction, though no script takes part.
    if (event.type === "click" && event.target.closest?.("a[href]")) event.preventDefault();
  };
  for (const handler in HTMLElement.prototype) {
    if (INPUT.test(handler)) view.addEventListener(handler.slice(2), stop, true);
  }
})(globalThis);
