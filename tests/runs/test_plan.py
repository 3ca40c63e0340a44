import re
import shlex
import sys

import pytest

import gameeval
from gameeval.runs.dry_run import dry_run
from gameeval.runs.plan import plan_run
from gameeval.store.folder import folder_name
from support import REPOSITORY

SUITE = """format = 1
name = "Café night"
seed = 12
episodes = 3
games = ["..\\\\game.toml", { game = "fog-maze", tasks = ["deep-vault"], episodes = 2, max_steps = 9 }]

[[agents]]
agent = "noop"

[[agents]]
name = "Zoë\u00a0"
agent = "../agent.py:Walker"
agent_timeout = 30
"""


def write_suite(lab, text, encoding="utf-8"):
    (lab.folder / "suites").mkdir()
    (file := lab.folder / "suites" / "night.toml").write_bytes(text.encode(encoding))
    return file


def rows(plan):
    return [(it.agent, it.game, it.task, it.episodes, it.max_steps) for it in plan.batches]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_suite_is_games_by_tasks_by_agents(lab, encoding):
    plan = plan_run(write_suite(lab, SUITE.replace("\n", "\r\n"), encoding))
    assert (plan.name, plan.seed) == ("Café night", "12")
    assert rows(plan) == [
        (agent, *task)
        for agent in ("noop", "Zoë")
        for task in [("fixture", "play", 3, 5), ("fog-maze", "deep-vault", 2, 9)]
    ]
    assert plan.inputs.agents["Zoë"].settings.agent_timeout == 30


def test_flags_outweigh_a_suite(lab):
    settings = gameeval.AgentSettings(agent_timeout=5)
    suite = write_suite(lab, SUITE)
    plan = plan_run(
        suite, ["Zoë", "random"], tasks=["play"], episodes=1, seed=0, max_steps=2, settings=settings
    )
    assert rows(plan) == [("Zoë", "fixture", "play", 1, 2), ("random", "fixture", "play", 1, 2)]
    assert (plan.seed, plan.inputs.agents["Zoë"].settings.agent_timeout) == ("0", 5)


def test_a_suites_command_finds_its_files_beside_the_suite(lab):
    suite = write_suite(lab, f"games = ['fog-maze']\nagents = ['cmd:{sys.executable} bot.py --fast']")
    suite.with_name("bot.py").touch()
    [entrant] = plan_run(suite).inputs.agents.values()
    assert shlex.split(entrant.agent)[1:] == [str(suite.with_name("bot.py")), "--fast"]


def test_the_bundled_suites():
    assert list(plan_run("full").inputs.games) == gameeval.list_games()
    quick = plan_run("quick")
    assert (len(quick.tasks), list(quick.inputs.agents), quick.seed) == (4, ["random", "solver"], None)


def test_the_standard_suite_has_every_game_no_luck_and_the_size_in_the_docs():
    plan = plan_run("standard", ["noop"])
    assert list(plan.inputs.games) == gameeval.list_games()
    assert not any(plan.inputs.games[game].task(task).depends_on_luck for game, task in plan.tasks)
    manual = (REPOSITORY / "docs" / "runs.md").read_text(encoding="utf-8")
    for name in "quick", "standard", "full":
        size = dry_run(plan_run(name, ["noop"]), None, False, None)
        assert re.search(rf"\| `{name}` \|.*\| {size.episodes} \| {size.max_steps:,} \|", manual)


def test_without_a_task_every_task_runs():
    assert [task for _, task in plan_run("fog-maze", ["noop"]).tasks] == [
        "find-chest",
        "deep-vault",
        "closing-fog",
        "two-keys",
        "lever-gates",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("games = ['fog-maze']\nagents = ['noop']\nepisode = 3", "Did you mean episodes?"),
        ("game = ['fog-maze']\nagents = ['noop']", "games is missing"),
        ("format = 2\ngames = ['fog-maze']\nnovel = 1", "Upgrade"),
        ("games = []", "games"),
        ("games = ['fog-maze']", "Give an --agent"),
        ("games = ['fogmaze']\nagents = ['noop']", "Did you mean fog-maze?"),
        ("games = ['game.toml']\nagents = ['noop']", "suites/game.toml"),
        ("games = ['fog-maze', 'fog-maze']\nagents = ['noop']", "twice"),
        ("games = ['fog-maze']\nagents = ['noop', 'noop']", "same name"),
        ("games = [{game = 'fog-maze', tasks = ['swim']}]\nagents = ['noop']", "no task 'swim'"),
        ("games = ['../game.toml']\nagents = ['solver']", "no solver"),
        ("games = ['fog-maze']\nagents = ['noop']\nepisodes = 0", "episodes"),
        ("games = ['fog-maze']\nagents = ['noop']\nepisodes = 999999999999", "limit"),
    ],
)
def test_a_wrong_suite_is_refused_with_the_cause(lab, text, cause):
    with pytest.raises(gameeval.InputError, match=re.escape(cause)):
        plan_run(write_suite(lab, text))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"episodes": 0}, "episodes is 0"),
        ({"max_steps": -1}, "max_steps is -1"),
        ({"workers": 0}, "workers is 0"),
        ({"workers": 10**6}, "from 1 to"),
        ({"seed": ""}, "seed is empty"),
        ({"task": "swim"}, "It has: play"),
        ({"target": "quik"}, "Did you mean quick?"),
        ({"agent": ["noop", "noop"]}, "twice"),
        (
            {"agent": f"cmd:{sys.executable} agent.py --seed=hunter2", "seed": "hunter2"},
            "holds the run's seed",
        ),
    ],
)
def test_wrong_options_are_refused_and_leave_nothing(lab, options, cause):
    with pytest.raises(gameeval.InputError, match=re.escape(cause)):
        gameeval.run(**{"target": lab.game, "agent": "noop"} | options)
    assert not list(lab.folder.glob("runs/*"))


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# To do\n"])
def test_an_empty_file_is_called_empty(lab, text):
    (lab.folder / "suite.toml").write_text(text, encoding="utf-8")
    with pytest.raises(gameeval.InputError, match=r"suite\.toml is empty"):
        plan_run("suite.toml", ["noop"])


def test_folder_names_are_safe_and_distinct():
    names = ["a", "A", "a/b", "a-b", "../..", "..", "con", "日本", "x" * 300, "x" * 301, "cmd:python a.py"]
    folders = [folder_name(name) for name in names]
    assert len({folder.lower() for folder in folders} - {"con"}) == len(names)
    assert all(re.fullmatch(r"[a-z0-9_~-]{1,50}", folder) for folder in folders)
