"""A small game that logs its input, and ways to let an agent play."""

import shlex
import sys
import textwrap
import time

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.agents.settings import AgentSettings
from gameeval_projections.trace import Trace
from support import plan_for, write_game

BOARD = """<body style="margin: 0; background: white; user-select: none">
<div id="marker" style="position: absolute; left: 171px; top: 113px; width: 6px; height: 6px; background: red">
</div>
<script>
const state = { log: [], hit: false, lost: false, points: 0, password: "kumquat-9214-zephyr" };
const log = (...parts) => state.log.push(parts.join(" "));
addEventListener("keydown", (event) => {
  log("key", event.key);
  state.points += event.key === "p" ? 5 : 0;
  state.lost ||= event.key === "q";
  if (event.key === "x") Object.defineProperty(state, "log", { get() { throw Error("vault 7 is open"); } });
});
for (const type of ["mousedown", "mouseup"]) addEventListener(type, (it) => log(type, it.x, it.y, it.button));
addEventListener("wheel", (it) => log("wheel", it.x, it.y, it.deltaX, it.deltaY));
marker.addEventListener("click", () => { state.hit = true; });
</script>"""
CONTROLS = '[controls]\nup = { type = "key", keys = ["ArrowUp"] }\nquit = { type = "key", keys = ["q"] }\n'
HIT = {"type": "click", "x": 173, "y": 115}
# It makes the game's state unreadable.
BREAK = {"type": "key", "keys": ["x"]}


def write_board(folder, tables=CONTROLS, **parts):
    """A click on the red marker wins, and the key q loses."""
    task = 'success = "state.hit"\nfailure = "state.lost"'
    return write_game(folder, BOARD, task=task, tables=tables, **parts)


async def playing(host, game, agent, *, plan=None, **settings):
    trace, episode = Trace(), plan_for(game, **(plan or {}))
    kind = find_agent(agent, episode.game, AgentSettings(**settings))
    assert await play_episode(host.chromium, episode, kind, [trace]) == trace.result
    if kind.close:
        await kind.close()
    return trace


def play(host, game, agent, *, steps=3, seed=1, mode="paused", **settings):
    plan = {"max_steps": steps, "seed": seed, "mode": mode}
    return host.run(playing(host, game, agent, plan=plan, **settings))


def program(folder, source, *arguments):
    """A cmd: agent with this Python source, which may use json, os, sys and time."""
    path = folder / "my agent.py"
    path.write_text("import json, os, sys, time\n" + textwrap.dedent(source))
    return "cmd:" + shlex.join([sys.executable, "-S", "-u", str(path), *map(str, arguments)])


def scripted(*answers):
    class Scripted:
        def __init__(self):
            self.answers = iter(answers)

        def act(self, step):
            return next(self.answers)

    return Scripted


def notes(trace, source):
    return [record.body for record in trace.stream if record.source == source]


def everything(trace):
    return "".join(it.model_dump_json() for it in [trace.header, *trace.steps, *trace.stream, trace.result])


def error_codes(trace):
    return [[error["code"] for error in step["errors"]] for step in notes(trace, "gate")[2:]]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
