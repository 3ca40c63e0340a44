"""Reports of real runs: leaks on the timeline, a model's reply, and what --public omits."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from gameeval.report.site import write_report
from gameeval.store.folder import read_run
from results.made import SEED, found_in
from results.pages import texts
from support import gameeval, write_game

pytestmark = pytest.mark.slow

# The word is hidden until the fourth key. Every hidden value says "canary".
PAGE = """<body style="margin:0;background:#246;color:white"><h1 id="sign">0</h1><script>
const word = "canary-word-" + crypto.getRandomValues(new Uint32Array(1))[0];
const state = { word, keys: 0, shown: false, hint: word.slice(-3) % 7, "canary-key": "canary-value" };
addEventListener("keydown", () => {
  state.shown = ++state.keys >= 4;
  sign.textContent = state.shown ? word : state.keys;
  throw new Error("canary-exception");
});
</script>"""
SECRET = '[[secrets]]\npath = "word"\nrevealed_when = "state.shown"\n'
RELEASE = '[[release]]\nchannel = "observe"\nfields = ["{}"]\nwhen = "state.keys >= {}"\nsource = "screen"\n'
AGENTS = """
class Presser:
    def act(self, step):
        return {"type": "key", "keys": ["a"]}

class Parrot:
    def act(self, step):
        told = step.observation.state
        return {"type": "type", "text": told["word"]} if told else {"type": "key", "keys": ["a"]}

class Crasher:
    def act(self, step):
        raise RuntimeError("canary-crash")
"""
SOLVER = """
class Solver:
    def __init__(self, task):
        pass

    def act(self, state):
        return {"type": "type", "text": state["word"]}
