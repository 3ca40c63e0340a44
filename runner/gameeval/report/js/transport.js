import { el } from "./dom.js";
import { markedSteps, timeline } from "./timeline.js";

const STEPS_A_SECOND = [2, 5, 10, 30];

/**
 * One set of controls for one episode or several: the buttons, the timeline and the keys. It keeps the step
 * in the address.
 */
export class Transport {
  #address;
  #sides;
  #views;
  #links;
  #step = 0;
  #playing = null;
  #listening = new AbortController();
  #playButton = el("button.primary", { onclick: () => this.#togglePlay() }, "Play");
  #speed = el(
    "select",
    { "aria-label": "Speed", onchange: () => this.element.closest("main").focus({ preventScroll: true }) },
    STEPS_A_SECOND.map((rate) => el("option", { value: rate, selected: rate === 5 }, `${rate} steps/s`)),
  );

  /** Each of `views` is called with the step on show. `links` has where the keys P, N and Esc lead. */
  constructor(address, sides, views, links) {
    this.#address = address;
    this.#sides = sides;
    this.#links = links;
    const line = timeline(sides, this.#last, (step) => this.#seek(step));
    this.#views = [line.show, ...views];
    const stepper = (label, text, by) =>
      el("button", { "aria-label": label, onclick: () => this.#seek(this.#step + by) }, text);
    const buttons = [
      stepper("Step back", "←", -1),
      this.#playButton,
      stepper("Step forward", "→", 1),
      this.#speed,
    ];
    const hidden = !sides.some(({ trace }) => trace.steps.length);
    this.element = el("div.card.transport", { hidden }, el("div.controls", null, buttons), line.element);
  }

  /** With no step in the address, it opens at the first leak. */
  open() {
    window.addEventListener("keydown", (event) => this.#press(event), { signal: this.#listening.signal });
    this.element.closest("main").focus({ preventScroll: true });
    const step = Number.parseInt(this.#address.get("step"), 10);
    this.#show(Number.isNaN(step) ? (this.#leaks[0] ?? 0) : step);
  }

  close() {
    this.#pause();
    this.#listening.abort();
  }

  get #last() {
    return Math.max(0, ...this.#sides.map(({ trace }) => trace.steps.length - 1));
  }

  get #leaks() {
    return this.#sides.flatMap(({ trace }) => markedSteps(trace).leak).sort((a, b) => a - b);
  }

  #show(step) {
    this.#step = Math.max(Math.min(step, this.#last), 0);
    for (const show of this.#views) show(this.#step);
  }

  #seek(step, pause = true) {
    if (pause) this.#pause();
    this.#show(step);
    this.#address.follow("step", this.#step);
  }

  #togglePlay() {
    if (this.#playing) return this.#pause();
    if (this.#step === this.#last) this.#seek(0);
    this.#playButton.textContent = "Pause";
    const later = () => {
      this.#playing = window.setTimeout(() => {
        this.#seek(this.#step + 1, false);
        if (this.#step < this.#last) later();
        else this.#pause();
      }, 1000 / this.#speed.value);
    };
    later();
  }

  #pause() {
    window.clearTimeout(this.#playing);
    this.#playing = null;
    this.#playButton.textContent = "Play";
  }

  #press(event) {
    const ownedByTarget = event.target.closest(event.key === " " ? "select, summary, button" : "select");
    if (ownedByTarget || event.ctrlKey || event.metaKey || event.altKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const visit = (link) => link && this.#address.visit(link);
    const commands = {
      arrowleft: () => this.#seek(this.#step - stride),
      arrowright: () => this.#seek(this.#step + stride),
      home: () => this.#seek(0),
      end: () => this.#seek(this.#last),
      " ": () => this.#togglePlay(),
      l: () => this.#seek(this.#leaks.find((step) => step > this.#step) ?? this.#leaks[0] ?? this.#step),
      p: () => visit(this.#links.previous),
      n: () => visit(this.#links.next),
      escape: () => visit(this.#links.back()),
    };
    const command = commands[event.key.toLowerCase()];
    if (!command) return;
    event.preventDefault();
    command();
  }
}

/** `noun` is what previous and next move through. */
export function keyHelp(noun) {
  const help = {
    "← →": "step",
    "Shift ← →": "ten steps",
    "Home End": "first, last",
    Space: "play",
    L: "next leak",
    "P N": `previous, next ${noun}`,
    Esc: "back",
  };
  const entry = ([keys, text]) =>
    el(
      "span",
      null,
      keys.split(" ").map((key) => el("kbd", null, key)),
      text,
    );
  return el("p.keys", null, Object.entries(help).map(entry));
}

export function neighbourButtons({ previous, next }, noun) {
  const button = (href, text) =>
    href ? el("a.button", { href }, text) : el("button", { disabled: true }, text);
  return el("div.controls", null, button(previous, `Previous ${noun}`), button(next, `Next ${noun}`));
}

/** A view that makes each link under `element` with `data-keeps-step` lead to the step on show. */
export function keepStep(element) {
  return (step) => {
    for (const link of element.querySelectorAll("a[data-keeps-step]")) {
      link.setAttribute("href", `${link.getAttribute("href").split("?")[0]}?step=${step}`);
    }
  };
}
