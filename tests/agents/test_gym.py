"""The Gymnasium environments."""

import json
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete, MultiDiscrete
from gymnasium.utils.env_checker import check_env

from agents.playing import BREAK, CONTROLS, write_board
from gameeval import EnvError, InputError, list_games
from gameeval.gym import GameEnv
from gameeval_games.catalogue import load_game
from support import write_game

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_browser")]
FOG_MAZE = "gameeval.gym:gameeval/fog-maze-v1"


def make(game, **options):
    return gymnasium.make("gameeval.gym:gameeval/manifest-v1", game=game, **options)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("game", list_games())
def test_gymnasiums_checker_passes(game):
    with gymnasium.make(f"gameeval.gym:gameeval/{game}-v{load_game(game).manifest.version}") as env:
        check_env(env.unwrapped)
        frame, _ = env.reset(seed=1)
        assert len(np.unique(frame[::8, ::8])) > 10
        assert env.step(env.action_space.sample())[-1]["receipt"]["accepted"]


def test_the_id_works_with_no_import_of_ours():
    source = f"import gymnasium; print(gymnasium.make({FOG_MAZE!r}).action_space)"
    assert subprocess.check_output([sys.executable, "-c", source], text=True) == "Discrete(4)\n"


def test_terminated_is_apart_from_truncated(board):
    with make(board, max_steps=2) as env:
        env.reset()
        assert env.step(0)[1:4] == (0, False, False)
        assert env.step(0)[1:4] == (0, False, True)
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)
        env.reset()
        *_, reward, terminated, truncated, info = env.step(1)
        assert (reward, terminated, truncated, info["is_success"]) == (0, True, False, False)
        assert env.unwrapped.result.status == "failure"


@pytest.mark.parametrize(("size", "top"), [((84, 84), ""), ((400, 300), ""), (None, 'crop = "#marker"')])
def test_a_marker_found_in_the_observation_is_hit(tmp_path, size, top):
    with make(write_board(tmp_path, tables="", top=top), size=size) as env:
        frame, _ = env.reset()
        assert frame in env.observation_space
        assert env.action_space == MultiDiscrete(size or (200, 150))
        y, x = np.argwhere(frame[:, :, 1] < 99).mean(axis=0).astype(int)
        assert env.step(np.array([x, y]))[1:4] == (1, True, False)


def test_held_input_and_a_path_are_played_in_the_observations_pixels(board):
    listed = [{"type": kind, "x": 5, "y": 6} for kind in ("mouse_down", "mouse_up")]
    with GameEnv(board, size=(100, 75), actions=listed, max_steps=3) as env:
        env.reset()
        assert [env.step(it)[-1]["receipt"]["releaseInputsConfirmed"] for it in (0, 1)] == [False, True]
        env.step({"type": "drag", "path": [[1, 2], [50, 50], {"x": 10, "y": 20}]})
        log = env.result.final_state["log"]
        assert log == ["mousedown 11 13 0", "mouseup 11 13 0", "mousedown 3 5 0", "mouseup 21 41 0"]


def test_a_task_of_held_keys_alone_has_a_space(tmp_path):
    top = 'allow_actions = ["key_down", "key_up", "wait"]\nallow_keys = ["a"]'
    listed = GameEnv(write_board(tmp_path, tables="", top=top)).actions
    assert listed == [{"type": "wait"}, *({"type": kind, "keys": ["a"]} for kind in ("key_down", "key_up"))]


def test_a_dense_reward_is_paid_only_if_declared(board, tmp_path):
    rule = '[[release]]\nchannel = "reward"\nfields = ["points"]\nwhen = "true"\nsource = "assist"'
    for game, rewards in (board, [0, 0, 0]), (write_board(tmp_path, tables=CONTROLS + rule), [5, 0, 5]):
        with make(game, actions=[{"type": "key", "keys": ["p"]}, {"type": "wait"}]) as env:
            env.reset()
            assert [env.step(action)[1] for action in (0, 1, 0)] == rewards


def test_info_holds_only_what_the_gate_gave():
    with gymnasium.make(FOG_MAZE, render_mode="rgb_array", size=(64, 48)) as env:
        _, info = env.reset(seed=3)
        assert info.keys() == {"tick", "events", "errors", "goal", "instructions", "maxSteps"}
        receipt = {"actionId": "1", "accepted": True, "endTick": 6, "releaseInputsConfirmed": True}
        assert env.step(0)[-1] == {"tick": 6, "receipt": receipt, "events": [], "errors": []}
        assert env.render().shape == (480, 640, 3)
        assert env.unwrapped.result is None


