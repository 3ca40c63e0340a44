// A clipboard of the episode's own. The browser has one for all its pages, so that one is never read.

import { inTurn } from "./loads.js";
import { listenToWindow, replaceGetter, wrapMethod } from "./patch.js";
import { isFrame, shared } from "./realm.js";

const CLIPBOARD_HANDOVER = "gameeval clipboard";
const PLAIN_TEXT = "text/plain";

// Gives the text for each type. An image's has a character for each byte. After a copy event it is worked out
// late, since the game's listeners decide what was copied.
const episodeClipboard = shared("clipboard", () => ({ read: () => ({}) }));
// The `clipboardData` of each of the browser's own events.
const clipboardTransfers = new WeakMap();
// On Linux the middle button pastes what was last selected, in any page.
let isMiddleClick = false;

function fillClipboard(contents) {
  episodeClipboard.read = () => contents;
}

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** What the browser would copy by itself, or null. */
function selectedContents(isCut) {
  const field = focusedElement();
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (field?.type === "password" || (isCut && !field?.matches(":read-write"))) return null;
  const hasRange = isField && field.selectionStart !== null;
  const text = hasRange
    ? field.value.slice(field.selectionStart, field.selectionEnd)
    : `${document.getSelection()}`;
  return text ? { [PLAIN_TEXT]: text } : null;
}

function transferredContents(transfer) {
  const contents = transfer.types
    .filter((type) => type !== "Files")
    .map((type) => [type, transfer.getData(type)]);
  return contents.length ? Object.fromEntries(contents) : null;
}

function onCopy(event) {
  const [before, selected] = [episodeClipboard.read(), selectedContents(event.type === "cut")];
  const transfer = new DataTransfer();
  clipboardTransfers.set(event, transfer);
  episodeClipboard.read = () => {
    if (event.eventPhase !== Event.NONE) return before;
    return (event.defaultPrevented ? transferredContents(transfer) : selected) ?? before;
  };
}

function asClipboardFile(type, text) {
  const isText = type.includes("text/");
  const part = isText ? text : Uint8Array.from(text, (character) => character.charCodeAt(0));
  return new File([part], type.replace("/", "."), { type, lastModified: 0 });
}

function onPaste(event) {
  if (isMiddleClick) {
    event.stopImmediatePropagation();
    event.preventDefault();
    return;
  }
  const transfer = new DataTransfer();
  for (const [type, text] of Object.entries(episodeClipboard.read())) {
    if (type.startsWith("image/")) transfer.items.add(asClipboardFile(type, text));
    else transfer.setData(type, text);
  }
  clipboardTransfers.set(event, transfer);
}

/** A paste or a cut is made by another command, whose input event must name the right one. */
function installEditing() {
  const { execCommand } = Document.prototype;
  let editing = null;
  const edit = (inputType, ...command) => {
    editing = inputType;
    execCommand.call(document, ...command);
    editing = null;
  };
  replaceGetter(
    InputEvent.prototype,
    "inputType",
    (event, native) => (event.isTrusted && editing) || native(),
  );

  listenToWindow("beforeinput", (event) => {
    const { inputType } = event;
    if (!event.isTrusted || inputType !== "insertFromPaste") return;
    event.stopImmediatePropagation();
    event.preventDefault();
    const data = episodeClipboard.read()[PLAIN_TEXT];
    const fields = { inputType, data, bubbles: true, cancelable: true, composed: true };
    if (data && dispatchEvent.call(event.composedPath()[0], new InputEvent("beforeinput", fields))) {
      edit(inputType, "insertText", false, data);
    }
  });

  // The browser allows these only for some real seconds after a click.
  const copy = (type) => {
    const event = new ClipboardEvent(type, { bubbles: true, cancelable: true, composed: true });
    onCopy(event);
    const goesOn = dispatchEvent.call(focusedElement() ?? document, event);
    if (goesOn && type === "cut" && selectedContents(true)) edit("deleteByCut", "delete");
    return true;
  };
  wrapMethod(
    Document.prototype,
    "execCommand",
    (native) =>
      function (command, ...rest) {
        const name = `${command}`.toLowerCase();
        return name === "copy" || name === "cut" ? copy(name) : native.call(this, command, ...rest);
      },
  );
}

function installAsyncClipboard() {
  const { getType } = ClipboardItem.prototype;
  const { arrayBuffer, text } = Blob.prototype;
  const readType = async (item, type) => {
    const blob = await getType.call(item, type);
    if (type.includes("text/")) return [type, await text.call(blob)];
    const bytes = new Uint8Array(await arrayBuffer.call(blob));
    return [type, Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")];
  };
  Object.assign(Clipboard.prototype, {
    readText: async () => episodeClipboard.read()[PLAIN_TEXT] ?? "",
    writeText: async (given) => fillClipboard({ [PLAIN_TEXT]: `${given}` }),
    async read() {
      const files = Object.entries(episodeClipboard.read()).map(([type, it]) => [
        type,
        asClipboardFile(type, it),
      ]);
      return files.length ? [new ClipboardItem(Object.fromEntries(files))] : [];
    },
    async write([item]) {
      const reading = Promise.all(item?.types.map((type) => readType(item, type)) ?? []);
      fillClipboard(Object.fromEntries(await inTurn("A write to the clipboard", reading)));
    },
  });
}

/** Keep the clipboard for the episode's next page. It is in storage only while no script of the game's runs. */
function handOverClipboard(fresh) {
  const storage = sessionStorage;
  const kept = storage.getItem(CLIPBOARD_HANDOVER);
  storage.removeItem(CLIPBOARD_HANDOVER);
  if (kept && !fresh) fillClipboard(JSON.parse(kept));
  listenToWindow("pagehide", (event) => {
    const contents = episodeClipboard.read();
    if (!event.isTrusted || !Object.keys(contents).length) return;
    storage.setItem(CLIPBOARD_HANDOVER, JSON.stringify(contents));
  });
}

export function installClipboard(fresh) {
  for (const [type, handle] of Object.entries({ copy: onCopy, cut: onCopy, paste: onPaste })) {
    listenToWindow(type, (event) => event.isTrusted && handle(event));
  }
  for (const type of ["mouseup", "keydown"]) {
    listenToWindow(type, (event) => {
      isMiddleClick = event.button === 1;
    });
  }
  replaceGetter(
    ClipboardEvent.prototype,
    "clipboardData",
    (event, native) => clipboardTransfers.get(event) ?? native(),
  );
  installEditing();
  if (Clipboard) installAsyncClipboard();
  if (!isFrame) handOverClipboard(fresh);
}
