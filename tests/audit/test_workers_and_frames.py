"""The audit finds twins for a secret that is dealt in a worker, in a frame or on a later page."""

import pytest
from cellar import ARROWS, rule, vetted

from support import write_game

pytestmark = pytest.mark.slow

DEAL = "Math.floor(Math.random() * 1000)"
TABLE = """<p id=count>0</p><script>var state = {moves: 0, card: null};
onkeydown = () => count.textContent = ++state.moves</script>"""
PAGES = {
    "worker": f"{TABLE}<script>new Worker('w.js').onmessage = ({{data}}) => state.card = data</script>",
    "frame": f"{TABLE}<iframe src=dealer.html></iframe>",
    "later page": "<script>location.href = 'table.html'</script>",
}
FILES = {
    "w.js": f"postMessage({DEAL})",
    "dealer.html": f"<script>parent.state.card = {DEAL}</script>",
    "table.html": f"{TABLE}<script>state.card = {DEAL}</script>",
}


@pytest.mark.parametrize("dealer", PAGES)
@pytest.mark.parametrize(("hint", "verdict"), [("state.moves", "clean"), ("state.card % 7", "leak")])
def test_a_hint_is_told_from_what_is_on_show(host, tmp_path, briefly, dealer, hint, verdict):
    game = write_game(
        tmp_path,
        PAGES[dealer],
        top=f"step_ticks = 1\n{ARROWS}",
        oracle=f'effect = "({{hint: {hint}}})"',
        task="max_steps = 4",
        tables='[[secrets]]\npath = "card"\n' + rule("receipt", "hint"),
        files=FILES,
    )
    assert vetted(host, game).verdict == verdict
