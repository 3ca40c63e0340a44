// Workers on the clock, as their owner sees them. worker-main.js is the other side.
//
// A worker acts only on a command, and says when it is idle again. Its owner waits for that as for a load,
// and only then reads its letters. So its computing takes no game time, and its messages come in a fixed order.

import { showPicture } from "./canvases.js";
import { cancel, gameTime, schedule, TICK_MS } from "./clock.js";
import { abort, queueWork, settle } from "./loads.js";
import { baseAddress, isServed, marked } from "./modules.js";
import { note, noteException } from "./notes.js";
import { afterMethod, holdEvents, replaceGetter } from "./patch.js";
import { onCapture, onRender } from "./phases.js";
import {
  deliverParcel,
  forwardLetter,
  fromWire,
  pack,
  pairPorts,
  post,
  sendParcel,
  uniqueId,
} from "./ports.js";
import { seedsForWorker } from "./random.js";
import { isFrame, isGone, ownDocument, shared, siteOrigin } from "./realm.js";
import { SHARED_MEMORY, sharesMemory } from "./shared-memory.js";
import { stored } from "./storage.js";
import { realDelay, realNow } from "./tasks.js";

const MAX_WORKERS = 64;
const MAX_WORKER_DEPTH = 3;
const WORKER_WAIT_PARTS = 20;
// Games share work out by this number, so it is the same on every machine.
const CORES = 4;
const { postMessage: postToWorker, terminate: terminateWorker } = Worker.prototype;
// By their worker objects, the links to this thread's workers.
const workerLinks = shared("workerLinks", () => new Map());
const blobs = shared("blobs", () => new Map());

class WorkerLink {
  letters = [];
  unanswered = 0;
  // A thread on shared memory may block for ever, so it is not waited for.
  isLoose = false;
  isDropped = false;
  hasPictures = false;
  onIdle = () => {};

  constructor(worker, seconds) {
    Object.assign(this, { worker, seconds, owner: ownDocument });
    holdEvents(worker, ["message"], ({ data }) => this.receive(data));
    holdEvents(worker, ["error"], (event) => {
      event.preventDefault();
      // The worker's own runtime reports all else.
      if (!(event instanceof ErrorEvent)) this.receive({ kind: "missing", isLast: true });
    });
    workerLinks.set(worker, this);
    post.links.add(this);
  }

  send(command, transfer = []) {
    if (!post.links.has(this)) return;
    if (sharesMemory(command.parcel)) this.loosen();
    postToWorker.call(this.worker, { ...command, now: gameTime(), isLoose: this.isLoose }, transfer);
    this.unanswered++;
    queueWork(
      () => this.untilIdle(),
      () => this.readLetters(),
    );
  }

  receive(letter) {
    this.letters.push(letter);
    if (letter.kind === "idle") this.unanswered--;
    if (letter.isLast) this.unanswered = 0;
    if (letter.isLoose) this.loosen();
    if (this.unanswered <= 0 || this.isLoose) this.onIdle();
  }

  loosen() {
    this.isLoose = true;
    note("unrepeatable", SHARED_MEMORY);
  }

  untilIdle() {
    if (this.unanswered <= 0 || this.isLoose || !post.links.has(this)) return null;
    return new Promise((resolve) => {
      let timer;
      // In parts, so that a time for which the machine was stopped uses up only one.
      const wait = (parts) => {
        if (parts) {
          timer = setTimeout(() => wait(parts - 1), (this.seconds * 1000) / WORKER_WAIT_PARTS);
          return;
        }
        abort(`A worker did not yield within ${this.seconds} seconds. GAMEEVAL_TIMEOUT sets that limit.`);
        this.end();
        resolve();
      };
      wait(WORKER_WAIT_PARTS);
      this.onIdle = () => resolve(clearTimeout(timer));
    });
  }

  readLetters() {
    for (const letter of this.letters.splice(0)) if (!this.isDropped) this.read(letter);
  }

  read(letter) {
    const later = (act) => schedule(() => this.isDropped || act());
    if (letter.kind === "message") {
      const parcel = fromWire(letter.parcel, this);
      later(() => deliverParcel(this.worker, parcel));
    } else if (letter.kind === "error") later(() => this.reportError(letter.fields));
    else if (letter.kind === "missing") later(() => dispatchEvent.call(this.worker, new Event("error")));
    else if (letter.kind === "picture") showPicture(letter.id, letter.bitmap);
    else if (letter.kind === "idle") this.rest(letter);
    else forwardLetter(letter, this);
    stored.outlasts ||= letter.hasStored;
    if (letter.isLast) this.end();
  }

