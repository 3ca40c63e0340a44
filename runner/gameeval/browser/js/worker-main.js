// The runtime in a worker. The browser starts this in place of the game's script, and workers.js commands it.

import { holdsCanvases, installCanvases } from "./canvases.js";
import {
  followRealTime,
  gameTime,
  installTimers,
  nextDue,
  runFrameCallbacks,
  runTimers,
  schedule,
  stopClock,
} from "./clock.js";
import { installDates } from "./dates.js";
import { installDevices } from "./devices.js";
import { settle } from "./loads.js";
import { fetchSource, installModules, isServed, marked, publish, runAsScript, runModule } from "./modules.js";
import { installErrorLog, takeNotes } from "./notes.js";
import { holdEvents, replaceGetter, wrapMethod } from "./patch.js";
import { installPerformance } from "./performance.js";
import { runPhase } from "./phases.js";
import { deliverParcel, forwardLetter, fromWire, installPorts, pack, post, sendParcel } from "./ports.js";
import { installRandom } from "./random.js";
import { installRequests } from "./requests.js";
import { sharesMemory } from "./shared-memory.js";
import { installStores, stored } from "./storage.js";
import { realNow } from "./tasks.js";
import { installTransfers } from "./transfers.js";
import { installWebgl } from "./webgl.js";
import { hasLooseWorker, installWorkers, workersHavePictures } from "./workers.js";

const postToOwner = globalThis.postMessage.bind(globalThis);
const readBlob = Blob.prototype.text;
const commands = [];
const errorEvents = [];
let isLoose = false;
let isOver = false;
let isSharedWorker = false;
let commandedAt = { game: 0, real: 0 };

const ownerLink = {
  send(letter, transfer = []) {
    if (sharesMemory(letter.parcel) || hasLooseWorker()) loosen();
    // A loose worker may store something after its last letter.
    postToOwner({ ...letter, isLoose, hasStored: stored.outlasts || isLoose }, transfer);
  },
};

function loosen() {
  isLoose = true;
  followRealTime(() => commandedAt.game + realNow() - commandedAt.real);
}

function installScope({ address, isModule }) {
  const url = new URL(address);
  for (const part of ["href", "origin", "protocol", "host", "hostname", "pathname", "search", "hash"]) {
    replaceGetter(WorkerLocation.prototype, part, () => url[part]);
  }
  WorkerLocation.prototype.toString = () => url.href;
  globalThis.postMessage = (message, transfer) =>
    sendParcel(ownerLink, { kind: "message" }, pack(message, transfer));
  globalThis.close = () => {
    isOver = true;
    stopClock();
  };
  wrapMethod(globalThis, "importScripts", (native) => (...given) => {
    if (isModule) throw new TypeError("Module scripts don't support importScripts().");
    const addresses = given.map(
      (path) => URL.parse(path, isServed(address) ? address : undefined)?.href ?? `${path}`,
    );
    native.apply(
      globalThis,
      addresses.map((each) => (isServed(each) ? marked(each, "source") : each)),
    );
  });
}

/** Gives whether the script was there. */
async function runWorkerScript({ address, blob, isModule }) {
  if (isModule && isServed(address)) return runModule(address);
  const source = await (blob ? readBlob.call(blob) : fetchSource(address));
  if (source === null) return false;
  if (isModule) return runModule((await publish(source)).address);
  await runAsScript(source, address);
  return true;
}

async function start({ script, settings }) {
  post.thread = settings.thread;
  post.links.add(ownerLink);
  isSharedWorker = script.isShared;
  installErrorLog((event) => errorEvents.push(event));
  installRandom(settings.seeds);
  installTimers();
  installDates(settings.epoch);
  installPerformance();
  installPorts();
  installRequests();
  installTransfers();
  installDevices();
  installStores(WorkerGlobalScope.prototype);
  installModules();
  installWorkers(settings);
  installWebgl(settings.keptDraws);
  installCanvases(ownerLink.send);
  installScope(script);
  if (await runWorkerScript(script)) return;
  errorEvents.length = 0;
  ownerLink.send({ kind: "missing", isLast: true });
}

/** A shared worker hears of each new port by a connect event. */
function connect(parcel) {
  const relay = new EventTarget();
  relay.addEventListener("message", ({ ports }) => {
    const event = new MessageEvent("connect", { data: "", ports, source: ports[0] });
    dispatchEvent(event);
    globalThis.onconnect?.(event);
  });
  deliverParcel(relay, parcel);
}

async function obey(command) {
  commandedAt = { game: command.now, real: realNow() };
  if (command.isLoose && !isLoose) loosen();
  await runTimers(Math.max(command.now, gameTime()));
  if (command.kind === "start") await start(command);
  else if (command.kind === "message") {
    const parcel = fromWire(command.parcel, ownerLink);
    schedule(() => (isSharedWorker ? connect(parcel) : deliverParcel(globalThis, parcel)));
  } else if (command.kind === "frame") {
    await runFrameCallbacks();
    await runPhase("render");
    await runTimers();
    await runPhase("paint");
  } else if (command.kind === "capture") await runPhase("capture");
  else if (command.parcel) forwardLetter(command, ownerLink);
  await settle();
  await runTimers();
}

function report(fault) {
  for (const { defaultPrevented, message, filename, lineno, colno } of errorEvents.splice(0)) {
    if (!defaultPrevented) ownerLink.send({ kind: "error", fields: { message, filename, lineno, colno } });
  }
  const hasPictures = holdsCanvases() || workersHavePictures();
  ownerLink.send({ kind: "idle", due: nextDue(), notes: takeNotes(), hasPictures, fault, isLast: isOver });
}

async function enqueueCommand({ data }) {
  if (commands.push(data) > 1) return;
  for (; commands.length && !isOver; commands.shift()) {
    report(await obey(commands[0]).catch((error) => error.message));
  }
}

export function listen() {
  holdEvents(globalThis, ["message"], enqueueCommand);
}
