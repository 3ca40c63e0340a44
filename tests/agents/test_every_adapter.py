"""The same seed and actions, through every adapter."""

import json

import gymnasium
import pytest

from agents.mcp_client import with_client
from agents.model_server import calling
from agents.playing import notes, play, program, scripted
from gameeval import Session
from gameeval.store.folder import read_run
from gameeval_projections.audit.auditor import examine

pytestmark = pytest.mark.slow

SEED, BUDGET = 3, 200
ECHO = """
    answers = iter(json.loads(sys.argv[2]))
    with open(sys.argv[1], "w") as log:
        for line in sys.stdin:
            log.write(line)
            if json.loads(line)["type"] == "step":
                print(json.dumps(next(answers, None)))
"""


def test_all_adapters_agree_and_none_passes_on_what_is_hidden(host, models, shared_browser, tmp_path):
    solved = play(host, "fog-maze", "solver", steps=BUDGET, seed=SEED)
    keys = ["NoSuchKey", *(step.action.keys[0] for step in solved.steps[1:])]
    actions = [{"type": "key", "keys": [key]} for key in keys]

    def by_agent(agent, **settings):
        return play(host, "fog-maze", agent, steps=BUDGET, seed=SEED, **settings)

    def stored(name):
        return read_run(tmp_path / name).episodes[0].trace(frames=True)

    def by_session(name, send):
        with Session("fog-maze", seed=SEED, out=tmp_path / name, audit=False) as session:
            session.reset()
            heard = [repr(send(session, key)) for key in keys]
        return stored(name), heard

    def by_gym():
        with gymnasium.make("gameeval.gym:gameeval/fog-maze-v1", out=tmp_path / "gym") as env:
            heard = [env.reset(seed=SEED)[1], *(env.step(action)[1:] for action in actions)]
        return stored("gym"), heard

    def by_mcp():
        async def talk(client):
            heard = [await client.list_tools(), await client.call_tool("observe")]
            return [it.model_dump() for it in heard + [await client.call_tool("act", it) for it in actions]]

        heard = with_client(talk, "fog-maze", "--seed", SEED, "--out", tmp_path / "mcp")
        return stored("mcp"), heard

    def anthropic(session, key):
        return session.computer_use({"type": "tool_use", "id": "1", "name": "key", "input": {"text": key}})

    def openai(session, key):
        action = {"type": "keypress", "keys": [key]}
        return session.computer_use({"type": "computer_call", "call_id": "1", "action": action})

    reference = by_agent(scripted(*actions))
    log = tmp_path / "log"
    models.answer(*map(calling, actions))
    plays = {
        "python": (reference, notes(reference, "gate")),
        "cmd": (by_agent(program(tmp_path, ECHO, log, json.dumps(actions))), log.read_text().splitlines()),
        "llm": (by_agent("llm:openai:local", base_url=models.url), models.requests),
        "session": by_session("session", lambda session, key: session.step({"type": "key", "keys": [key]})),
        "anthropic": by_session("anthropic", anthropic),
        "openai": by_session("openai", openai),
        "gym": by_gym(),
        "mcp": by_mcp(),
    }

    assert (reference.result.status, reference.result.invalid_actions) == ("success", 1)
    unseen = [step for step in reference.steps if not step.host.state["chestSeen"]]
    hints = {
        *(event.type for step in reference.steps for event in step.host.events),
        *reference.header.seeds.model_dump().values(),
        "hiddenChest",
        "chestSeen",
        "is not a key name",
    }
    assert len(unseen) > 5
    for name, (trace, heard) in plays.items():
        assert trace.steps == reference.steps, name
        assert notes(trace, "gate") == notes(reference, "gate"), name
        apart = {"usage", "boundary", "checks", "reasons", "check_results", "own_twins", "reach"}
        apart.add("separation")
        assert trace.result.model_dump(exclude=apart) == reference.result.model_dump(exclude=apart), name
        assert examine(trace, None) == [], name
        assert not [hint for hint in hints if hint in repr(heard)], name
        early = repr(heard[: len(unseen) - 1]).replace("observed_effect=None", "")
        assert "observedEffect" not in early, name
        assert "observed_effect" not in early, name
    assert [plays[name][0].result.separation for name in ("gym", "mcp")] == ["in-process", "same-user"]
    assert plays["gym"][0].result.boundary == plays["mcp"][0].result.boundary == "clean"
