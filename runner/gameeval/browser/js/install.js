// Puts the runtime into one document: the page's, or a frame's.

import { installCanvases } from "./canvases.js";
import { installTimers } from "./clock.js";
import { installDates } from "./dates.js";
import { installElementWatch } from "./elements.js";
import { installFrames } from "./frames.js";
import { installHandlers } from "./handlers.js";
import { installInput } from "./input.js";
import { installLoneCanvas } from "./lone-canvas.js";
import { installModules } from "./modules.js";
import { installNavigation } from "./navigation.js";
import { installErrorLog } from "./notes.js";
import { installObserver } from "./observer.js";
import { installPageGuards } from "./page-guards.js";
import { installParser, loadDocument } from "./parser.js";
import { installPorts } from "./ports.js";
import { installRandom } from "./random.js";
import { installRequests } from "./requests.js";
import { installScripts } from "./scripts.js";
import { installShims } from "./shims.js";
import { nextTask } from "./tasks.js";
import { installTexts } from "./texts.js";
import { installWebgl } from "./webgl.js";
import { installWindowMessages } from "./window-messages.js";
import { installWorkers } from "./workers.js";

export function installRuntime(settings) {
  installErrorLog();
  installRandom(settings.seeds, settings.draws);
  installTimers();
  installPorts();
  installWindowMessages();
  installElementWatch();
  installInput(settings);
  installDates(settings.epoch);
  installPageGuards(settings);
  installNavigation(settings);
  installRequests();
  installModules();
  installScripts();
  installHandlers();
  installShims(settings);
  installFrames(settings);
  installWorkers(settings);
  installWebgl(settings.keptDraws);
  installCanvases();
  installLoneCanvas();
  installParser();
  if (settings.masks) installTexts(settings.masks);
  if (settings.observer) installObserver(settings.observer);
}

/** Replace the blank document that the server gave with the game's own. */
export async function sealDocument(settings, html) {
  if (document.readyState !== "complete") {
    await new Promise((done) => addEventListener("load", done, { once: true }));
  }
  // A document that is opened during its load event never gets another.
  await nextTask();
  document.open();
  installRuntime(settings);
  await loadDocument(html);
}
