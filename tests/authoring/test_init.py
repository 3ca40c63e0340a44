import pytest

from gameeval.authoring.init import plan_draft, start_manifest
from gameeval_projections.errors import InputError
from support import gameeval

pytestmark = pytest.mark.slow

PRESS = {"type": "key", "keys": ["Space"]}
EVERY_KIND = r"""<!doctype html><meta charset=utf-8><body style="margin: 0">
<div style="width: 900px; height: 9px"></div><p id="level-shown">Level 1</p>
<script>
var lives = 3, CONSTANT = 5, broken = 0, später = {};
const answer = "''' \u001b\n\ud800 */ " + Math.random();
class Engine { score = 0; won = false; itself = this; constructor() { addEventListener("keydown", () => this.score++) } }
new Engine();
(() => { let moves = 0; addEventListener("keydown", () => { moves++ }) })();
addEventListener("keydown", () => {
  broken = broken === 0 ? NaN : 1;
  später.player = {health: 9};
  document.querySelector("p").textContent = "Level 2";
});
</script><script type=module src="my game.js"></script>"""


def test_it_finds_state_wherever_it_is_and_the_manifest_plays(init, host, tmp_path):
    module = "export const hero = {jumps: 0}; addEventListener('keydown', () => hero.jumps++)"
    game = init(tmp_path / 'Jeu "é" #1', {"start 100%.html": EVERY_KIND, "my game.js": module})
    state = host.state_after(game, PRESS, PRESS)
    found = {"lives": 3, "score": 2, "won": False, "moves": 2, "jumps": 2, "levelShown": 2, "health": 9}
    assert found.items() <= state.items()
    assert state.keys() - found.keys() == {"answer"}
    assert (game.task().success, game.task().score) == ("state.won", "state.score")
    assert game.manifest.viewport == (900, 600)
    assert [secret.path for secret in game.policy.secrets] == ["answer"]


def test_it_finds_the_globals_of_a_frame(init, host, tmp_path):
    inner = """<p id=level>Level 1</p><script>var lives = 3; let score = 0;
    onkeydown = () => { score++; lives--; level.textContent = "Level 2" }; focus()</script>"""
    shell = "<script>var frames = 0</script><iframe src=in.html></iframe>"
    game = init(tmp_path, {"index.html": shell, "in.html": inner})
    assert host.state_after(game, PRESS, PRESS) == {"score": 2, "lives": 1, "level": 2}


def test_it_gets_past_a_title_page(init, host, tmp_path):
    title = "<a href=play.html style='position: fixed; inset: 0'>Play</a>"
    play = "<script>var score = 0; onkeydown = () => score++</script>Go"
    game = init(tmp_path, {"index.html": title, "play.html": play})
    assert host.state_after(game, PRESS, PRESS) == {"score": 2}


def test_it_starts_on_the_games_page_though_the_title_page_has_state_too(init, host, tmp_path):
    title = """<a href=play.html style="position: fixed; inset: 0">Play</a>
    <script>var choice = 0; onkeydown = () => { choice++ }</script>"""
    play = "<h1 id=h>0</h1><script>var score = 0; onkeydown = () => { h.textContent = score += 7 }</script>"
    game = init(tmp_path, {"index.html": title, "play.html": play})
    assert host.state_after(game, PRESS)["score"] == 7


def test_a_score_is_named_by_a_label_that_is_drawn_only_when_it_changes(init, host, tmp_path):
    html = """<canvas id=c></canvas><script>(() => { let q = 0; const pen = c.getContext("2d");
    const draw = () => { pen.clearRect(0, 0, 300, 150); pen.fillText(`Score: ${q}`, 9, 20) };
    onkeydown = () => draw(q += 7); draw() })()</script>"""
    game = init(tmp_path, {"index.html": html})
    assert game.task().score == "state.score"
    assert host.state_after(game, PRESS)["score"] == 7


def test_what_is_dealt_on_show_is_not_declared_a_secret(init, tmp_path):
    html = (
        "<body><script>var target = Math.random(), session = 'a1b' + target; document.write(target)</script>"
    )
    game = init(tmp_path, {"index.html": html})
    text = game.path.read_text(encoding="utf-8")
    assert not game.policy.secrets and '# path = "target"' in text and "session" not in text


def test_a_page_with_no_state_still_gets_a_manifest_that_plays(init, host, tmp_path):
    game = init(tmp_path, {"package.json": "{}", "index.html": "Unbuilt", "dist/index.html": "Built"})
    assert game.root == tmp_path / "dist"
    assert host.state_after(game, PRESS) == {}


def test_it_never_overwrites(tmp_path):
    (tmp_path / "index.html").write_text("Hello")
    (tmp_path / "game.toml").write_text("mine")
    done = gameeval("init", tmp_path)
    assert done.returncode == 2 and "--out" in done.stderr
    assert (tmp_path / "game.toml").read_text() == "mine"


def test_nor_a_manifest_that_appears_while_it_plays(host, tmp_path):
    (tmp_path / "index.html").write_text("Hello")
    draft = plan_draft(tmp_path, None, None)
    draft.path.write_text("mine")
    with pytest.raises(InputError, match="there already"):
        host.run(start_manifest(host.chromium, draft))
    assert draft.path.read_text() == "mine"


def test_a_game_that_cannot_be_sealed_gets_no_manifest(init, tmp_path):
    with pytest.raises(InputError, match="cannot be sealed"):
        init(tmp_path, {"index.html": "<iframe sandbox=allow-scripts srcdoc='<script>1</script>'></iframe>"})
    assert not (tmp_path / "game.toml").exists()


@pytest.mark.parametrize(
    ("pages", "target", "entry", "said"),
    [
        ([], "nowhere", None, "no folder"),
        ([], ".", None, "no HTML page"),
        (["a.html", "b.html"], ".", None, "--entry: a.html, b.html"),
        (["a.html"], ".", "b.html", "not an HTML file"),
        (["a.html", "in/b.html"], "in", "../a.html", "not inside"),
    ],
)
def test_bad_input_is_named(tmp_path, pages, target, entry, said):
    for page in pages:
        (tmp_path / page).parent.mkdir(exist_ok=True)
        (tmp_path / page).touch()
    with pytest.raises(InputError, match=said):
        plan_draft(tmp_path / target, entry, None)
