"""Observations at another size or in grey, for each kind of agent."""

import io
import json

import numpy as np
import pytest
from PIL import Image

import gameeval
import support
from agents.mcp_client import told, with_client
from agents.playing import write_board
from gameeval import InputError, Session
from gameeval.gym import GameEnv
from gameeval.store.folder import read_run
from gameeval.store.traces import frame_path
from support import WAIT, picture, write_game

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_browser")]

FINDER = """import io
from PIL import Image

class Finder:
    def start(self, start):
        self.size = tuple(start.viewport)

    def act(self, step):
        image = Image.open(io.BytesIO(step.observation.png))
        assert (image.size, image.mode) == (self.size, "L") == ((50, 40), "L")
        y, x = divmod(image.tobytes().index(min(image.tobytes())), 50)
        return '{"type": "click", "x": %d, "y": %d}' % (x, y)
"""


def recorded(folder):
    """The pictures in the trace of a folder's one episode, and the trace."""
    [stored] = read_run(folder).episodes
    trace = stored.trace()
    return [Image.open(frame_path(stored.folder, step.frame)) for step in trace.steps], trace


@pytest.mark.parametrize("game", ["star-guard", "card-pairs"])
@pytest.mark.parametrize("options", [{}, {"grey": True}, {"resize": "shrink"}, {"render_mode": "rgb_array"}])
def test_the_trace_holds_the_very_pixels_and_they_replay(tmp_path, game, options):
    with GameEnv(game, size=(84, 84), max_steps=3, out=tmp_path / "run", **options) as env:
        env.action_space.seed(1)
        arrays = [env.reset(seed=1)[0], *(env.step(env.action_space.sample())[0] for _ in range(3))]
        assert all(array in env.observation_space for array in arrays)
        assert env.result.boundary == "clean"
        assert env.render() is None or env.render().shape == (480, 640, 3)
    pictures, _ = recorded(tmp_path / "run")
    assert [it.tobytes() for it in pictures] == [array.tobytes() for array in arrays]
    assert arrays[0].shape == (84, 84, 1 if "grey" in options else 3) and arrays[0].std() > 10
    assert support.gameeval("replay", tmp_path / "run").returncode == 0


@pytest.mark.parametrize("game", ["brick-storm", "card-pairs", "tunnel-run"])
def test_a_drawn_picture_is_near_the_shrunk_one_which_is_exact(game):
    def opening(**options):
        with Session(game, seed=1, audit=False, **options) as session:
            return picture(session.reset().observation.png)

    shrunk = opening(size=(97, 61), resize="shrink")
    assert shrunk.tobytes() == opening().resize((97, 61), Image.Resampling.LANCZOS).tobytes()
    assert 0 < np.abs(np.array(opening(size=(97, 61)), int) - np.array(shrunk)).mean() < 8


@pytest.mark.parametrize("size", [(33, 31), (7, 50), (300, 90)])
@pytest.mark.parametrize(("top", "down"), [("", 0), ("touch = true", 0), ("", 301), ('crop = "#part"', 301)])
def test_the_screen_alone_fills_the_picture_and_is_pointed_at_in_it(tmp_path, size, top, down):
    page = f"""<body style="margin: 0; height: 900px"><div id=part style="margin-top: {down}px; height: 150px;
      background: linear-gradient(#00f 50%, #f00 50%)"></div><script>var state; scrollTo(0, {down});
      onpointerdown = (event) => state = [event.x, event.y, innerWidth, devicePixelRatio]</script>"""
    with Session(write_game(tmp_path, page, "state ?? 0", top=top), size=size, max_steps=1) as session:
        seen, (width, height) = np.array(picture(session.reset().observation.png)), size
        assert session.start.viewport == size
        assert (seen[0] == (0, 0, 255)).all() and (seen[-1] == (255, 0, 0)).all()
        assert session.step({"type": "click", "x": width - 1, "y": 0}).receipt.accepted
        x, y, *window = session.result.final_state
    assert 200 - 200 / width - 1 <= x < 200 and y <= 150 / height and window == [200, 1]