"""


KEY = '{"type": "key", "keys": ["a"]}'


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        message = {"role": "assistant", "content": next(self.server.replies)}
        reply = {"id": "1", "object": "chat.completion", "created": 1, "model": "mock"}
        reply["choices"] = [{"index": 0, "finish_reason": "stop", "message": message}]
        reply["usage"] = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


def play(folder, tables, *arguments):
    files = {"agents.py": AGENTS} | ({"solver.py": SOLVER} if "solver" in arguments else {})
    game = write_game(folder, PAGE, task="max_steps = 6", tables=SECRET + tables, files=files)
    out = folder / f"run-{SEED}"
    done = gameeval("run", game, "--seed", SEED, "--out", out, *arguments, cwd=folder)
    assert done.returncode in (0, 1), done.stderr
    return out


def play_model(folder, replies, *arguments):
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.replies = itertools.cycle(replies)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = ["--agent", "llm:openai-chat:mock", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
        run = play(folder, "", *model, "--reply", "text", *arguments)
        server.shutdown()
    return run


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    others = ["--agent", "agents.py:Presser", "--agent", "agents.py:Crasher", "--agent", "solver"]
    return play_model(tmp_path_factory.mktemp("sound"), ['Let me look first.\n{"type": "wait"}'], *others)


@pytest.fixture(scope="module")
def batched(tmp_path_factory):
    """Twice over: a reply with no action, and one with two."""
    replies = ["I wonder.", f"Twice.\n{KEY}\n{KEY}"]
    return play_model(tmp_path_factory.mktemp("batched"), replies, "--actions-per-reply", "2")


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    agents = ["--agent", "agents.py:Presser", "--agent", "agents.py:Parrot"]
    return play(tmp_path_factory.mktemp("leaky"), RELEASE.format("word", 2), *agents, "--allow-leak")


def leak_marks(page):
    return [mark.get_attribute("title") for mark in page.locator(".lane[data-mark=leak] .mark").all()]


def test_the_models_reply_and_spending_are_shown(page, visit, sound):
    visit(sound, episode=0, step=1)
    expect(page.locator("[data-part=reply] pre")).to_have_text('Let me look first. {"type": "wait"}')
    expect(page.locator("#leaderboard")).to_contain_text("660 tokens")
    assert leak_marks(page) == []


@pytest.mark.parametrize("public", [False, True])
def test_a_refusal_says_why_and_a_later_action_points_to_its_reply(page, visit, batched, public):
    visit(batched, episode=0, step=0, public=public)
    expect(page.locator(".answer")).to_contain_text("reply was refused.")
    assert page.locator("[data-part=addition]").count() == 0
    for reply in "Twice.", "It was last asked at step 1.", "I wonder.":
        page.keyboard.press("ArrowRight")
        expect(page.locator("[data-part=reply]")).to_contain_text(reply)


def test_trajectories_hold_what_agents_saw_and_no_secret(sound, batched, leaky, tmp_path):
    file, runs = tmp_path / "train.jsonl", [sound, batched, leaky]
    done = gameeval("export", *runs, "--trajectories", file, "--labels")
    assert (
        "3 episodes. Left out: 1 with no valid action, 1 assisted (see --assisted), 2 with a" in done.stdout
    )
    text = file.read_text()
    replies = [
        [(it["content"], it.get("weight")) for it in json.loads(line)["messages"][2::2]]
        for line in text.splitlines()
    ]
    assert replies == [
        [('Let me look first.\n{"type": "wait"}', None)] * 6,
        [(KEY, None)] * 6,
        [("I wonder.", 0), (f"Twice.\n{KEY}\n{KEY}", None)] * 2,
    ]
    seeds = read_run(sound).episodes[0].trace().header.seeds.model_dump().values()
    assert [it for it in ("canary", "was refused", SEED, *seeds, str(sound.parent)) if it in text] == []


@pytest.mark.parametrize("public", [False, True])
def test_a_leak_is_marked_from_its_first_step_until_the_reveal(page, visit, leaky, public):
    visit(leaky, episode=0, public=public)
    assert leak_marks(page) == ["leak, steps 2 to 3"]
    for step in 2, 3, 2:
        expect(page.locator(".timeline output")).to_have_text(f"step {step} of 6")
        expect(page.locator(".leaks .alert").first).to_contain_text("observe")
        page.keyboard.press("l")
    assert page.locator("[data-side=host]").count() == (not public)


def test_a_renamed_hint_that_only_twins_find_is_marked(page, visit, tmp_path):
    run = play(tmp_path, RELEASE.format("hint", 1), "--agent", "agents.py:Presser", "--allow-leak")
    visit(run, episode=0)
    assert leak_marks(page) == ["leak, steps 1 to 3"]
    expect(page.locator(".leaks")).to_contain_text("found by twins")


def test_a_run_that_a_leak_stopped_says_so(page, visit, tmp_path):
    visit(play(tmp_path, RELEASE.format("word", 0), "--agent", "noop"))
    expect(page.locator("#leaderboard .badge")).to_have_text("leak")


def test_every_field_that_leaked_at_a_step_is_named_and_comes_first(page, visit, tmp_path):
    cards = "Array.from({ length: 9 }, (_, n) => ({ face: word + n * 1111111, up: n === 0 }))"
    script = PAGE.replace("keys: 0,", f"keys: 0, counts: Array(40).fill(0), cards: {cards},")
    tables = '[[secrets]]\npath = "cards[*].face"\nrevealed_when = "item.up"\n'
    tables += RELEASE.format('counts[*]", "cards[*].face', 2)
    game = write_game(tmp_path, script, task="max_steps = 3", tables=tables, files={"agents.py": AGENTS})
    gameeval("run", game, "--agent", "agents.py:Presser", "--allow-leak", "--out", "run", cwd=tmp_path)
    page.set_viewport_size({"width": 1440, "height": 900})
    visit(tmp_path / "run", episode=0)
    hidden = [f"cards[{number}].face" for number in range(1, 9)]
    expect(page.locator(".leaks code").first).to_have_text(
        f"observe · observation.state.{{{', '.join(hidden)}}}"
    )
    assert texts(page.locator("[data-leaked] .key")) == [f"observation.state.{path}" for path in hidden]
    expect(page.locator("[data-leaked]").first).to_be_in_viewport()


@pytest.fixture(scope="module")
def assisted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assisted")
    rule = RELEASE.format("word", 0).replace('"screen"', '"assist"')
    return play(folder, rule, "--agent", f"{folder}/agents.py:Presser", "--agent", "agents.py:Parrot")


def test_no_file_of_a_public_report_holds_host_state_or_a_seed(sound, leaky, assisted, tmp_path):
    runs = [read_run(run) for run in (sound, leaky, assisted)]
    episodes = [episode for run in runs for episode in run.episodes]
    assert {it.result.boundary for it in episodes} == {"clean", "leak", "assisted"}
    seeds = {seed for it in episodes for seed in it.trace().header.seeds.model_dump().values()}
    canaries = [f"canary-{kind}" for kind in ("word", "key", "value", "exception", "crash")]
    secrets = [*canaries, SEED, *seeds, *(str(run.path.parent) for run in runs)]

    def found(public):
        out = write_report(runs, tmp_path / "site", public).page.parent
        return found_in(out, [*secrets, *(it.record.world for it in episodes)])

    assert found(public=False) == secrets
    assert found(public=True) == []
