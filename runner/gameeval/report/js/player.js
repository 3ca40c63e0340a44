import { el, fill } from "./dom.js";
import { episodeBrief, episodeHeader } from "./episode-header.js";
import { episodeLink, episodeName } from "./episodes.js";
import { answerParts, hostParts, leakAlert, messageParts } from "./panels.js";
import { screen } from "./screen.js";
import { markedSteps, timeline } from "./timeline.js";

const STEPS_A_SECOND = [2, 5, 10, 30];
// Browsers refuse to rewrite the address many times a second.
const ADDRESS_DELAY_MS = 200;
const KEY_HELP = {
  "← →": "step",
  "Shift ← →": "ten steps",
  "Home End": "first, last",
  Space: "play",
  L: "next leak",
  "P N": "previous, next episode",
  Esc: "back",
};

export class EpisodePlayer {
  #episode;
  #trace;
  #neighbours;
  #views = [];
  #step = 0;
  #playing = null;
  #addressing = null;
  #listening = new AbortController();
  #opened = { agent: new Map(), host: new Map() };
  #playButton = el("button.primary", { onclick: () => this.#togglePlay() }, "Play");
  #speed = el(
    "select",
    { "aria-label": "Speed", onchange: () => this.element.focus({ preventScroll: true }) },
    STEPS_A_SECOND.map((rate) => el("option", { value: rate, selected: rate === 5 }, `${rate} steps/s`)),
  );

  /** `listed` are the episodes that previous and next move through. */
  constructor(report, episode, trace, listed) {
    this.#episode = episode;
    this.#trace = trace;
    const played = (listed.includes(episode) ? listed : report.episodes).filter(
      (it) => it.status !== "unplayed",
    );
    const place = played.indexOf(episode);
    this.#neighbours = { previous: played[place - 1], next: played[place + 1] };
    // The file leaves out a state that has not changed.
    trace.steps.forEach(({ host }, step) => {
      if (host && !("state" in host)) host.state = trace.steps[step - 1].host.state;
    });
    this.element = el(
      "main.page.player",
      { tabindex: -1 },
      episodeHeader(report, episode, trace, this.#neighbours),
      trace.steps.length && [this.#transport(), this.#sides(report.public)],
      episodeBrief(trace),
      el(
        "p.keys",
        null,
        Object.entries(KEY_HELP).map(([keys, text]) =>
          el(
            "span",
            null,
            keys.split(" ").map((key) => el("kbd", null, key)),
            text,
          ),
        ),
      ),
    );
  }

  /** With no step named, an episode opens at its first leak. */
  open(step) {
    document.title = `${episodeName(this.#episode)} · gameeval`;
    window.addEventListener("keydown", (event) => this.#press(event), { signal: this.#listening.signal });
    this.element.focus({ preventScroll: true });
    this.#show(Number.isNaN(step) ? (markedSteps(this.#trace).leak[0] ?? 0) : step);
  }

  close() {
    this.#pause();
    this.#listening.abort();
    window.clearTimeout(this.#addressing);
  }

  #transport() {
    const line = timeline(this.#trace, (step) => this.#seek(step));
    this.#views.push(line.show);
    const stepper = (label, text, by) =>
      el("button", { "aria-label": label, onclick: () => this.#seek(this.#step + by) }, text);
    const buttons = [
      stepper("Step back", "←", -1),
      this.#playButton,
      stepper("Step forward", "→", 1),
      this.#speed,
    ];
    return el("div.card.transport", null, el("div.controls", null, buttons), line.element);
  }

  #sides(isPublic) {
    const trace = this.#trace;
    const picture = screen(trace);
    const [leaks, answer, message, host] = ["div.leaks", "div", "div", "div"].map((kind) => el(kind));
    this.#views.push(picture.show, (step) => {
      fill(leaks, trace.leaks.filter((it) => it.steps.includes(step)).map(leakAlert));
      fill(answer, answerParts(trace.steps[step], this.#opened.agent));
      fill(message, messageParts(trace.steps[step], trace, this.#opened.agent));
      if (!isPublic) fill(host, hostParts(trace, step, this.#opened.host));
    });
    const side = (name, title, ...parts) =>
      el("article.card.side", { "data-side": name }, el("h2", null, title), parts);
    return el(
      "div.sides",
      null,
      side("agent", "What the agent saw", picture.element, answer),
      side("told", "What it was told", leaks, message),
      !isPublic && side("host", "What the host knew", host),
    );
  }

  get #last() {
    return this.#trace.steps.length - 1;
  }

  #show(step) {
    this.#step = Math.max(Math.min(step, this.#last), 0);
    for (const show of this.#views) show(this.#step);
  }

  #seek(step, pause = true) {
    if (pause) this.#pause();
    this.#show(step);
    window.clearTimeout(this.#addressing);
    const address = `${episodeLink(this.#episode)}&step=${this.#step}`;
    this.#addressing = window.setTimeout(() => history.replaceState(null, "", address), ADDRESS_DELAY_MS);
  }

  #togglePlay() {
    if (this.#playing) return this.#pause();
    if (this.#step === this.#last) this.#show(0);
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
    const ownedByTarget = event.target.closest(event.key === " " ? "select, summary" : "select");
    if (ownedByTarget || event.ctrlKey || event.metaKey || event.altKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const leaks = () => markedSteps(this.#trace).leak;
    const visit = (episode) => episode && location.assign(episodeLink(episode));
    const commands = {
      arrowleft: () => this.#seek(this.#step - stride),
      arrowright: () => this.#seek(this.#step + stride),
      home: () => this.#seek(0),
      end: () => this.#seek(this.#last),
      " ": () => this.#togglePlay(),
      l: () => this.#seek(leaks().find((step) => step > this.#step) ?? leaks()[0] ?? this.#step),
      p: () => visit(this.#neighbours.previous),
      n: () => visit(this.#neighbours.next),
      escape: () => location.assign("#"),
    };
    const command = commands[event.key.toLowerCase()];
    if (!command) return;
    event.preventDefault();
    command();
  }
}