def test_a_point_outside_the_picture_is_refused_and_a_controls_is_the_games(tmp_path):
    game = write_board(tmp_path, tables='[controls]\nhit = { type = "click", x = 173, y = 115 }')
    with Session(game, size=(50, 40)) as session:
        session.reset()
        for outside in {"type": "click", "x": 50, "y": 1}, '{"type": "click", "x": 1, "y": 40}':
            assert session.step(outside).errors[0].code == "out_of_bounds"
        session.step({"type": "control", "name": "hit"})
        assert session.result.success


def test_an_agent_of_a_run_gets_it_and_the_baselines_do_not(board, tmp_path):
    (tmp_path / "finder.py").write_text(FINDER)
    agents = ["--agent", f"{tmp_path}/finder.py:Finder", "--agent", "noop", "--max-steps", 2]
    options = ["--observation-size", "50x40", "--grey", "--out", tmp_path / "run", "--json"]
    done = support.gameeval("run", board, *agents, *options)
    assert [(it["status"], it["boundary"]) for it in json.loads(done.stdout)["episodes"]] == [
        ("success", "clean"),
        ("truncated", "clean"),
    ]
    displays = {it.agent == "noop": it.trace().header.display for it in read_run(tmp_path / "run").episodes}
    assert displays[True] is None and displays[False].size == (50, 40)
    assert support.gameeval("replay", tmp_path / "run").returncode == 0
    assert support.gameeval("run", board, *agents, *options[2:]).returncode == 2


def test_what_grey_hides_is_no_longer_on_the_screen(tmp_path):
    # The two colours have the same brightness.
    page = """<body><script>var state = {side: Math.random() < 0.5 ? "left" : "right"};
      document.body.innerHTML = "<p style='height: 40px; background: #000'>";
      document.body.style.background = state.side === "left" ? "#c80000" : "#006600"</script>"""
    rule = '[[release]]\nchannel = "observe"\nfields = ["side"]\nwhen = "true"\nsource = "screen"'
    game = write_game(tmp_path, page, tables=rule)

    def boundary(**options):
        with Session(game, seed=1, max_steps=1, **options) as session:
            session.reset()
            session.step(WAIT)
            return session.result.boundary

    assert [boundary(), boundary(size=(50, 40)), boundary(grey=True)] == ["clean", "clean", "leak"]


def test_grey_alone_keeps_the_size(board):
    with gameeval.Session(board, grey=True) as session:
        image = Image.open(io.BytesIO(session.reset().observation.png))
    assert (image.size, image.mode, image.getextrema()) == ((200, 150), "L", (76, 255))


@pytest.mark.parametrize("wrong", [{"size": (0, 9)}, {"size": "84x84"}, {"grey": "no"}, {"resize": "crop"}])
def test_wrong_options_are_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Session("fog-maze", **wrong)


def test_an_mcp_client_is_told_the_size_and_points_in_it(board, tmp_path):
    async def talk(client):
        assert (await client.list_tools()).tools[1].input_schema["properties"]["x"]["exclusiveMaximum"] == 50
        assert (
            told(await client.call_tool("act", {"type": "click", "x": 43, "y": 30}))["outcome"]["reward"] == 1
        )

    with_client(talk, board, "--observation-size", "50x40", "--out", tmp_path / "run")
    assert {it.size for it in recorded(tmp_path / "run")[0]} == {(50, 40)}


def test_a_cropped_task_stays_clean_at_any_size(tmp_path):
    for number, size in enumerate([None, (4, 4)]):
        game = write_board(tmp_path, top='crop = "#marker"')
        with GameEnv(game, size=size, max_steps=1, out=tmp_path / f"run{number}") as env:
            env.reset()
            env.step(0)
            assert env.result.boundary == "clean"
