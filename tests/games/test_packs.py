"""Listing the catalogue, and packs that another package adds through an entry point."""

import json
import subprocess
import sys

import pytest

from gameeval_games.catalogue import list_games, load_game
from support import gameeval, write_game

pytestmark = pytest.mark.slow

PAGE = "<script>let state = {won: false}; onkeydown = () => { state.won = true }</script>"
SOLVER = """class Solver:
    def __init__(self, task): pass
    def act(self, state): return {"type": "key", "keys": ["a"]}
"""


def install(site, distribution, value):
    (metadata := site / f"{distribution}-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[gameeval.games]\narcade = {value}\n")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on the path, in which a package with two games is installed."""
    site = tmp_path / "site"
    for name in "one_key", "other":
        parts = {"top": 'credit = "By the tests"', "task": 'success = "state.won"\nmax_steps = 3'}
        parts["task"] += "\ndepends_on_luck = true" * (name == "other")
        write_game(site / "my_games" / name, PAGE, files={"solver.py": SOLVER}, **parts)
    (site / "my_games" / "__init__.py").touch()
    install(site, "my_games", "my_games")
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.chdir(tmp_path)
    return site


def result_of(*arguments):
    done = gameeval(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_listing_is_what_the_games_are():
    listed = result_of("list")["games"]
    assert [game["name"] for game in listed] == list_games()
    assert (len(listed), sum(len(game["tasks"]) for game in listed)) == (16, 80)
    for entry in listed:
        game = load_game(entry["name"])
        assert (entry["version"], entry["summary"]) == (game.manifest.version, game.manifest.summary)
        tasks = [[it.id, it.goal, it.max_steps, it.depends_on_luck] for it in game.tasks]
        assert [list(task.values()) for task in entry["tasks"]] == tasks


@pytest.mark.parametrize("code", ["import gameeval.gym", "from gameeval.cli.list import command; command()"])
def test_the_catalogue_is_read_without_loading_a_game_or_a_pack(code):
    script = f"""import sys, gameeval_games.catalogue as catalogue
catalogue.load_game = catalogue.validate = None
{code}
assert not [name for name in sys.modules if "puzzlescript" in name or name.endswith(".npm")]"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_pack_is_listed_and_leaves_the_bundled_list_alone(site):
    games = result_of("list", "arcade")["games"]
    assert [(it["name"], it["credit"]) for it in games] == [
        ("arcade/one-key", "By the tests"),
        ("arcade/other", "By the tests"),
    ]
    assert [it["tasks"][0]["dependsOnLuck"] for it in games] == [False, True]
    assert gameeval("list", "arcade").stdout.count("play*") == 1
    assert len(result_of("list")["games"]) == len(list_games())
    assert "arcade" in gameeval("list").stdout.splitlines()[-1]


def test_its_games_are_played_kept_apart_and_replayed(site, tmp_path):
    games = '["arcade", { game = "crate-shift", tasks = ["two-crates"] }]'
    (tmp_path / "suite.toml").write_text(f'agents = ["fair"]\ngames = {games}')
    summary = result_of("run", "suite.toml", "--out", "run", "--workers", 2)["summary"]
    rows = [(row["label"], row["wins"], [it["game"] for it in row["games"]]) for row in summary["standings"]]
    assert rows == [
        ("fair [assisted]", 1, ["crate-shift"]),
        ("fair [assisted, arcade]", 2, ["arcade/one-key", "arcade/other"]),
    ]
    assert "| arcade/other | By the tests |" in (tmp_path / "run" / "summary.md").read_text()
    assert {it["verdict"] for it in result_of("replay", "run")["episodes"]} == {"identical"}
    assert result_of("run", "arcade", "--agent", "noop", "--dry-run")["episodes"] == 2


def test_a_folder_of_that_name_goes_before_a_pack(site, tmp_path):
    write_game(tmp_path / "arcade", PAGE)
    assert result_of("run", "arcade", "--agent", "noop", "--dry-run")["episodes"] == 1


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["list", "arcad"], "no pack named 'arcad'. Packs: puzzlescript, miniwob, arcade."),
        (["list", "fog-maze"], "It is a game."),
        (["check", "arcade"], "arcade is a pack, so name one of its games"),
        (["check", "arcade/onekey"], "Did you mean arcade/one-key?"),
    ],
)
def test_a_wrong_name_is_explained(site, arguments, error):
    done = gameeval(*arguments)
    assert done.returncode == 2 and error in done.stderr


@pytest.mark.parametrize(
    ("file", "text", "error"),
    [
        ("my_games/__init__.py", "raise OSError('broken')", "arcade cannot be loaded from my_games"),
        ("my_games/other/game.toml", "format = 1", "tasks is missing"),
        ("my_games-1.0.dist-info/entry_points.txt", "[gameeval.games]\narcade = os", "has no games"),
    ],
)
def test_a_broken_pack_is_named_and_harms_nothing_else(site, file, text, error):
    (site / file).write_text(text)
    done = gameeval("list", "arcade")
    assert done.returncode == 2 and error in done.stderr
    assert gameeval("list").returncode == 0


def test_two_packs_of_one_name_are_refused(site):
    install(site, "rival", "rival_games")
    assert "Both my_games and rival_games" in gameeval("list", "arcade").stderr
