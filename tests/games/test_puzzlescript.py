"""A sample of the pack, and its page on scripts of our own. scripts/puzzlescript_play.py plays every task."""

import json
import re
import runpy
import shutil
from dataclasses import replace

import pytest

from gameeval.authoring.check import check_game
from gameeval_games.catalogue import load_game
from gameeval_games.manifest import Manifest
from gameeval_games.puzzlescript import pack, package
from gameeval_games.puzzlescript.index import read_index
from gameeval_games.puzzlescript.solver import solution
from gameeval_projections.errors import EnvError
from support import REPOSITORY, WAIT, code_blocks, gameeval, picture

pytestmark = pytest.mark.slow

PLAY = runpy.run_path(str(REPOSITORY / "scripts" / "puzzlescript_play.py"))
MICROBAN = "puzzlescript/microban"
SAMPLE = {
    "plain": ("microban", "level-1"),
    "again turns": ("lime-rick", "level-2"),
    "action key": ("swapbot", "level-2"),
    "flickscreen": ("atlas-shrank", "level-2"),
    "stray action key": ("the-switch", "level-1"),
    "no undo": ("pants-shirt-cap", "level-3"),
    "player must move": ("pot-wash-panic", "level-2"),
    "random rules": ("mirror-isles", "level-2"),
    "rules at the start": ("hack-the-net", "level-3"),
    "win command": ("closure-demake", "level-1"),
}
SCRIPT = """title Fixture
background_color #000080
{settings}

===
OBJECTS
===

Background
#008000
00000
00000
00000
00000
0000.

Goal
#ffff00

Player
#ff0000 transparent #00000080
00000
00000
00120
00000
00000

Ball
#ffffff

===
LEGEND
===

. = Background
P = Player
G = Goal
B = Ball
Q = Player and Goal

===
COLLISIONLAYERS
===

Background
Goal
Player, Ball

===
RULES
===

{rules}

===
WINCONDITIONS
===

some Ball on Goal

===
LEVELS
===

{level}
"""
COLORS = {(0, 128, 0): ".", (255, 0, 0): "P", (255, 255, 0): "G", (255, 255, 255): "B", (0, 0, 128): " "}
ROLL = "[ > Player | Ball ] -> [ Player | > Ball ]"


def controls(names):
    return [WAIT if name == "wait" else {"type": "control", "name": name} for name in names]


def frames(trace):
    return [picture(trace.frames[step.frame]) for step in trace.steps]


def row(frame, width):
    """The middle row of a fixture's board, of 80 pixels a cell, in the letters of its legend."""
    left = (580 - 80 * width) // 2
    return "".join(COLORS[frame.getpixel((left + 80 * x + 8, 268))] for x in range(width))


def panel(frame):
    return frame.crop((580, 0, 800, 600))


@pytest.fixture
def play(host, tmp_path):
    """Plays a script of our own on the pack's page, with every control offered."""
    game = load_game(MICROBAN)
    shutil.copytree(game.root, tmp_path / "page", ignore=shutil.ignore_patterns("*.txt"))
    game = replace(game, manifest=game.manifest.model_copy(update={"root": str(tmp_path / "page")}))

    def play(level, presses="", rules="", settings=""):
        script = SCRIPT.format(level=level, rules=rules, settings=settings)
        (tmp_path / "page" / "games" / "microban.txt").write_text(script, encoding="utf-8")
        return host.play(game, *controls(presses.split()), task="level-1")

    return play


def test_the_pack_is_listed_with_nothing_fetched(tmp_path):
    done = gameeval("list", "puzzlescript", env={"GAMEEVAL_CACHE": str(tmp_path), "COLUMNS": "200"})
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])
    assert "David Skinner" in done.stdout


def test_the_counts_are_those_of_the_manual():
    games = len(pack.game_names())
    tasks = sum(len(pack.manifest_data(name)["tasks"]) for name in pack.game_names())
    assert games >= 100 and tasks >= 450
    assert f"{tasks} levels of {games} games" in (REPOSITORY / "docs" / "puzzlescript.md").read_text("utf-8")


