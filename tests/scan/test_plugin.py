"""Checking a page that a pytest-playwright test is driving."""

import re
import subprocess
import sys
from functools import partial

import pytest
from playwright.async_api import async_playwright

import gameeval
from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.server import ORIGIN, Request
from gameeval_games.catalogue import load_game
from support import NODE_MODULES, code_blocks, picture

pytestmark = pytest.mark.slow

assert_no_oracle = partial(gameeval.assert_no_oracle, timeout=280)

EXPOSED = {
    "window.gameAPI.getState()": """(() => {
        const state = {player: {x: 0}};
        onkeydown = () => { state.player.x += 1 };
        window.gameAPI = {getState() { return {...state} }};
    })()""",
    "answer": "const words = ['ab', 'cd'], pick = (list) => list[Math.floor(Math.random() * 2)], answer = pick(words)",
    "window.won": "var won = false; addEventListener('click', () => { won = true })",
    "window.engine.lives": "class Engine { lives = 3; hit() { this.lives-- } }; window.engine = new Engine()",
}
INNOCENT = """
    const SIZE = 8, HALF = innerWidth / 2, secret = "none";
    var startedAt = Date.now(), tools = {tau: 6.28, roll() { return Math.random() }, version: () => SIZE};
    { const hidden = Math.random(); window.guess = (number) => number < hidden }"""


def failure_of(page, **options):
    with pytest.raises(AssertionError) as failure:
        assert_no_oracle(page, **options)
    return str(failure.value)


def test_state_fails_and_constants_and_libraries_do_not(page, tmp_path):
    page.set_content("".join(f"<script>{script}</script>" for script in [INNOCENT, *EXPOSED.values()]))
    page.add_script_tag(path=NODE_MODULES / "react" / "umd" / "react.production.min.js")
    blamed = [part.splitlines()[0] for part in failure_of(page).split("\n\n")[1:]]
    assert sorted(blamed) == sorted(EXPOSED)
    (tmp_path / "accepted.toml").write_text(
        "".join(f'[[accept]]\npath = "{it}"\nreason = "Old."\n' for it in EXPOSED)
    )
    assert_no_oracle(page, baseline=tmp_path / "accepted.toml")


def test_playwrights_own_clock_and_bindings_are_oracles(page):
    page.clock.install()
    page.expose_function("ask", lambda: 1)
    page.set_content("<p>Hello")
    message = failure_of(page)
    assert "__pwClock" in message and "__playwright__binding__" in message


def test_the_page_is_left_as_it_was(page):
    page.set_content("""<script>{
        const calls = [];
        window.report = (_) => calls;
        window.next = () => calls.push("function");
        window.deep = {get lazy() { return calls.push("getter") }};
        window.held = {trap: new Proxy({}, {ownKeys: () => (calls.push("keys"), []), get: () => calls.push("get")})};
        window.save = () => { localStorage.saved = document.title = "changed"; return 1 };
    }</script>""")
    before = page.evaluate("Reflect.ownKeys(window).length")
    failure_of(page)
    assert page.evaluate("[report(0), document.title, Reflect.ownKeys(window).length]") == [[], "", before]


def test_a_check_that_is_cut_short_fails(page):
    page.set_content("<script>window.stuck = () => { for (;;); return 1 }</script>")
    assert "window.stuck() did not return" in failure_of(page)
    assert page.evaluate("1 + 1") == 2


def test_an_async_page_with_a_frame_in_another_process(host, serve):
    inner = serve(lambda _: "<script>var answer = Math.random()</script>", address="127.0.0.1")
    outer = serve(lambda _: f"<iframe sandbox=allow-scripts src={inner.url}></iframe>")

    async def check():
        async with async_playwright() as playwright:
            flags = [*OFFLINE_FLAGS, "--site-per-process"]
            browser = await playwright.chromium.launch(executable_path=find_browser(), args=flags)
            page = await browser.new_page()
            await page.goto(outer.url)
            await gameeval.assert_no_oracle_async(page, timeout=280)

    with pytest.raises(AssertionError, match=r"frames\[0\]\.answer"):
        host.run(check())


@pytest.mark.parametrize("name", gameeval.list_games())
def test_no_bundled_game_exposes_an_oracle(page, name):
    game = load_game(name)

    def respond(route):
        response = Folder(game.root).respond(
            Request("GET", route.request.url.removeprefix(ORIGIN).partition("?")[0], "", {})
        )
        route.fulfill(status=response.status, headers=response.headers, body=response.body)

    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.route("**", respond)
    page.set_viewport_size({"width": 320, "height": 240})
    page.goto(f"{ORIGIN}/{game.task().entry}")
    page.keyboard.press("ArrowRight")
    assert page.evaluate("import(document.querySelector('script').src).then(() => true)")
    assert len(picture(page.screenshot()).getcolors(2**24)) > 50
    assert faults == []
    assert_no_oracle(page)


def test_the_option_checks_each_page_at_teardown(tmp_path):
    launch = {"executable_path": find_browser(), "args": OFFLINE_FLAGS}
    leak = "page.set_content('<script>var answer = Math.random()</script>')"
    (tmp_path / "test_pages.py").write_text(
        code_blocks("docs/scanning.md", "python")[0]
        + f"\nimport pytest\n@pytest.fixture(scope='session')\ndef browser_type_launch_args(): return {launch}\n"
        + f"def test_leaks(page): {leak}\n@pytest.mark.allow_oracle\ndef test_allowed(page): {leak}\n"
        + "def test_no_page(): pass\ndef test_closed(page): page.close()\n"
    )
    command = [sys.executable, "-m", "pytest", "--no-oracle", "--strict-markers", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert re.search(r"5 passed, (\d+ warnings?, )?1 error", done.stdout), done.stdout + done.stderr
    assert "teardown of test_leaks" in done.stdout and "window.answer" in done.stdout


def test_loading_the_plugin_loads_nothing_heavy():
    code = "import sys, gameeval.pytest_plugin; print({'playwright', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
