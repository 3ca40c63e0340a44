// Writes the game's HTML into the document, and stops at each script to run it in this world.

import { arrivals, asMarkup } from "./assets.js";
import { reportChanges } from "./elements.js";
import { announceFrameLoad } from "./frames.js";
import { patiently, queueWork, settle } from "./loads.js";
import { fetchSource, isServed } from "./modules.js";
import { holdEvents, listenToWindowAgain } from "./patch.js";
import { isFrame } from "./realm.js";
import { runNow, runScript, scriptKind } from "./scripts.js";
import { nextTask } from "./tasks.js";

// The places where the parser may have to wait. A match inside a comment or a string does no harm,
// because it is the browser's own parser that says whether a script or a style sheet has appeared.
const STOPS = /(<\/script(?:[\s/][^<>]*)?>)|<\/style\s*>|<link\b(?:"[^"<]*"|'[^'<]*'|[^<>])*>/i;

const { open: nativeOpen, write: nativeWrite, close: nativeClose } = Document.prototype;
const parsed = new WeakSet();
const deferred = [];
// What the running script has written behind an external script or a style sheet. Null once parsing is over.
let backlog = null;
const newBacklog = () => ({ script: null, text: "", blocked: false });
// False in an empty frame, which the game may write to at any time.
let hasOwnPage = false;

let sinceLastScript = "";

/** After "<!-- <script>", an end tag is only text. The element may not have been given that text yet. */
function isEscaped(source, script) {
  const lastMark = [...source.matchAll(/<\/?script[\s/>]/gi)].at(-1);
  const comment = source.lastIndexOf("<!--", lastMark?.index);
  if (comment < 0 || lastMark?.[0][1] === "/" || source.includes("-->", comment)) return false;
  return script.textContent === "" || script.textContent.includes("<!--");
}

/** Write up to the next stop. Gives the rest of the text, and the script that has just ended, if any. */
function writePiece(text) {
  const stop = STOPS.exec(text);
  const endTag = stop?.[1] ?? "";
  const end = stop ? stop.index + stop[0].length : text.length;
  const piece = text.slice(0, end - endTag.length);
  const before = sinceLastScript + piece;
  sinceLastScript = before + endTag;
  nativeWrite.call(document, piece);
  const script = endTag && [...document.getElementsByTagName("script")].findLast((it) => !parsed.has(it));
  const rest = text.slice(end);
  if (!script) {
    nativeWrite.call(document, endTag);
    reportChanges();
    return { rest };
  }
  // Under a type that it does not know, the browser neither fetches the script nor waits for it.
  const type = script.getAttribute("type");
  script.setAttribute("type", "text/plain");
  nativeWrite.call(document, endTag);
  if (type === null) script.removeAttribute("type");
  else script.setAttribute("type", type);
  reportChanges();
  if (isEscaped(before, script)) return { rest };
  sinceLastScript = "";
  return { rest, script };
}

function markScriptsSeen() {
  for (const script of document.getElementsByTagName("script")) parsed.add(script);
}

const loadingSheets = () =>
  [...document.querySelectorAll("link, style")].flatMap((sheet) => arrivals.get(sheet) ?? []);
const awaited = new WeakSet();

async function waitForSheets() {
  for (const arrival of loadingSheets().filter((it) => !awaited.has(it))) {
    awaited.add(arrival);
    await patiently("A style sheet", arrival);
    await nextTask();
  }
}

async function runParsed(script) {
  const kind = scriptKind(script);
  const waitsForEnd = script.src && (script.defer || script.hasAttribute("async"));
  if (kind === "module" || (kind && waitsForEnd)) deferred.push([script, kind]);
  else if (kind) {
    const written = newBacklog();
    backlog = written;
    await runScript(script, kind);
    await finishWriting(written);
  }
}

async function finishWriting(written) {
  markScriptsSeen();
  await waitForSheets();
  if (written.script) await runParsed(written.script);
  await parse(written.text);
}

async function parse(html) {
  for (let text = html; text; ) {
    const { rest, script } = asMarkup(() => writePiece(text));
    text = rest;
    await waitForSheets();
    if (!script) continue;
    markScriptsSeen();
    await runParsed(script);
  }
}

/** `document.write` by a script that the parser is waiting for. */
function writeFromScript(html) {
  let text = html;
  while (text && !backlog.blocked) {
    const { rest, script } = writePiece(text);
    text = rest;
    if (script) markScriptsSeen();
    if (script && !script.src && scriptKind(script) === "classic") runNow(script);
    else if (script) backlog.script = script;
    backlog.blocked ||= !!backlog.script || loadingSheets().some((arrival) => !awaited.has(arrival));
  }
  backlog.text += text;
}

/** The game hears of the load only when the loads that it began have been delivered. */
function holdLoad() {
  return new Promise((resolve) => {
    const hold = (event) => {
      if (!event.isTrusted || event.target !== document) return;
      event.stopImmediatePropagation();
      resolve();
    };
    addEventListener("load", hold, true);
  });
}

async function endDocument(loaded) {
  backlog = null;
  for (const [script, kind] of deferred.splice(0)) await runScript(script, kind);
  nativeClose.call(document);
  reportChanges();
  await patiently("The page's load", loaded);
}

// While the game itself writes a frame's document: the promise of its load.
let writtenLoad = null;

function openFrame() {
  nativeOpen.call(document);
  listenToWindowAgain();
  writtenLoad = holdLoad();
  backlog = newBacklog();
}

/** Go on with what the game has written to a frame, from where its parser had to wait. */
async function resumeWriting() {
  const written = backlog;
  if (!written?.blocked) return;
  await finishWriting(written);
  backlog = newBacklog();
}

function closeFrame() {
  const loaded = writtenLoad;
  writtenLoad = null;
  queueWork(async () => {
    await resumeWriting();
    await endDocument(loaded);
    await announceLoad();
  });
}

export function installParser() {
  const owner = Document.prototype;
  owner.open = function (...args) {
    if (this !== document || !isFrame) return nativeOpen.apply(this, args);
    if (!backlog) openFrame();
    return this;
  };
  owner.write = function (...texts) {
    if (this !== document) return nativeWrite.apply(this, texts);
    if (!backlog && !hasOwnPage) openFrame();
    // As for an asynchronous script, a late write is dropped: it would replace the whole page.
    if (backlog) writeFromScript(texts.join(""));
    if (writtenLoad && backlog.blocked) queueWork(resumeWriting);
    return undefined;
  };
  owner.writeln = function (...texts) {
    this.write(...texts, "\n");
  };
  owner.close = function () {
    if (this !== document) nativeClose.call(this);
    else if (writtenLoad) closeFrame();
  };
  holdEvents(globalThis, ["pageshow"]);
}

export async function loadDocument(html) {
  hasOwnPage = true;
  const loaded = holdLoad();
  if (!/<base\s/i.test(html)) {
    for (const [tag, address] of html.matchAll(/<script\b[^>]*\ssrc=["']([^"'&]+)["'][^>]*>/gi)) {
      const url = URL.parse(address, document.baseURI);
      if (url && isServed(url.href) && !/module/i.test(tag)) fetchSource(url.href);
    }
  }
  await parse(html);
  await endDocument(loaded);
}

export async function announceLoad() {
  await settle();
  dispatchEvent(new Event("load"));
  dispatchEvent(new PageTransitionEvent("pageshow"));
  announceFrameLoad();
  await settle();
}
