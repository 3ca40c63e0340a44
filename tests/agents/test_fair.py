"""`--agent fair` is given the state without its unrevealed secrets."""

import json

import pytest

from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval_games.catalogue import load_game
from gameeval_projections import Policy
from gameeval_projections.errors import InputError
from gameeval_projections.redaction import without_secrets
from support import gameeval, plan_for, write_game

PAGE = """<script>const state = {presses: 0, code: 7, cards: [{face: "a"}, {face: "b"}]};
onkeydown = () => { state.cards[0].up = true; state.presses += 1 }</script>"""
SECRETS = """[[secrets]]
path = "code"
revealed_when = "state.presses >= 2"
[[secrets]]
path = "cards[*].face"
revealed_when = "has(item.up)"
"""
PLAYER = """import json, pathlib
class {name}:
    def __init__(self, task): pass
    def act(self, state):
        with pathlib.Path(__file__).with_suffix(".log").open("a") as log:
            print(json.dumps(state), file=log)
        state.get("cards", []).clear()
        return {{"type": "key", "keys": ["a"]}}
"""
FAIR, SOLVER = {"fair.py": PLAYER.format(name="FairPlayer")}, {"solver.py": PLAYER.format(name="Solver")}
TASK = 'success = "state.presses == 3 && size(state.cards) == 2"'


def play(host, game):
    return host.run(play_episode(host.chromium, plan_for(game), find_agent("fair", load_game(game))))


def states(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


@pytest.mark.parametrize(
    ("secrets", "state", "expected"),
    [
        ({"a.b": "false"}, {"a": {"b": 1, "c": 2}}, {"a": {"c": 2}}),
        ({"a": "tick >= 5"}, {"a": [1]}, {"a": [1]}),
        ({"a": "tick >= 6"}, {"a": [1]}, {}),
        ({"a[*]": "item % 2 == 0"}, {"a": [1, 2, 3, 5]}, {"a": [None, 2]}),
        ({"a[*][*]": "item > 1"}, {"a": [[1, 2], [1]]}, {"a": [[None, 2], []]}),
        ({"a[0]": "false"}, {"a": [1, None]}, {"a": [None, None]}),
        # Each condition reads the whole state, and one that hides outweighs one that reveals.
        ({"a": "false", "b": "state.a == 1"}, {"a": 1, "b": 2}, {"b": 2}),
        ({"a": "true", "a.b": "false"}, {"a": {"b": 1}}, {"a": {}}),
        ({"a": "false", "a.b": "true"}, {"a": {"b": 1}}, {}),
        ({"a.b": "state.a.seen"}, {"a": None}, {"a": None}),
    ],
)
def test_what_is_left_of_a_state(secrets, state, expected):
    policy = Policy(secrets=[{"path": path, "revealed_when": when} for path, when in secrets.items()])
    before = json.dumps(state)
    assert without_secrets(policy, state, 5) == expected
    assert json.dumps(state) == before


def test_it_gets_each_secret_only_once_that_is_revealed(host, tmp_path):
    result = play(host, write_game(tmp_path, PAGE, task=TASK, tables=SECRETS, files=FAIR | SOLVER))
    assert (result.status, result.boundary) == ("success", "assisted")
    turned = [{"face": "a", "up": True}, {}]
    assert states(tmp_path / "fair.log") == [
        {"presses": 0, "cards": [{}, {}]},
        {"presses": 1, "cards": turned},
        {"presses": 2, "code": 7, "cards": turned},
    ]


def test_what_is_visible_goes_to_it_and_not_into_the_trace(host, tmp_path):
    oracle = 'visible = "state.presses * 10"'
    result = play(host, write_game(tmp_path, PAGE, oracle=oracle, task=TASK, tables=SECRETS, files=FAIR))
    assert [state["visible"] for state in states(tmp_path / "fair.log")] == [0, 10, 20]
    assert "visible" not in result.final_state


@pytest.mark.parametrize(
    ("parts", "error"),
    [
        ({"tables": '[[secrets]]\npath = "code"\nrevealed_when = "state.absent"'}, "revealed_when"),
        ({"oracle": 'visible = "absent"'}, "oracle.visible failed"),
        ({"oracle": 'visible = "1"', "state": "({visible: 1})"}, "no key named visible"),
    ],
)
def test_it_gets_nothing_if_the_manifest_fails(host, tmp_path, parts, error):
    result = play(host, write_game(tmp_path, PAGE, files=FAIR, **parts))
    assert result.status == "env_error" and error in result.error
    assert not (tmp_path / "fair.log").exists()


def test_the_solver_serves_only_where_nothing_is_secret(host, tmp_path):
    assert play(host, write_game(tmp_path, PAGE, task=TASK, files=SOLVER)).success
    with pytest.raises(InputError, match=r"no fair player.*FairPlayer in .*fair\.py"):
        find_agent("fair", load_game(write_game(tmp_path, PAGE, tables=SECRETS, files=SOLVER)))


def test_a_run_is_not_resumed_with_another_fair_player(tmp_path):
    game = write_game(tmp_path, PAGE, task=TASK, tables=SECRETS, files=FAIR)
    command = ["run", game, "--agent", "fair", "--agent", "random", "--out", tmp_path / "run", "--json"]
    [_, row] = json.loads(gameeval(*command).stdout)["summary"]["standings"]
    assert (row["label"], row["baseline"]) == ("fair [assisted]", "fair")
    (tmp_path / "fair.py").write_text(FAIR["fair.py"] + "# better")
    assert "the agent fair has changed, in fixture/fair.py" in gameeval(*command).stderr
