// Speech on the clock. It is silent, and takes as long as its text would take to say on any machine.

import { cancel, elapsed, schedule } from "./clock.js";
import { note } from "./notes.js";
import { once, replaceGetter, replaceMethod, wrapConstructor } from "./patch.js";

const MS_A_CHARACTER = 65;

function installSpeaker() {
  const waiting = [];
  // The utterance being said, with the events that it has yet to send and when it began.
  let saying = null;
  let pausedAt = null;

  const tell = (utterance, type, fields) => {
    const Kind = type === "error" ? SpeechSynthesisErrorEvent : SpeechSynthesisEvent;
    dispatchEvent.call(utterance, new Kind(type, { utterance, ...fields }));
  };
  const begin = (utterance) => {
    note("unclocked", "Speech is silent, and its length is worked out from its text");
    const msAt = (index) => (index * MS_A_CHARACTER) / (utterance.rate || 1);
    const words = [...utterance.text.matchAll(/\S+/g)].map(({ 0: word, index }) => [
      msAt(index),
      "boundary",
      { name: "word", charIndex: index, charLength: word.length },
    ]);
    const events = [[0, "start"], ...words, [msAt(utterance.text.length + 1), "end"]];
    return { utterance, events, began: elapsed() };
  };
  const goOn = () => {
    if (pausedAt !== null || (!saying && waiting.length === 0)) return;
    saying ??= begin(waiting.shift());
    const { utterance, events, began } = saying;
    const send = () => {
      const [ms, type, fields] = events.shift();
      if (type === "end") saying = null;
      goOn();
      tell(utterance, type, { ...fields, elapsedTime: ms / 1000 });
    };
    cancel(saying.timer);
    saying.timer = schedule(send, Math.max(0, began + events[0][0] - elapsed()));
  };
  const tellSoon = (utterance, type, fields) => utterance && schedule(() => tell(utterance, type, fields));

  const owner = SpeechSynthesis.prototype;
  replaceGetter(owner, "speaking", () => saying !== null);
  replaceGetter(owner, "pending", () => waiting.length > 0);
  replaceGetter(owner, "paused", () => pausedAt !== null);
  replaceMethod(owner, "speak", (_, [utterance]) => {
    if (!(utterance instanceof SpeechSynthesisUtterance)) throw new TypeError("speak needs an utterance");
    waiting.push(utterance);
    if (!saying) goOn();
  });
  replaceMethod(owner, "cancel", () => {
    cancel(saying?.timer);
    tellSoon(saying?.utterance, "error", { error: "interrupted" });
    for (const utterance of waiting.splice(0)) tellSoon(utterance, "error", { error: "canceled" });
    saying = pausedAt = null;
  });
  replaceMethod(owner, "pause", () => {
    if (pausedAt !== null || !saying) return;
    pausedAt = elapsed();
    cancel(saying.timer);
    tellSoon(saying.utterance, "pause");
  });
  replaceMethod(owner, "resume", () => {
    if (pausedAt === null) return;
    saying.began += elapsed() - pausedAt;
    pausedAt = null;
    tellSoon(saying.utterance, "resume");
    goOn();
  });
}

export function installSpeech() {
  const prepare = once(installSpeaker);
  wrapConstructor("SpeechSynthesisUtterance", (construct, args) => {
    prepare();
    return construct(args);
  });
  // The machine's voices would differ from another's.
  replaceMethod(SpeechSynthesis?.prototype, "getVoices", () => []);
}