  rest({ due, notes, fault, hasPictures }) {
    for (const [kind, text] of notes) note(kind, text);
    if (fault) abort(fault);
    this.hasPictures = hasPictures;
    if (due === this.due) return;
    this.due = due;
    cancel(this.alarm);
    if (due === null) return;
    const wake = () => {
      this.due = null;
      this.send({ kind: "wake" });
    };
    this.alarm = schedule(wake, Math.max(0, due - gameTime()));
  }

  reportError(fields) {
    const event = () => new ErrorEvent("error", { ...fields, cancelable: true });
    if (dispatchEvent.call(this.worker, event())) dispatchEvent(event());
    else noteException(fields);
  }

  end() {
    terminateWorker.call(this.worker);
    cancel(this.alarm);
    workerLinks.delete(this.worker);
    post.links.delete(this);
  }
}

/** Whether a worker of this thread's holds a canvas that the page shows. */
export const workersHavePictures = () => [...workerLinks.values()].some((link) => link.hasPictures);
export const hasLooseWorker = () => [...workerLinks.values()].some((link) => link.isLoose);

let lastFrameAt = 0;

async function giveWorkersAFrame() {
  if (hasLooseWorker()) {
    if (ownDocument) await realDelay(lastFrameAt + TICK_MS - realNow());
    lastFrameAt = realNow();
  }
  for (const link of workerLinks.values()) {
    if (isGone(link.owner)) link.end();
    else if (link.isLoose && link.unanswered > 0) link.readLetters();
    else link.send({ kind: "frame" });
  }
  await settle();
}

async function collectPictures() {
  for (const link of workerLinks.values()) {
    if (link.hasPictures && link.unanswered <= 0) link.send({ kind: "capture" });
  }
  await settle();
}

function startWorker(newTarget, given, options, settings, isShared = false) {
  const address = URL.parse(given, baseAddress())?.href ?? "";
  const isFile = isServed(address);
  // The browser's own refusal.
  if (!isFile && !/^(blob|data):/.test(address))
    return Reflect.construct(Worker, [given, options], newTarget);
  if (workerLinks.size >= MAX_WORKERS || settings.depth >= MAX_WORKER_DEPTH) {
    abort(`The game has over ${MAX_WORKERS} workers, or nests them over ${MAX_WORKER_DEPTH} deep.`);
    throw new DOMException("Too many workers.", "QuotaExceededError");
  }
  const runtime = marked(isFile ? address : siteOrigin, "worker");
  const worker = Reflect.construct(Worker, [runtime, { name: options?.name }], newTarget);
  new WorkerLink(worker, settings.workerSeconds).send({
    kind: "start",
    script: { address, blob: blobs.get(address), isModule: options?.type === "module", isShared },
    settings: { ...settings, depth: settings.depth + 1, seeds: seedsForWorker(), thread: uniqueId() },
  });
  return worker;
}

/** With one page to an episode, a shared worker is a worker that is found again by its address and name. */
function installSharedWorkers(settings) {
  const started = shared("sharedWorkers", () => new Map());
  globalThis.SharedWorker = class SharedWorker extends EventTarget {
    constructor(address, given) {
      super();
      const options = typeof given === "string" ? { name: given } : given;
      const key = `${new URL(address, baseAddress())} ${options?.name ?? ""}`;
      if (!started.has(key)) started.set(key, startWorker(Worker, address, options, settings, true));
      const channel = new MessageChannel();
      pairPorts(channel);
      this.port = channel.port1;
      addEventListener.call(started.get(key), "error", () => {
        const event = new Event("error");
        this.dispatchEvent(event);
        this.onerror?.(event);
      });
      started.get(key).postMessage("", [channel.port2]);
    }
  };
}

export function installWorkers({ epoch, workerSeconds, keptDraws, depth = 0 }) {
  const settings = { epoch, workerSeconds, keptDraws, depth };
  globalThis.Worker = new Proxy(Worker, {
    construct: (_, [address, options], newTarget) => startWorker(newTarget, address, options, settings),
  });
  Worker.prototype.postMessage = function (message, transfer) {
    const parcel = pack(message, transfer);
    if (workerLinks.has(this)) sendParcel(workerLinks.get(this), { kind: "message" }, parcel);
  };
  Worker.prototype.terminate = function () {
    Object.assign(workerLinks.get(this) ?? {}, { isDropped: true }).end?.();
  };
  // A blob's address is often revoked as soon as its worker has been made.
  afterMethod(URL, "createObjectURL", (_, [blob], address) => blobs.set(address, blob));
  afterMethod(URL, "revokeObjectURL", (_, [address]) => blobs.delete(`${address}`));
  replaceGetter(Object.getPrototypeOf(navigator), "hardwareConcurrency", () => CORES);
  if (ownDocument) installSharedWorkers(settings);
  if (isFrame) return;
  onRender(() => workerLinks.size && giveWorkersAFrame());
  onCapture(() => workerLinks.size && collectPictures());
}
