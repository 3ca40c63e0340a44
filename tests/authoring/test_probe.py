import json

import pytest

from gameeval.authoring.shorthand import read_action_file, read_actions
from gameeval_projections.errors import InputError
from support import gameeval, picture, write_game

PAGE = """<body style="background: red"><script>const state = {n: 0, secret: 7};
onkeydown = () => { state.n++; document.body.style.background = "blue" }</script>"""


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("jump", {"type": "control", "name": "jump"}),
        ("jump@9", {"type": "control", "name": "jump", "ticks": 9}),
        ("Space@12", {"type": "key", "keys": ["Space"], "ticks": 12}),
        ("key:ctrl+s", {"type": "key", "keys": ["Control", "s"]}),
        ("type:a:b@c.org\\n", {"type": "type", "text": "a:b@c.org\n"}),
        ("click:4, 6,right", {"type": "click", "x": 4, "y": 6, "button": "right"}),
        ("drag:1,2,3,4", {"type": "drag", "x": 1, "y": 2, "toX": 3, "toY": 4}),
        ("scroll:1,2,-120", {"type": "scroll", "x": 1, "y": 2, "dy": -120}),
        ("wait", {"type": "wait"}),
        ("wait:30", {"type": "wait", "ticks": 30}),
        ('{"type": "move", "x": 1, "y": 2}', {"type": "move", "x": 1, "y": 2}),
    ],
)
def test_short_forms(text, fields):
    (action,) = read_actions(text, ["jump"])
    assert fields.items() <= action.model_dump(mode="json").items()


@pytest.mark.parametrize(
    "text", ["", "jmup", "click:1", "click:a,b", "move:1,2,3", "wait:0", "{oops", "control:x"]
)
def test_what_is_no_action_is_refused(text):
    with pytest.raises(InputError):
        read_actions(text, ["jump"])


@pytest.mark.parametrize(
    "text", ["# Twice\r\nwait\r\n\r\n wait \r\n", '[\r\n{"type": "wait"},\r\n{"type": "wait"}]']
)
def test_a_file_of_actions_as_notepad_saves_it(tmp_path, text):
    (tmp_path / "moves é.txt").write_bytes(text.encode("utf-8-sig"))
    assert [action.type for action in read_action_file(tmp_path / "moves é.txt", [])] == ["wait", "wait"]


def test_it_gives_state_values_messages_and_screenshots(tmp_path):
    game, out = write_game(tmp_path, PAGE, task='success = "state.n == 2"'), tmp_path / "my shots"
    out.mkdir()
    for name in ("step-009.png", "mine.png"):
        (out / name).touch()
    actions = ["Space@3", "click:999,0", "Space", "Space"]
    done = gameeval(
        "probe", game, *actions, "--eval", "state.n * 2", "--eval", "nope", "--out", out, "--json"
    )
    report = json.loads(done.stdout)
    steps = report["steps"]
    assert (done.returncode, report["status"], report["unplayed"]) == (0, "success", 1)
    assert [(step["tick"], step["state"]["n"]) for step in steps] == [(0, 0), (3, 1), (3, 1), (9, 2)]
    assert [step["values"][0]["value"] for step in steps] == [0, 2, 2, 4]
    assert "nope is not defined" in steps[0]["values"][1]["error"]
    assert steps[2]["errors"][0]["code"] == "out_of_bounds"
    assert steps[1]["message"]["receipt"]["endTick"] == 3 and "secret" not in json.dumps(steps[1]["message"])
    assert sorted(file.name for file in out.iterdir()) == ["mine.png", *(f"step-00{n}.png" for n in range(4))]
    shown = [picture((out / f"step-00{n}.png").read_bytes()).getpixel((9, 9)) for n in (0, 1)]
    assert shown == [(255, 0, 0), (0, 0, 255)]


def test_a_fault_keeps_the_steps_before_it_and_prints_no_escape_codes(tmp_path):
    page = PAGE + "<script>onkeyup = () => { throw Error('\\x1b[2Jboom') }</script>"
    done = gameeval(
        "probe", write_game(tmp_path, page, "state.n ? gone : state"), "wait", "Space", cwd=tmp_path
    )
    assert done.returncode == 3 and "gone is not defined" in done.stderr
    assert "Step 1" in done.stdout and "boom" in done.stdout and "\x1b" not in done.stdout
    assert (tmp_path / "gameeval-probe" / "step-001.png").is_file()


def test_a_wrong_action_is_refused_before_anything_is_played(tmp_path):
    done = gameeval("probe", "fog-maze", "up", "sideways", cwd=tmp_path)
    assert done.returncode == 2 and "sideways" in done.stderr
    assert not list(tmp_path.iterdir())