def test_every_game_has_its_credit_controls_and_budgets():
    for name, facts in read_index().items():
        manifest = Manifest.model_validate(pack.manifest_data(name))
        assert re.fullmatch("[a-z0-9-]+", name)
        assert manifest.fixed_levels and manifest.public_solutions and not manifest.secrets
        assert all(part in manifest.credit for part in (facts["title"], facts["author"], package.PACKAGE.npm))
        for task, level in zip(manifest.tasks, facts["levels"], strict=True):
            moves = solution(name, task.id)
            assert len(moves) == level["moves"] and set(moves) <= set(manifest.controls)
            assert task.max_steps == max(3 * len(moves), 100)
    assert "undo" not in pack.manifest_data("pants-shirt-cap")["controls"]


@pytest.mark.parametrize(("name", "task"), SAMPLE.values(), ids=SAMPLE)
def test_the_recorded_solution_wins(host, name, task):
    game = load_game(f"puzzlescript/{name}")
    assert host.run(PLAY["fault"](host.chromium, game, game.task(task))) is None


def test_the_script_reports_a_task_that_is_not_won(host):
    game = load_game(MICROBAN)
    task = game.task("level-1").model_copy(update={"max_steps": 5})
    assert host.run(PLAY["fault"](host.chromium, game, task)).startswith("truncated after 5 steps")


def test_neither_waiting_nor_another_solution_nor_most_of_the_right_one_wins(host):
    moves = ["wait", *solution("microban", "level-2"), "restart", *solution("microban", "level-1")[:-1]]
    trace = host.play(MICROBAN, *controls(moves), task="level-1", screenshots=False)
    assert (trace.result.success, trace.result.steps) == (False, len(moves))
    assert trace.steps[-1].host.state == {"game": "microban", "won": False, "busy": False}


def test_no_solution_is_served():
    root = pack.root("microban")
    assert {path.suffix for path in root.glob("games/*")} == {".txt"}
    assert [path.name for path in root.rglob("*.json")] == ["engine.json"]
    served = "".join(path.read_text("utf-8") for path in root.rglob("*.*"))
    assert '"solution"' not in served
    # This game's script has its solutions in comments.
    assert "(Moves: " in (package.fetch(package.PACKAGE) / "games/mazezam/script.txt").read_text("utf-8")
    assert "Moves: " not in served


def test_comments_go_and_the_brackets_of_messages_stay():
    script = "a (one (two)\nmessage three) b\nmessage Press (x) :)\n(four)c"
    assert package.without_comments(script) == "a   b\nmessage Press (x) :)\n c"


def test_a_real_level_is_drawn_in_its_own_colours(host):
    [frame] = frames(host.play(MICROBAN, task="level-1"))
    # 6 by 7 cells of 80 pixels, from (50, 20). These are the player's shirt, and the edge of a crate.
    assert frame.size == (800, 600)
    assert frame.getpixel((50 + 2 * 80 + 40, 20 + 3 * 80 + 40)) == (255, 255, 255)
    assert frame.getpixel((50 + 3 * 80 + 8, 20 + 4 * 80 + 8)) == (235, 137, 49)
    assert frame.getpixel((49, 300)) == (0, 0, 0)


def test_layers_show_through_transparent_pixels_at_a_whole_scale(play):
    [frame] = frames(play("Q."))
    across = [frame.getpixel((x, 300)) for x in range(209, 290)]
    shaded = across[49]
    assert shaded == pytest.approx((127, 127, 0), abs=1)
    red, yellow = (255, 0, 0), (255, 255, 0)
    assert across == [(0, 0, 128), *[red] * 32, *[yellow] * 16, *[shaded] * 16, *[red] * 16]
    assert frame.getpixel((369, 339)) == (0, 0, 128)


@pytest.mark.parametrize(
    ("settings", "views"),
    [
        ("flickscreen 3x1", ["GP.", "G.P", "P.B", ".PB"]),
        ("zoomscreen 3x1", ["GP.", ".P.", ".P.", ".PB"]),
    ],
)
def test_the_view_follows_the_player(play, settings, views):
    trace = play("GP...B.", "right right right", settings=settings)
    assert [row(frame, 5) for frame in frames(trace)] == [f" {view} " for view in views]


