"""A game may go on to another page of its own."""

import pytest

from gameeval_projections.errors import GameError
from support import WAIT, write_game

pytestmark = pytest.mark.slow
CLICK = {"type": "click", "x": 50, "y": 50}
WHOLE = 'style="position:fixed;inset:0;width:100%;height:100%"'
LINK = f"<a {WHOLE} href=play.html></a>"
PLAY = "<script>var began = Date.now(), n = 0; onclick = () => n++</script>"
START = 1735732800000


@pytest.mark.parametrize(
    "title",
    [
        LINK,
        f"<form action=play.html><button {WHOLE}></button></form>",
        "<script>onclick = () => { location = 'play.html' }</script>",
        "<script>onclick = () => open('play.html', '_self')</script>",
        "<meta http-equiv=refresh content='1; url=play.html'>",
        f"<iframe {WHOLE} srcdoc='<a {WHOLE} href=play.html target=_top></a>'></iframe>",
    ],
)
def test_the_second_page_is_sealed_and_time_and_storage_carry_on(host, tmp_path, title):
    html = f"{title}<script>onpagehide = () => {{ sessionStorage.saved = 1 }}</script>"
    state = "[location.pathname, globalThis.n, sessionStorage.saved, Date.now()]"
    game = write_game(tmp_path, html, state, files={"play.html": PLAY})
    trace = host.play(game, CLICK | {"ticks": 60}, CLICK)
    assert trace.steps[-1].host.state == ["/play.html", 1, "1", pytest.approx(START + 1100, abs=1)]
    assert (trace.result.ticks, trace.result.boundary) == (66, "clean")


@pytest.mark.parametrize(
    ("title", "top"),
    [
        ("<script>location.replace('play.html')</script>", ""),
        ("<script>setTimeout(() => { location = 'play.html' }, 500)</script>", 'ready = "n === 0"'),
        (LINK, 'setup = [{type = "click", x = 5, y = 5}]'),
        ("", "setup_js = \"location = 'play.html'\""),
    ],
)
def test_set_up_may_lead_to_the_game(host, tmp_path, title, top):
    game = write_game(tmp_path, title, "n", top=top, files={"play.html": PLAY})
    assert [step.host.state for step in host.play(game, CLICK).steps] == [0, 1]


def test_on_a_page_with_no_state_the_last_stands_and_there_is_a_way_back(host, tmp_path):
    html = f"<script>(() => {{ let n = 0; onkeydown = () => n++ }})()</script>{LINK}"
    files = {"play.html": f"<a {WHOLE} href='javascript:history.back()'></a>"}
    game = write_game(tmp_path, html, "n", oracle='handles.n = {closure = "n"}', files=files)
    key = {"type": "key", "keys": ["a"]}
    trace = host.play(game, key, CLICK, key, CLICK, key)
    assert [step.host.state for step in trace.steps] == [0, 1, 1, 1, 0, 1]
    assert "The last state stands on /play.html" in trace.steps[2].notes[0].text


def test_once_read_on_a_later_page_the_oracle_may_not_fail(host, tmp_path):
    files = {"play.html": "<script>var state = {n: 1}; onclick = () => { state = null }</script>"}
    game = write_game(tmp_path, f"{LINK}<script>var state = {{n: 0}}</script>", "state.n", files=files)
    with pytest.raises(GameError, match=r"oracle\.state failed"):
        host.play(game, CLICK, CLICK)


def test_a_page_that_gave_itself_another_address_reloads_as_itself(host, tmp_path):
    html = "<script>var state = location.pathname; onclick = () => { history.pushState(0, '', 'level/2'); location.reload() }</script>"
    assert host.state_after(write_game(tmp_path, html), CLICK, WAIT) == "/level/2"


@pytest.mark.parametrize("send", ["submit()", "requestSubmit()"])
def test_a_form_leads_on_in_the_tick_in_which_it_was_sent(host, tmp_path, send):
    html = f"<form id=go action=play.html></form><script>setTimeout(() => go.{send}, 50)</script>"
    game = write_game(tmp_path, html, "globalThis.began ?? 0", files={"play.html": PLAY})
    assert host.state_after(game, {"type": "wait", "ticks": 60}) == pytest.approx(START + 50, abs=1)
