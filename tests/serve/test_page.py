"""The play page and the host's page, in a real browser."""

import base64
import json
import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from agents.playing import eventually, program
from serve.serving import PRESS, WIN, code, small_game
from support import gameeval, picture

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=document.title='broken'></script>"


@pytest.fixture
def page(page):
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    assert faults == []


def start(page, address, button="Start"):
    if address:
        page.goto(address)
    page.get_by_role("button", name=button).click()
    expect(page.locator("#tools")).to_be_visible()
    return page.locator("#screen")


def shown(canvas):
    return picture(base64.b64decode(canvas.evaluate("it => it.toDataURL()").partition(",")[2]))


def pointing(page):
    """Moves the mouse to a pixel of the small game's screenshot, which the page shows enlarged."""
    box = page.locator("#screen").bounding_box()
    scale = box["width"] / 200
    return lambda x, y, **options: page.mouse.move(
        box["x"] + (x + 0.5) * scale, box["y"] + (y + 0.5) * scale, **options
    )


def actions(stored):
    return [step.action.model_dump(mode="json", exclude_none=True) for step in stored.trace().steps[1:]]


def test_each_gesture_is_one_step(page, serve, game):
    server = serve(game)
    start(page, server.page)
    keyboard, mouse, point = page.keyboard, page.mouse, pointing(page)
    expected = []

    def makes(kind, **fields):
        expected.append({"type": kind, **fields})

    keyboard.press("ArrowUp"), makes("key", keys=["ArrowUp"])
    keyboard.press("Shift+KeyA"), makes("key", keys=["Shift", "a"])
    keyboard.press("Shift+Digit1"), makes("key", keys=["!"])
    keyboard.press("B"), makes("type", text="B")
    # A quick typist's keys overlap, and none may be typed twice.
    keyboard.down("c"), keyboard.down("d"), keyboard.up("c"), makes("key", keys=["c", "d"])
    keyboard.down("e"), keyboard.up("d"), keyboard.up("e"), makes("key", keys=["e"])
    point(199, 149), mouse.down(), mouse.up(), makes("click", x=199, y=149, button="left", count=1)
    (
        point(0, 0),
        mouse.down(button="right"),
        mouse.up(button="right"),
        makes("click", x=0, y=0, button="right"),
    )
    keyboard.down("Shift"), mouse.down(), mouse.up(), keyboard.up("Shift"), makes("click", keys=["Shift"])
    point(10, 10), mouse.down(), point(90, 50, steps=5), mouse.up(), makes("drag", x=10, y=10, toX=90, toY=50)
    point(10, 10), mouse.down(), point(90, 10, steps=4), point(90, 400), mouse.up()
    makes("drag", toX=90, toY=149, path=[[90, 10]])
    point(20, 30), mouse.wheel(0, 120), makes("scroll", x=20, y=30, dy=120)
    expect(page.locator("#status")).to_contain_text("scroll")
    (
        page.get_by_label("Text to type").fill("Hi there"),
        keyboard.press("Enter"),
        makes("type", text="Hi there"),
    )
    (
        page.get_by_role("button", name="Double").click(),
        point(5, 6),
        mouse.down(),
        mouse.up(),
        makes("click", count=2),
    )
    (
        page.get_by_role("button", name="Point").click(),
        point(7, 8),
        mouse.down(),
        mouse.up(),
        makes("move", x=7, y=8),
    )
    expect(page.get_by_role("button", pressed=True)).to_have_text("Point")
    page.get_by_role("button", name="Keep down").click()
    keyboard.press("z"), makes("key_down", keys=["z"])
    point(9, 9), mouse.down(), mouse.up(), makes("mouse_down", x=9, y=9)
    expect(page.locator("#status")).to_contain_text("Still down: z, left")
    keyboard.press("z"), makes("key_up", keys=["z"])
    point(19, 9), mouse.down(), mouse.up(), makes("mouse_up", x=19, y=9)
    page.get_by_role("button", name="Press").click()
    page.get_by_label("Ticks a step").fill("40")
    page.get_by_role("button", name="Wait").click(), makes("wait", ticks=40)
    expect(page.locator("#left")).to_have_text(str(50 - len(expected)))
    keyboard.press("w", delay=1000), makes("key", keys=["w"])
    expect(page.locator("#outcome")).to_have_text("You won!")

    [stored] = server.episodes()
    played = actions(stored)
    assert [
        {name: it.get(name) for name in wanted} for it, wanted in zip(played, expected, strict=True)
    ] == expected
    assert "path" not in played[9] and played[-1]["ticks"] >= 59
    assert "dblclick 5,6" in stored.trace().result.final_state["log"]
    assert shown(page.locator("#screen")) == picture(
        stored.trace(frames=True).frames[stored.trace().steps[-1].frame]
    )


