"""Reports of real runs: leaks on the timeline, a model's reply, and what --public omits."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from gameeval.report.site import write_report
from gameeval.store.folder import read_run
from results.made import SEED, entries, files_of, write_run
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


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        message = {"role": "assistant", "content": 'Let me look first.\n{"type": "wait"}'}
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


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = ["--agent", "llm:openai-chat:mock", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
        others = ["--agent", "agents.py:Presser", "--agent", "agents.py:Crasher", "--agent", "solver"]
        run = play(tmp_path_factory.mktemp("sound"), "", *model, "--reply", "text", *others)
        server.shutdown()
    return run


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    agents = ["--agent", "agents.py:Presser", "--agent", "agents.py:Parrot"]
    return play(tmp_path_factory.mktemp("leaky"), RELEASE.format("word", 2), *agents, "--allow-leak")


def leak_marks(page):
    return [mark.get_attribute("title") for mark in page.locator(".lane[data-mark=leak] .mark").all()]


def test_the_models_reply_and_spending_are_shown(page, visit, sound):
    visit(sound, address="#episode=0&step=1")
    expect(page.locator("[data-part=reply] pre")).to_have_text('Let me look first. {"type": "wait"}')
    expect(page.locator("#leaderboard")).to_contain_text("660 tokens")
    assert leak_marks(page) == []


@pytest.mark.parametrize("public", [False, True])
def test_a_leak_is_marked_from_its_first_step_until_the_reveal(page, visit, leaky, public):
    visit(leaky, address="#episode=0", public=public)
    assert leak_marks(page) == ["leak, steps 2 to 3"]
    for step in 2, 3, 2:
        expect(page.locator(".timeline output")).to_have_text(f"step {step} of 6")
        expect(page.locator(".leaks .alert").first).to_contain_text("observe")
        page.keyboard.press("l")
    assert page.locator("[data-side=host]").count() == (not public)


def test_a_renamed_hint_that_only_twins_find_is_marked(page, visit, tmp_path):
    run = play(tmp_path, RELEASE.format("hint", 1), "--agent", "agents.py:Presser", "--allow-leak")
    visit(run, address="#episode=0")
    assert leak_marks(page) == ["leak, steps 1 to 3"]
    expect(page.locator(".leaks")).to_contain_text("found by twins")


def test_a_run_that_a_leak_stopped_says_so(page, visit, tmp_path):
    visit(play(tmp_path, RELEASE.format("word", 0), "--agent", "noop"))
    expect(page.locator("#leaderboard .badge")).to_have_text("leak")


def test_no_file_of_a_public_report_holds_host_state_or_a_seed(sound, leaky, tmp_path):
    again = write_run(
        tmp_path / f"again-{SEED}", entries("solver", [{"reasons": ["canary-reason"]}], "fixture", "play")
    )
    runs = [read_run(run) for run in (sound, leaky, again)]
    seeds = {
        seed for run in runs for it in run.episodes for seed in it.trace().header.seeds.model_dump().values()
    }
    canaries = [f"canary-{kind}" for kind in ("word", "key", "value", "exception", "crash", "reason")]
    secrets = [*canaries, "under-the-stairs", SEED, *seeds, str(sound.parent)]
    worlds = {it.record.world for run in runs for it in run.episodes}

    def found(public):
        out = write_report(runs, tmp_path / "site", public).page.parent
        everything = b"".join(name.encode() + content for name, content in files_of(out).items())
        return [secret for secret in [*secrets, *worlds] if secret.encode() in everything]

    assert found(public=False) == secrets
    assert found(public=True) == []
