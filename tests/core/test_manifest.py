"""A manifest works as people really save it, and a wrong one is told its file, key and cause."""

import json

import pytest

from gameeval_games.catalogue import list_games, load_game
from gameeval_games.files import read_text
from gameeval_projections.errors import InputError
from support import gameeval, write_game


@pytest.fixture
def manifest(tmp_path):
    (folder := tmp_path / "mes jeux é").mkdir()
    return write_game(folder, "", top='instructions = """Déplacez\nle pion."""')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_it_is_read_however_it_was_saved(manifest, encoding, newline):
    clean = load_game(manifest).manifest
    manifest.write_bytes(manifest.read_text(encoding="utf-8").replace("\n", newline).encode(encoding))
    assert load_game(manifest.parent).manifest == clean
    assert clean.instructions == "Déplacez\nle pion."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_empty_file_is_empty_text(tmp_path, encoding, caplog):
    (tmp_path / "prompt.txt").write_bytes("".encode(encoding))
    assert (read_text(tmp_path / "prompt.txt"), caplog.text) == ("", "")


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0", "迷路、です".encode("cp932"), "a = 1".encode("utf-16-le")]
)
def test_an_encoding_is_never_guessed(tmp_path, data):
    (tmp_path / "game.toml").write_bytes(data)
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_text(tmp_path / "game.toml")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"tables": "[[secret]]\npath = 'a'"}, "unknown key secret. Did you mean secrets"),
        ({"top": "Step_Ticks = 3"}, "Did you mean step_ticks"),
        ({"oracle": "step_ticks = 3"}, "belongs in another table"),
        ({"top": "viewport = [9000, 100]"}, r"viewport\[0\].*4096"),
        ({"top": "step_ticks = 0"}, "step_ticks"),
        ({"top": "entry = 'none.html'"}, "entry 'none.html' is not a file"),
        ({"top": "entry = '../index.html'"}, "inside the root"),
        ({"top": "root = 'none'"}, "not a folder"),
        ({"top": 'root = "C:\\Users"'}, "single quotes"),
        ({"top": "allow_keys = ['Upp']"}, "allow_keys.*'Upp' is not a key"),
        ({"top": "start_date = [2024-02-01, 2024-01-01]"}, "ends before it starts"),
        ({"top": "setup = [{type = 'control', name = 'go'}]"}, "control 'go'"),
        ({"task": "success = 'state.n =='"}, r"tasks\[0\].success.*not CEL"),
        ({"task": "success = 'won'"}, "did you mean state.won"),
        ({"task": f"success = '{'(' * 99}true{')' * 99}'"}, "32 levels"),
        ({"task": "max_steps = 'many'"}, r"tasks\[0\].max_steps"),
        ({"oracle": "handles.a = {}"}, "exactly one of"),
        (
            {"tables": "[[release]]\nchannel = 'observe'\nfields = ['a']\nsource = 'screen'"},
            "when is missing",
        ),
        ({"tables": "#" + "x" * 2**20}, "over the limit"),
    ],
)
def test_a_wrong_one_is_refused_with_the_cause(tmp_path, parts, words):
    with pytest.raises(InputError, match=words) as refusal:
        load_game(write_game(tmp_path, "", **parts))
    assert "game.toml" in str(refusal.value)


def test_a_later_format_asks_for_an_upgrade(manifest):
    manifest.write_text("format = 2\nnovelty = true")
    refused = gameeval("run", manifest, "--agent", "noop", cwd=manifest.parent)
    assert refused.returncode == 2
    assert "Upgrade" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_list_names_every_game_and_task():
    games = json.loads(gameeval("list", "--json").stdout)["games"]
    assert [game["name"] for game in games] == list_games()
    assert len(games) == 16
    assert all(len(game["tasks"]) == 5 for game in games)
    assert "find-chest" in gameeval("list").stdout
