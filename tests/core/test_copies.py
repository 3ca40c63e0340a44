import pytest

from gameeval.scan.scanner import scan_target
from gameeval_games.catalogue import load_game
from gameeval_projections.errors import InputError
from support import write_game

PAGE = """<link rel=stylesheet href="//cdn.test/look.css">
<script src="https://cdn.test/engine?v=3" crossorigin></script><script src="https://cdn.test/engine-extras"></script>
<script type=importmap>{"imports": {"kit/": "https://cdn.test/kit@1/"}}</script>
<p id=text>Hello</p><script type=module>import {size} from "kit/size.js";
window.state = {engine: window.engine, size, colour: getComputedStyle(text).color}</script>"""
FILES = {
    "my copies/engine.js": "var engine = 3, secret = Math.random()",
    "my copies/look.css": "p { color: rgb(1, 2, 3) }",
    "kit/size.js": 'export {size} from "http://cdn.test/kit@1/inner.js"',
    "kit/inner.js": "export const size = 7",
}
COPIES = """[copies]
"https://cdn.test/engine" = 'my copies\\engine.js'
"https://cdn.test/look.css" = "./my copies/look.css"
"https://cdn.test/kit@1/" = "kit"
"""


def test_a_game_gets_its_copies_sealed_and_as_published(host, tmp_path):
    game = write_game(tmp_path, PAGE, "window.state ?? null", tables=COPIES, files=FILES)
    step = host.play(game).steps[0]
    assert step.host.state == {"engine": 3, "size": 7, "colour": "rgb(1, 2, 3)"}
    assert [note.text for note in step.notes if note.kind == "blocked"] == ["cdn.test:443"]
    found = host.run(scan_target(str(game), send_input=False)).findings
    assert any("secret" in it.path and it.severity == "error" for it in found)
    assert host.state_after(write_game(tmp_path, PAGE, "window.state ?? null")) is None


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('"engine.js" = "index.html"', "expected an address"),
        ('"https://cdn.test/a.js" = "a.js"', "'a.js', is not a file"),
        ('"https://cdn.test/a/" = "index.html"', "is not a folder"),
        ('"https://cdn.test/a/" = ".."', "is not a folder in"),
    ],
)
def test_a_wrong_copy_is_refused(tmp_path, line, words):
    with pytest.raises(InputError, match=words):
        load_game(write_game(tmp_path, "", tables=f"[copies]\n{line}"))