def test_the_step_budget_is_told_and_the_episode_stays_clean(board, tmp_path):
    with GameEnv(board, max_steps=1, out=tmp_path / "run") as env:
        assert env.reset()[1]["maxSteps"] == 1
        env.step(0)
        assert env.result.boundary == "clean"


def test_an_action_outside_the_space_costs_a_step(board):
    with GameEnv(board) as env:
        env.reset()
        for action in -1, 2, 0.5, None, "up", [0, 1], [[0], [0, 1]], {"type": "fly"}:
            assert env.step(action)[-1]["errors"][0]["code"] == "invalid_action"
        with pytest.raises(EnvError):
            env.step(BREAK)


def test_the_usual_space_of_each_kind_of_game():
    assert GameEnv("code-breaker").action_space == Discrete(10)
    assert GameEnv("wire-tangle", size=(64, 48)).action_space == MultiDiscrete([64, 48, 64, 48])
    assert GameEnv("fog-maze").actions[0] == {"type": "control", "name": "up"}


@pytest.mark.parametrize(
    "wrong",
    [{"size": (0, 5)}, {"size": 84}, {"actions": "click"}, {"actions": []}, {"actions": [{"type": "fly"}]}],
)
def test_wrong_options_are_refused(wrong):
    with pytest.raises(InputError):
        GameEnv("fog-maze", **wrong)


@pytest.mark.parametrize("context", [None, "fork", "spawn"])
def test_vectors(board, tmp_path, context):
    options = {"vectorization_mode": "async", "vector_kwargs": {"context": context}} if context else {}
    envs = gymnasium.make_vec("gameeval/manifest-v1", 2, game=board, out=tmp_path / "run", **options)
    try:
        frames, infos = envs.reset(seed=1)
        assert (frames.shape, infos["maxSteps"].tolist()) == ((2, 150, 200, 3), [50, 50])
        assert envs.step(np.array([1, 0]))[2].tolist() == [True, False]
        assert envs.step(np.array([0, 0]))[-1]["tick"].tolist() == [0, 12]
    finally:
        envs.close()
    assert json.loads((tmp_path / "run" / "run.json").read_text())["batches"][0]["episodes"] == 3


# What the keys a and b release. The first environment presses a, and the second b.
RELEASED = {
    "fraction": [1, 1.5],
    "whole": [1.5, 1],
    "word": [0, "none"],
    "digits": [0.5, "2"],
    "flag": [2, True],
    "flags": [True, False],
    "huge": [1, 2**70],
    "list": [3, [1, 1.5]],
}


@pytest.fixture
def releasing(tmp_path):
    page = f"""<script>
    const choices = Object.entries({json.dumps(RELEASED)}), state = {{}};
    addEventListener("keydown", ({{ key }}) => {{
      state.shown = Object.fromEntries(choices.map(([name, pair]) => [name, pair["ab".indexOf(key)]]));
    }});
    </script>"""
    fields = json.dumps([*(f"shown.{name}" for name in RELEASED), "shown.list[*]"])
    rule = f'[[release]]\nchannel = "observe"\nfields = {fields}\nwhen = "true"\nsource = "assist"'
    actions = [{"type": "key", "keys": [key]} for key in "ab"]
    return {"game": write_game(tmp_path, page, tables=rule), "actions": actions}


def test_released_values_are_plain_json_in_one_environment(releasing):
    with GameEnv(**releasing) as env:
        env.reset()
        shown = env.step(0)[-1]["state"]["shown"]
    assert json.dumps(shown) == json.dumps({name: pair[0] for name, pair in RELEASED.items()})


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_vector_changes_no_released_value(releasing, mode):
    envs = gymnasium.make_vec("gameeval/manifest-v1", 2, vectorization_mode=mode, **releasing)
    try:
        envs.reset()
        shown = envs.step(np.array([0, 1]))[-1]["state"]["shown"]
    finally:
        envs.close()
    batched = {name: shown[name].tolist() for name in RELEASED}
    assert batched.pop("huge") == [1, 2**70]
    assert json.dumps(batched) == json.dumps({name: RELEASED[name] for name in batched})
