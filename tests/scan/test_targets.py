"""What can be scanned, and what a scanned page can reach."""

import importlib.util
from pathlib import Path

import pytest

from gameeval import InputError
from gameeval.scan.targets import find_pages
from support import write_game

pytestmark = pytest.mark.slow


def test_a_local_page_reaches_no_server_and_a_missing_engine_is_not_clean(scan, site, serve):
    server = serve(lambda _: "var Engine = {start() {}}")
    html = f"<img src={server.url}/pixel><script src={server.url}/engine.js></script><script>Engine.start()</script>"
    report = scan(site(html), send_input=False)
    assert server.asked == []
    assert report.verdict == "inconclusive" and "engine.js did not load" in report.gaps[0]


def test_a_url_is_scanned_with_what_its_server_deals_and_can_be_sealed(scan, serve):
    other = serve(lambda _: "", address="127.0.0.2")
    deals = iter(range(1000, 2000))
    script = f"fetch('/deal').then((r) => r.text()).then((text) => {{ window.dealt = text }}); fetch('{other.url}')"
    pages = {"/play": "<p>Guess</p><script src=/game.js></script>", "/game.js": script}
    server = serve(lambda path: str(next(deals)) if path == "/deal" else pages.get(path))
    assert [it.path for it in scan(f"{server.url}/play", send_input=False).errors] == ["window.dealt"]
    assert scan(f"{server.url}/play", sealed=True, send_input=False).verdict == "clean"
    assert "404" in scan(f"{server.url}/gone").gaps[0]
    assert other.asked == []


def test_declared_secrets_are_found_even_where_they_are_constant(scan, tmp_path):
    html = """<body><script>
        var words = ["plum", "lime", "kiwi"].concat(Array(99).fill("pear")), size = 3;
        (() => {
          const state = {word: "lime", chest: {x: 8, y: 3}, cells: [{mine: true}, {mine: false}], door: 3, told: "hello"};
          onclick = (event) => state;
          window.a = btoa(state.word); window.b = {at: state.chest}; window.c = state.cells;
          window.d = {door: 3}; window.e = state.told; window.g = (guess) => guess === state.word; window.h = (word) => words.includes(word); localStorage.f = JSON.stringify([state.word]);
        })()</script>"""
    secrets = "".join(f'[[secrets]]\npath = "{it}"\n' for it in ("word", "chest", "cells[*].mine", "door"))
    secrets += '[[secrets]]\npath = "told"\nrevealed_when = "true"'
    game = write_game(tmp_path, html, tables=f'[oracle.handles]\nstate = {{ closure = "state" }}\n{secrets}')
    report = scan(game, send_input=False)
    assert {(it.severity, it.path) for it in report.findings if it.severity != "note"} == {
        ("error", "window.a"),
        ("error", "window.b.at"),
        ("error", "window.c"),
        ("error", "window.d.door"),
        ("error", "window.g"),
        ("warning", 'localStorage.getItem("f")'),
    }


def test_a_secret_that_time_has_revealed_is_none(scan, tmp_path):
    html = "<p>Wait</p><script>var state = {word: ''}; setTimeout(() => { state.word = 'quince' }, 3000)</script>"

    def rules(condition):
        game = write_game(tmp_path, html, tables=f'[[secrets]]\npath = "word"\nrevealed_when = "{condition}"')
        return {it.rule for it in scan(game, send_input=False).findings}

    assert "declared-secret" not in rules("tick > 60")
    assert "declared-secret" in rules("tick > 99999")


def test_secrets_that_cannot_be_read_are_not_clean(scan, tmp_path):
    game = write_game(tmp_path, "<p>Hello", "absent.state", tables='[[secrets]]\npath = "word"')
    assert "Declared secrets were not looked for" in scan(game, send_input=False).gaps[0]


def test_a_game_whose_ready_never_holds_is_not_clean(scan, tmp_path):
    report = scan(write_game(tmp_path, "<p>Loading</p>", "null", top='ready = "false"'))
    assert report.verdict == "inconclusive"
    assert "ready did not hold" in report.gaps[0]


def test_ready_is_waited_for_as_long_as_in_a_run(scan, tmp_path):
    page = "<p>Loading</p><script>setTimeout(() => document.body.append('Go'), 20_000)</script>"
    game = write_game(tmp_path, page, "null", top="ready = \"document.body.innerText.includes('Go')\"")
    assert scan(game, send_input=False).verdict == "clean"


def test_the_loader_of_a_game_that_never_starts_is_no_oracle(scan, tmp_path):
    page = "<p>Loading</p><script>var gaveUp = false; setTimeout(() => { gaveUp = true }, 100_000)</script>"
    assert scan(write_game(tmp_path, page, "null", top='ready = "false"')).verdict == "inconclusive"


def test_miniwob_exposes_its_reward_and_its_cards_until_it_is_sealed(scan):
    package = Path(importlib.util.find_spec("miniwob").origin).parent
    page = package / "html" / "miniwob" / "find-greatest.html"
    published, sealed = scan(page), scan(page, sealed=True)
    rewards = {"window.WOB_REWARD_GLOBAL", "window.WOB_RAW_REWARD_GLOBAL", "window.WOB_DONE_GLOBAL"}
    assert rewards <= {it.path for it in published.errors}
    assert not any("d3" in it.path for it in published.errors)
    assert sealed.verdict == "clean"
    for report in published, sealed:
        assert any(it.surface == "dom-text" and "cardholder" in it.path for it in report.findings)


def test_a_folder_is_its_index_or_else_all_its_pages(tmp_path):
    for name in "b é.html", "inner/a.HTM", "node_modules/c.html", ".git/d.html":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("<p>")
    assert [it.name for it in find_pages(tmp_path)] == ["b é.html", "inner/a.HTM"]
    assert [it.name for it in find_pages((tmp_path / "b é.html").as_uri())] == ["b é.html"]
    (tmp_path / "index.html").write_text("<p>")
    assert [it.name for it in find_pages(tmp_path)] == ["index.html"]


def test_only_an_address_on_another_machine_gets_the_network():
    targets = ["fog-maze", "http://localhost:8000/", "http://[::1]/", "https://example.test/"]
    assert [find_pages(it)[0].network for it in targets] == ["none", "loopback", "loopback", "open"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("", "is empty"),
        ("fog-mace", "not a URL, a file, a folder or a bundled game"),
        ("ftp://localhost/game", "not an http or https address"),
        ("http://localhost:port/", "not an http or https address"),
        (__file__, "neither a page"),
        (Path(__file__).parent, "holds no HTML page"),
    ],
)
def test_a_bad_target_is_refused_with_its_cause(target, cause):
    with pytest.raises(InputError, match=cause):
        find_pages(target)


def test_a_miniwob_task_is_a_game_by_name():
    [subject] = find_pages("miniwob/find-greatest")
    assert subject.game and subject.name.endswith("find-greatest.html")
