// Such as "Level 3 of 12", which says nothing about a later level.
const COUNTER = /^\W*[a-z]*\W*\d+(\W*(of|out of|von)?\W*\d+)?\W*$/i;

const element = (selector) => document.querySelector(selector);

/** A function that shows, beside the board, the game's text up to this level and what has just happened. */
export function panelPainter(level, position) {
  const screens = level.game.levels.slice(0, position);
  const firstLevel = screens.findIndex((screen) => screen.cells);
  const lastLevel = screens.findLastIndex((screen) => screen.cells);
  const texts = (start, end) => screens.slice(start, end).flatMap(({ message }) => message || []);
  const informative = (start, end) => texts(start, end).filter((text) => !COUNTER.test(text));
  const opening = new Set(informative(0, firstLevel + 1));
  const earlier = [...new Set(informative(0, lastLevel + 1))].map(paragraph);
  const latest = texts(lastLevel + 1, position).map(paragraph);
  // If the text is too long, the opening is kept longest, since it most often gives the rules.
  const isOpening = (line) => opening.has(line.textContent);
  const expendable = [...earlier.filter((line) => !isOpening(line)), ...earlier.filter(isOpening), ...latest];
  element("h1").textContent = level.game.title;
  let shown = null;

  return () => {
    const notices = [[...level.messages].join("\n"), status(level)];
    if (notices.join() === shown) return;
    shown = notices.join();
    [element("#message").textContent, element("#status").textContent] = notices;
    element("#earlier").append(...earlier);
    element("#latest").append(...latest);
    const story = element("#story");
    for (const line of expendable) {
      if (story.scrollHeight > story.clientHeight) line.remove();
    }
  };
}

function paragraph(text) {
  return Object.assign(document.createElement("p"), { textContent: text });
}

function status(level) {
  if (level.won) return "Level won";
  if (level.isLooping) return "This repeats without end, so moves are ignored.";
  return level.isBusy ? "Still moving. Wait." : "";
}