def test_what_a_game_does_not_take_is_refused_aloud_and_text_stays_text(page, serve, tmp_path):
    top = f'instructions = {json.dumps(MARKUP)}\nallow_keys = ["w", "l"]\nallow_actions = ["key"]'
    server = serve(small_game(tmp_path / "game", top=top), "--player", MARKUP, "--episodes", 3)
    canvas = start(page, server.page)
    expect(page.locator("#instructions")).to_have_text(MARKUP)
    expect(page.locator("#player")).to_have_text(MARKUP)
    page.keyboard.press("q")
    expect(page.locator("#status")).to_have_text("This game does not take the key q. No step was used.")
    canvas.click()
    expect(page.locator("#status")).to_contain_text("takes no click")

    page.reload()
    expect(page.get_by_text("You have a level in progress.")).to_be_visible()
    start(page, None)
    expect(page.locator("#level")).to_have_text("Level 1 of 3")
    first = shown(canvas)
    page.keyboard.press("l"), page.keyboard.press("w")
    expect(page.locator("#outcome")).to_have_text("You lost.")
    start(page, None, "Next level")
    assert shown(canvas) != first
    page.get_by_role("button", name="Give up").click(), page.get_by_role("button", name="Really").click()
    start(page, None, "Next level")
    page.keyboard.press("w")
    expect(page.get_by_text("That was the last level")).to_be_visible()
    ended = [(it.result.status, it.result.steps) for it in server.episodes()]
    assert ended == [("failure", 1), ("truncated", 0), ("success", 1)]
    page.reload()
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    page.goto(server.announced["host"]["page"])
    expect(page.locator("#ended h3")).to_have_text([MARKUP] * 3)
    assert page.locator("img").count() == 0
    page.goto(f"{server.url}/")
    expect(page.get_by_role("heading", name="This address lacks its token")).to_be_visible()


def test_an_answer_that_is_lost_plays_no_action_twice(page, serve, game):
    server = serve(game)
    start(page, server.page)
    page.route("**/actions", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("a"), page.keyboard.press("w")
    expect(page.locator("#outcome")).to_have_text("You won!")
    assert [it["keys"] for it in actions(server.episodes()[0])] == [["a"], ["w"]]


@pytest.mark.parametrize("arguments", [["code-breaker"], ["brick-storm", "--task", "drizzle", "--live"]])
def test_a_scan_of_the_page_finds_only_the_gates_messages(serve, arguments):
    server = serve(*arguments)
    done = gameeval("scan", server.page, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"]) == (0, "clean"), done.stdout
    assert {(it["surface"], it["severity"]) for it in report["findings"]} == {("json", "warning")}, (
        done.stdout
    )
    assert all(re.search(r'fetch\("/v1/(player|episodes)', it["path"]) for it in report["findings"])


def test_the_page_gains_no_global_and_fetches_nothing_of_the_game(page, serve, game):
    names = "Object.getOwnPropertyNames(window)"
    server, bodies = serve(game), []
    page.goto(f"{server.url}/openapi.json")
    blank = set(page.evaluate(names))
    page.on("response", lambda response: bodies.append(response))
    start(page, server.page)
    page.keyboard.press("w")
    expect(page.locator("#outcome")).to_be_visible()
    assert {
        name for name in set(page.evaluate(names)) - blank if not name.startswith("__playwright")
    } == set()
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    assert len(bodies) > 5 and not [it.url for it in bodies if "zebra" in it.text()]


def test_live_play_runs_by_itself_replays_exactly_and_is_kept_apart(page, serve, tmp_path):
    server = serve("brick-storm", "--task", "drizzle", "--live", "--seed", 1)
    canvas = start(page, server.page)
    first = shown(canvas)
    page.keyboard.press("Space")
    page.keyboard.down("ArrowLeft")
    expect(page.locator("#left")).not_to_have_text(re.compile("60|59"))
    assert shown(canvas) != first
    [episode_id] = server.player.get("/v1/player").json()["open"]
    assert code(server.player.submit({"id": episode_id}, PRESS)) == (409, "live_only")

    # With nobody there, the key is released and the game runs on.
    page.goto("about:blank")
    path = f"/v1/episodes/{episode_id}"
    eventually(lambda: server.player.get(path).json()["step"]["receipt"]["releaseInputsConfirmed"])
    tick = server.player.get(path).json()["step"]["observation"]["tick"]
    eventually(lambda: server.player.get(path).json()["step"]["observation"]["tick"] > tick + 30)
    start(page, server.page)
    page.get_by_role("button", name="Give up").click(), page.get_by_role("button", name="Really").click()
    expect(page.locator("#outcome")).to_contain_text("unfinished")
    server.stop()

    [stored] = server.episodes()
    inputs = [(it["type"], *it["keys"]) for it in actions(stored) if it["type"] != "wait"]
    assert inputs == [
        ("key_down", "Space"),
        ("key_up", "Space"),
        ("key_down", "ArrowLeft"),
        ("key_up", "ArrowLeft"),
    ]
    assert (stored.result.mode, stored.result.boundary) == ("live", "clean")
    replay = gameeval("replay", server.out)
    assert replay.returncode == 0 and "1 of 1 episodes are identical" in replay.stdout
    assert gameeval("audit", server.out).returncode == 0
    gameeval(
        "run",
        "brick-storm",
        "--task",
        "drizzle",
        "--seed",
        1,
        "--agent",
        "noop",
        "--max-steps",
        2,
        "--out",
        tmp_path / "ran",
    )
    assert gameeval("report", server.out, tmp_path / "ran", "--out", tmp_path / "report").returncode == 0
    summary = json.loads((tmp_path / "report" / "results.json").read_text())["summary"]
    assert ([row["label"] for row in summary["standings"]], summary["comparisons"]) == (
        ["noop", "player [live]"],
        [],
    )
    page.goto((tmp_path / "report" / "index.html").as_uri())
    expect(page.locator("tr.division")).to_have_text(["Vision only", "Vision only, live"])
    expect(page.locator("td[data-label=Separation]")).to_have_text(["in-process", "remote"])


def test_live_play_takes_the_mouse_and_sends_nothing_but_the_screen(page, serve, tmp_path):
    rule = '[[release]]\nchannel = "observe"\nfields = ["word"]\nwhen = "true"\nsource = "assist"'
    top = 'allow_actions = ["drag", "key"]\nallow_keys = ["w"]'
    server, heard = serve(small_game(tmp_path / "game", top=top, tables=rule), "--live"), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: heard.append(frame)))
    start(page, server.page)
    point = pointing(page)
    point(10, 20), page.mouse.down(), point(50, 60, steps=20), page.mouse.up(), page.keyboard.press("w")
    expect(page.locator("#outcome")).to_have_text("You won!")
    [stored] = server.episodes()
    assert stored.trace().result.final_state["log"] == ["mousedown 10,20", "mouseup 50,60", "keydown w"]
    assert stored.result.boundary == "clean" and heard and "zebra" not in "".join(heard)
    assert gameeval("replay", server.out).returncode == 0


