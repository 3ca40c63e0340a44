// Runs probes side by side. A probe's result must not depend on how fast the browser is.
var results = {};
var finishedAt = {};
var unfinished = new Set(["load"]);
const probes = [];

const probe = (name, run) => probes.push([name, run]);
const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const frame = () => new Promise(requestAnimationFrame);
const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

async function frames(count = 3) {
  for (let index = 0; index < count; index++) await frame();
}

async function until(holds) {
  while (!holds()) await frame();
}

/** A list that grows with each of these events. */
function record(target, types, describe = (event) => event.type, log = []) {
  for (const type of types.split(" ")) target.addEventListener(type, (event) => log.push(describe(event)));
  return log;
}

function add(html, parent = document.body) {
  parent.insertAdjacentHTML("beforeend", html);
  return parent.lastElementChild;
}

/** The name of what `act` throws or rejects with, or "ok". */
async function outcome(act) {
  try {
    await act();
    return "ok";
  } catch (error) {
    return error.name;
  }
}

addEventListener("load", () => {
  for (const [name, run] of probes) {
    unfinished.add(name);
    (async () => run())()
      .catch((error) => `the probe threw ${error}`)
      .then((result) => {
        results[name] = JSON.stringify(result ?? null);
        finishedAt[name] = performance.now();
        unfinished.delete(name);
      });
  }
  unfinished.delete("load");
});
