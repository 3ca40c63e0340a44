"""What docs/architecture.md says of the code's shape. import-linter checks the layers."""

import ast
import json
import re
import subprocess
import sys
from collections import Counter

import pytest

import gameeval
from gameeval._util.exit_codes import error_ending, exit_code
from gameeval.agents import kinds
from gameeval.agents.player import Player
from gameeval.engine.episode import Episode
from gameeval.results.exports import EXPORTS
from gameeval_projections import Finding
from gameeval_projections.audit.message_checks import MESSAGE_CHECKS, MessageCheck
from gameeval_projections.trace import Trace
from support import REPOSITORY, WAIT, plan_for, write_game

RUNNER = REPOSITORY / "runner" / "gameeval"
PAGE = "<p>Guess</p><script>var state = {word: 'zebrafish', keys: 0}; onkeydown = () => state.keys++</script>"
SECRET = '[[secrets]]\npath = "word"'


def test_at_most_five_modules_lie_directly_in_the_package():
    assert len(list(RUNNER.glob("*.py"))) <= 5


def test_the_map_has_every_package():
    page = (REPOSITORY / "docs" / "architecture.md").read_text(encoding="utf-8")
    packages = {file.parent.name for file in RUNNER.glob("*/__init__.py")}
    assert packages - set(re.findall(r"`(\w+)/?`", page)) == set()


def test_no_two_public_classes_share_a_name():
    files = [*RUNNER.rglob("*.py"), *(REPOSITORY / "projections").rglob("*.py")]
    nodes = (node for file in files for node in ast.parse(file.read_bytes()).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef) and node.name[0] != "_")
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(("code", "unwanted"), [("", "playwright"), ("gameeval.run", "typer")])
def test_an_import_loads_no_more_than_it_needs(code, unwanted):
    program = f"import sys, gameeval\n{code}\nsys.exit({unwanted!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_view_offers_only_the_gates_messages_and_records_what_it_sends(host, tmp_path):
    async def play():
        trace = Trace()
        async with Episode(
            host.chromium, plan_for(write_game(tmp_path, PAGE, tables=SECRET)), [trace]
        ) as episode:
            await episode.view.step(WAIT)
            offered = {name: getattr(episode.view, name) for name in dir(episode.view) if name[0] != "_"}
            episode.view.send("careless", {"hint": "It is zebrafish."})
            return offered, trace.stream[-1], await episode.finish()

    offered, sent, result = host.run(play())
    assert set(offered) == {
        "start",
        "latest",
        "outcome",
        "progress_reward",
        "step",
        "send",
        "receive",
        "store_frame",
    }
    assert "zebrafish" not in repr(offered)
    assert (sent.direction, sent.source, result.boundary) == ("to_agent", "careless", "leak")


def test_a_new_kind_of_agent_a_new_check_and_a_new_export_each_need_one_entry(tmp_path, monkeypatch, request):
    class Presser(Player):
        async def act(self, step):
            return {"type": "key", "keys": ["a"]}

    class PresserSpec(kinds.AgentSpec):
        usage, is_portable = "presser", False

        def factory(self, game, settings):
            return lambda _: Presser()

    class NoSecondStep(MessageCheck):
        name = "no-second-step"

        def see_message(self, message, step):
            if message.step == 2:
                yield Finding(check=self.name, channel="test", path="step", step=2, reason="It came.")

    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, PresserSpec])
    monkeypatch.setitem(EXPORTS, "steps.json", lambda entries, *_: json.dumps([entries[0].result.steps]))
    MESSAGE_CHECKS.append(NoSecondStep)
    request.addfinalizer(MESSAGE_CHECKS.pop)
    run = gameeval.run(
        write_game(tmp_path, PAGE), "presser", max_steps=2, out=tmp_path / "run", show_state=True
    )

    [episode] = run.episodes
    assert episode.final_state["keys"] == 2
    assert (episode.boundary, episode.checks[-1]) == ("leak", "no-second-step")
    assert (run.out / "steps.json").read_text() == "[2]"


@pytest.mark.parametrize(
    ("endings", "code"),
    [
        ([], 0),
        (["clean", "assisted", None], 0),
        (["inconclusive", "pass"], 3),
        (["unfinished", "leak"], 1),
        ([error_ending(gameeval.InputError()), "undecided"], 2),
        ([error_ending(gameeval.EnvError())], 3),
    ],
)
def test_the_gravest_ending_decides_the_exit_code(endings, code):
    assert exit_code(*endings) == code


def test_the_help_shows_no_type_beside_a_switch():
    done = subprocess.run(
        [sys.executable, "-m", "gameeval", "scan", "--help"], capture_output=True, text=True
    )
    assert "--strict" in done.stdout and "bool" not in done.stdout.lower()
