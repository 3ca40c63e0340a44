import { el } from "./dom.js";
import { actionText, count } from "./format.js";
import { spaced, tree } from "./tree.js";

const WITHHELD = {
  messages:
    "This episode is not clean, so its messages may hold hidden state. A public report leaves them out, " +
    "with the agent's words and the details of its actions, which could repeat them.",
  words: "This agent may know hidden state from another episode, so a public report leaves out its words.",
};

function part(name, title, ...children) {
  return el("div.part", { "data-part": name }, el("h3", null, title), children);
}

function leaksAt({ leaks }, step) {
  return leaks.filter((leak) => leak.steps.includes(step));
}

/** An alert for each set of fields that leaked at this step, with every check that found it. */
export function leakAlerts(trace, step) {
  const pathsOf = ({ path, fields }) => (fields?.[step].length ? fields[step] : [path]);
  const distinct = (values) => [...new Set(values)].filter(Boolean);
  const findings = groupsOf(leaksAt(trace, step), ({ check, channel, reason }) => [
    check,
    channel,
    reason,
  ]).map((alike) => ({ ...alike[0], paths: distinct(alike.flatMap(pathsOf)) }));
  return groupsOf(findings, ({ channel, paths }) => [channel, paths.toSorted()]).map((alike) => {
    const [{ channel, paths }] = alike;
    const checks = distinct(alike.map((it) => it.check)).join(" and ");
    return el(
      "p.alert",
      { "data-kind": "leak" },
      el("b", null, `Leak${paths.length > 1 ? ` in ${paths.length} fields` : ""}, found by ${checks}`),
      el("code", null, [channel, withoutCommonStart(paths)].filter(Boolean).join(" · ")),
      distinct(alike.map((it) => it.reason)).map((reason) => el("span", null, reason)),
    );
  });
}

function groupsOf(items, keyOf) {
  return [...Map.groupBy(items, (item) => JSON.stringify(keyOf(item))).values()];
}

/** Paths as "a.b.{x, y}", which fits where the whole of each would not. */
function withoutCommonStart(paths) {
  if (paths.length < 2) return paths[0];
  const split = paths.map((path) => path.split(/(?<=\.)/));
  const depth = split[0].findIndex((name, at) => split.some((it) => it[at] !== name || at === it.length - 1));
  return `${split[0].slice(0, depth).join("")}{${split.map((it) => it.slice(depth).join("")).join(", ")}}`;
}

/** What the agent did on seeing this step, and what its model said first. */
export function answerParts(step, opened) {
  const { action, answer, refused, replies, repliedAt, response, thinkingTicks } = step;
  const timing = [
    thinkingTicks && `after ${count(thinkingTicks, "tick")} of thought`,
    action?.ticks && `for ${count(action.ticks, "tick")}`,
  ];
  const done = action && [
    el("code.action", null, actionText(action)),
    el("small", null, timing.filter(Boolean).join(", ")),
  ];
  const given =
    answer !== undefined && el("code", null, typeof answer === "string" ? answer : spaced(answer));
  const otherwise = refused
    ? [el("b.warned", null, `Refused: ${refused}`), given]
    : given || el("small", null, "None.");
  return [
    part("action", "Its answer", el("p.answer", null, done || otherwise)),
    replies.length &&
      part(
        "reply",
        "The model's reply",
        replies.map((reply) => el("pre", null, reply)),
        response && tree({ response }, { opened, openDepth: 0 }),
      ),
    repliedAt !== undefined &&
      part("reply", "The model's reply", el("small", null, `It was last asked at step ${repliedAt}.`)),
  ];
}

export function messageParts(trace, step, opened) {
  const { message, additions } = trace.steps[step];
  if (trace.withheld.messages) return part("withheld", "Withheld", el("p.hint", null, WITHHELD.messages));
  return [
    releasedPart(trace, step),
    message && part("message", "The whole message", tree(message, { opened })),
    additions.map(({ source, body }) => part("addition", `Also sent: ${source}`, tree(body, { opened }))),
    trace.withheld.words && part("withheld", "Withheld", el("p.hint", null, WITHHELD.words)),
  ];
}

/** Each released field under its rule. Those that leaked come first, so that they are in view. */
export function releasedPart(trace, step) {
  const rules = trace.policy.release;
  const leaked = new Set(leaksAt(trace, step).flatMap(({ fields }) => fields?.[step] ?? []));
  const released = trace.steps[step].released.toSorted((a, b) => leaked.has(b.path) - leaked.has(a.path));
  const row = ({ path, value }) =>
    el(
      "div",
      { "data-leaked": leaked.has(path) },
      el("span.key", null, path),
      el("span.sent", null, spaced(value)),
    );
  const groups = [...new Set(released.map((field) => field.rule))].map((number) => {
    const { when, source } = rules[number] ?? {};
    const tag = source && el("span.tag", { "data-tag": source === "assist" && "assisted" }, source);
    const rule = el("p", null, `release[${number}]`, when && [", when ", el("code", null, when)], " ", tag);
    return el(
      "div.rule",
      null,
      el("div.tree", null, released.filter((it) => it.rule === number).map(row)),
      rule,
    );
  });
  const none = el("small", null, rules.length ? "None at this step." : "This game releases none.");
  return part("released", "Released fields", groups.length ? groups : none);
}

export function hostParts({ steps, secrets }, step, opened) {
  const { state, tick, notes, ...happened } = steps[step].host;
  const before = steps[Math.max(step - 1, 0)].host.state;
  const told = steps[step].message?.observation?.tick ?? tick;
  const gap =
    told !== tick &&
    `The agent was told tick ${told}. Its clock leaves out the ${count(tick - told, "tick")} in which ` +
      "the game settled, since their number could tell it of the state.";
  return [
    part(
      "state",
      `State at tick ${tick}`,
      gap && el("small.tick-gap", null, gap),
      tree(state, { before, opened, tagAt: secretTags(secrets, step) }),
    ),
    Object.keys(happened).length &&
      part("effects", "Effects, events and errors, before the gate", tree(happened)),
    notes.length &&
      part(
        "notes",
        "From the page",
        notes.map(({ kind, text }) => el("pre", null, `${kind}: ${text}`)),
      ),
  ];
}

/** A secret is marked where it is, and a branch above it says how many hidden ones it holds. */
function secretTags(secrets, step) {
  const own = new Map();
  const within = new Map();
  for (const { location, flips } of secrets) {
    const hidden = flips.filter((flip) => flip <= step).length % 2 === 0;
    own.set(JSON.stringify(location), hidden ? "secret" : "revealed");
    for (let depth = 1; hidden && depth < location.length; depth++) {
      const id = JSON.stringify(location.slice(0, depth));
      within.set(id, (within.get(id) ?? 0) + 1);
    }
  }
  return (location) => {
    const id = JSON.stringify(location);
    if (own.has(id)) return el("span.tag", { "data-tag": own.get(id) }, own.get(id));
    return within.has(id) && el("span.tag", { "data-tag": "secret" }, count(within.get(id), "secret"));
  };
}