def test_undo_passes_over_turns_that_changed_nothing_and_takes_back_a_restart(play):
    trace = play("P..", "right right right restart undo undo undo undo")
    rows = ["P..", ".P.", "..P", "..P", "P..", "..P", ".P.", "P..", "P.."]
    assert [row(frame, 3) for frame in frames(trace)] == rows


def test_a_game_can_forbid_undo_restart_and_action(play):
    rules = "[ action Player ] -> win"
    trace = play("P..", "right undo restart action", rules, "noundo\nnorestart\nnoaction")
    assert ([row(frame, 3) for frame in frames(trace)[1:]], trace.result.success) == ([".P."] * 4, False)


def test_the_restart_command_goes_back_to_the_checkpoint(play):
    rules = "late [ Player Goal ] -> checkpoint\n[ > Player | Ball ] -> restart"
    assert row(frames(play("PG.B", "right right right", rules))[-1], 4) == ".P.B"


def test_a_turn_in_which_the_player_must_move_and_does_not_is_cancelled(play):
    trace = play("PBG", "right", ROLL, "require_player_movement")
    assert (row(frames(trace)[-1], 3), trace.result.success) == ("PBG", False)


def test_a_win_ends_the_episode_on_its_own_level(play):
    trace = play("PBG\n\n..P", "right left", ROLL)
    assert (row(frames(trace)[-1], 3), trace.result.success, trace.result.steps) == ("P.B", True, 1)


@pytest.mark.parametrize(
    ("more", "last"),
    [("", "P....B"), (" message Rolling", "P....B"), ("\n[ Ball Goal ] -> cancel", "P..BG.")],
)
def test_again_turns_are_played_out_within_the_step(play, more, last):
    rules = f"random right [ Ball | no Ball ] -> [ | Ball ] again{more}"
    level = "PB..G." if "cancel" in more else "PB...."
    assert row(frames(play(level, "action", rules))[-1], 6) == last


def test_an_endless_chain_is_shown_and_can_be_undone(play):
    rules = "[ Player Goal ] [ stationary Ball | no Goal ] -> [ Player Goal ] [ > Ball | ] again\n[ > Player ] -> again"
    trace = play("B.GP", "left right undo", rules)
    start, looping, ignored, undone = frames(trace)
    assert row(looping, 4)[2:] == row(ignored, 4)[2:] == "P."
    assert panel(looping) != panel(start) and undone == start
    assert trace.result.ticks < 20


def test_text_is_shown_beside_the_level_and_a_message_until_the_next_press(play):
    rules = "late [ Player Goal ] -> message Warm"
    start, told, after = frames(play("message Hello\nPG.", "right right", rules))
    assert panel(start) == panel(after) != panel(told)
    assert panel(start) != panel(frames(play("PG."))[0])


def test_a_fault_of_the_engine_ends_the_episode(play):
    endless = "[ action Player ] [ Ball | no Ball no Player ] -> [ action Player ] [ | Ball ]"
    with pytest.raises(EnvError, match="Iterated too many times"):
        play("PB.", "action", endless)


def test_a_level_passes_check(host):
    game = load_game("puzzlescript/lime-rick")
    report = host.run(check_game(host.chromium, game, [game.task("level-2")]))
    assert {check.name: check.status for check in report.checks if check.status != "pass"} == {
        "varies": "note"
    }


def test_the_manuals_run_is_clean_and_replays(tmp_path):
    page = "".join(code_blocks("docs/puzzlescript.md", "sh"))
    command = re.search(r"^gameeval (run .*)", page, re.MULTILINE)[1].split()
    done = gameeval(*command, "--json", "--out", tmp_path / "run")
    [episode] = json.loads(done.stdout)["episodes"]
    assert (done.returncode, episode["boundary"], episode["success"]) == (0, "clean", False)
    assert gameeval("replay", tmp_path / "run").returncode == 0
