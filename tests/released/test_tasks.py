"""The released tasks of the bundled games play as they did, and runs of them outlive new tasks and secrets.

tasks.json has a digest of a solver's and a random agent's episode of each. Never change one.
"""

import json
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from gameeval._util.hashing import hash_json
from gameeval.agents.kinds import find_agent
from gameeval.agents.play import play_episode
from gameeval.results.collect import entries_of
from gameeval.results.summary import summarize
from gameeval.store.folder import read_run
from gameeval.store.revisions import describe_game, game_change
from gameeval_games.catalogue import list_games, load_game
from gameeval_games.history import read_history
from gameeval_projections import Secret
from gameeval_projections.trace import Trace
from support import REPOSITORY, gameeval, plan_for

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
DIGESTS = json.loads((HERE / "tasks.json").read_text(encoding="utf-8"))
RELEASED = read_run(HERE / "format-1").manifest
SCRIPT = runpy.run_path(str(REPOSITORY / "scripts" / "game_history.py"))


def digest(trace):
    steps = [[it.action and it.action.model_dump(exclude_defaults=True), it.host.state] for it in trace.steps]
    return hash_json([steps, trace.result.status, trace.result.score, trace.result.progress])[:16]


@pytest.mark.parametrize("name", DIGESTS)
def test_a_released_task_has_its_levels_and_scores(host, name):
    game, now = load_game(name), {}
    for task, agents in DIGESTS[name].items():
        for agent in agents:
            plan, trace = plan_for(game, task, "before", screenshots=False), Trace()
            host.run(play_episode(host.chromium, plan, find_agent(agent, game), [trace]))
            now.setdefault(task, {})[agent] = digest(trace)
    assert now == DIGESTS[name]


def test_the_history_has_the_games_as_they_are():
    games = [load_game(name) for name in list_games()]
    assert SCRIPT["updated"](read_history(), games) == read_history(), "Run scripts/game_history.py."


def edited(game, **changes):
    return replace(game, manifest=game.manifest.model_copy(update=changes))


def test_the_history_of_a_game_ends_when_its_version_is_raised():
    history = SCRIPT["updated"](read_history(), [edited(load_game("fog-maze"), version=2)])
    assert len(read_history()["fog_maze/game.js"]) > 1 == len(history["fog_maze/game.js"])


@pytest.mark.parametrize("record", RELEASED.games, ids=lambda record: record.name)
def test_a_released_game_is_the_same_game_until_what_it_had_changes(record):
    game = load_game(record.name)
    first, *others = game.manifest.tasks
    more = {"tasks": [first, *others, first], "secrets": [*game.manifest.secrets, Secret(path="new")]}
    assert game_change(record, game) is None
    assert game_change(record, edited(game, **more)) is None
    shorter = first.model_copy(update={"max_steps": 1})
    for changes in {"tasks": [shorter, *others]}, {"instructions": "Other."}, {"version": 2}:
        assert "has changed" in game_change(record, edited(game, **changes))
    unknown = record.model_copy(update={"files": dict.fromkeys(record.files, "0" * 64)})
    assert "the file" in game_change(unknown, game)


def test_an_edit_to_a_bundled_file_is_still_a_change(tmp_path):
    game = load_game("fog-maze")
    copy = edited(game, root=str(shutil.copytree(game.root, tmp_path / "games")))
    assert game_change(RELEASED.game("fog-maze"), copy) is None
    with (copy.root / "fog_maze" / "game.js").open("a") as file:
        file.write(";")
    assert "fog_maze/game.js" in game_change(RELEASED.game("fog-maze"), copy)


def test_a_game_that_is_not_bundled_may_not_gain_a_secret(tmp_path):
    game = replace(load_game("fog-maze"), path=tmp_path / "game.toml")
    assert "policy" in game_change(describe_game(game), edited(game, secrets=[*game.manifest.secrets] * 2))


def begun(folder, name, games):
    """The released run, as if it had planned every task that these games then had."""
    shutil.copytree(HERE / "format-1", folder)
    for episodes in (folder / "episodes").glob("*/*"):
        if episodes.name not in games:
            shutil.rmtree(episodes)
    batches = [
        batch.model_copy(update={"task": task})
        for batch in RELEASED.batches
        if batch.game in games
        for task in DIGESTS[batch.game]
    ]
    update = {"name": name, "batches": batches, "games": [it for it in RELEASED.games if it.name in games]}
    update["vettings"] = [it for it in RELEASED.vettings if it.game in games]
    (folder / "run.json").write_text(RELEASED.model_copy(update=update).model_dump_json())
    flags = ["--agent", "solver", "--agent", "random", "--episodes", 1, "--max-steps", batches[0].max_steps]
    return ["run", name, *flags, "--out", folder, "--json"]


def test_a_run_of_a_whole_game_goes_on_with_the_tasks_that_it_had(tmp_path):
    command = begun(tmp_path / "run", "fog-maze", ["fog-maze"])
    for flags, tasks in ([], 3), (["--extend"], 5), ([], 5):
        done = gameeval(*command, *flags)
        assert done.returncode == 0, done.stderr
        assert ("without 2 tasks" in done.stderr) == (tasks == 3)
        assert sorted(it["boundary"] for it in json.loads(done.stdout)["episodes"]) == [
            *["assisted"] * tasks,
            *["clean"] * tasks,
        ]


def test_a_new_task_that_is_asked_for_by_name_is_not_dropped(tmp_path):
    command = begun(tmp_path / "run", "fog-maze", ["fog-maze"])
    named = [word for task in load_game("fog-maze").tasks[:4] for word in ("--task", task.id)]
    assert "it does not have the task" in gameeval(*command, *named).stderr


def test_a_run_of_the_full_suite_goes_on_with_the_games_that_it_had(tmp_path):
    command = begun(tmp_path / "run", "full", list(DIGESTS))
    size = json.loads(gameeval(*command, "--dry-run").stdout)
    assert (size["episodes"] + size["kept"], size["kept"]) == (2 * 36, 2 * 12)
    assert "without 44 tasks" in size["warnings"][0]


def test_a_released_run_is_paired_with_a_new_one(tmp_path):
    [batch] = [it for it in RELEASED.batches if (it.agent, it.game) == ("solver", "fog-maze")]
    flags = ["--task", batch.task, "--max-steps", batch.max_steps, "--seed", RELEASED.seed]
    assert gameeval("run", "fog-maze", "--agent", "fair", *flags, "--out", tmp_path / "new").returncode == 0
    summary = summarize(entries_of(read_run(HERE / "format-1"), read_run(tmp_path / "new")))
    assert [it.pairs for it in summary.comparisons if "fair" in it.first + it.second] == [1, 1]