def test_the_host_watches_a_served_episode(page, serve, game):
    server = serve(game)
    page.goto(server.announced["host"]["page"])
    expect(page.locator("#status")).to_have_text("0 of 1 episode played")
    episode = server.player.begin()
    latest = server.player.act(episode, PRESS)["step"]["observation"]["screenshot"]
    expect(page.locator("#playing .facts")).to_have_text("step 1 of 50 · press a")
    eventually(lambda: shown(page.locator("canvas")) == picture(base64.b64decode(latest)))
    server.player.act(episode, WIN)
    expect(page.locator("#ended .facts")).to_contain_text("wonclean")


def started(*arguments, **options):
    command = [sys.executable, "-m", "gameeval", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def test_a_run_in_worker_processes_can_be_watched(page, game, tmp_path):
    source = """
        print('{"type": "key", "keys": ["a"]}')
        while not os.path.exists(sys.argv[1]):
            time.sleep(0.05)
        print('{"type": "key", "keys": ["w"]}')
    """
    agent = program(tmp_path, source, tmp_path / "go")
    with started(
        "run", game, "--agent", agent, "--episodes", 2, "--workers", 2, "--watch", "--json", cwd=tmp_path
    ) as run:
        try:
            page.goto(run.stderr.readline().split()[-1])
            expect(page.locator("#playing .facts")).to_have_text(["step 1 of 50 · press a"] * 2)
            eventually(lambda: [shown(it).size for it in page.locator("canvas").all()] == [(200, 150)] * 2)
        finally:
            (tmp_path / "go").touch()
        assert [it["status"] for it in json.loads(run.communicate()[0])["episodes"]] == ["success"] * 2


def test_play_opens_the_page_and_prints_the_result(page, game, tmp_path, monkeypatch):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.part && mv {opened}.part {opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with started("play", game, "--player", "me", cwd=tmp_path) as play:
        try:
            eventually(opened.exists)
            page.goto(opened.read_text().strip())
            # A key that comes before the level does is played once it has come.
            page.get_by_role("button", name="Start").click(), page.keyboard.press("w")
            expect(page.locator("#outcome")).to_have_text("You won!")
        finally:
            play.send_signal(signal.SIGINT)
        assert re.search(r"me +100%.* clean +remote", play.communicate()[0]) and play.returncode == 0
