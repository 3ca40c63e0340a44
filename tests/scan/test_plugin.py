"""Checking a page that a pytest-playwright test is driving."""

import re
import subprocess
import sys
from functools import partial
from textwrap import dedent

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
    "window.isExit": "{ const exit = Math.random(); window.isExit = (door) => door === exit }",
    "window.isLocked": "{ const lock = Math.random(); window.isLocked = ((key) => key !== lock).bind(null) }",
    "window.peek()": "{ const code = Math.random(); window.peek = () => { document.title = 'Asked'; return code } }",
    "window.won": "var won = false; addEventListener('click', () => { won = true })",
    "window.engine.lives": "class Engine { lives = 3; hit() { this.lives-- } }; window.engine = new Engine()",
}
INNOCENT = """
    const SIZE = 8, HALF = innerWidth / 2, secret = "none";
    var startedAt = Date.now(), tools = {tau: 6.28, roll() { return Math.random() }, version: () => SIZE};
    { const hidden = Math.random(); onclick = (event) => event.x < hidden }
    var find = document.querySelector.bind(document);
    function clamp(x, low) { return Math.max(x, low) }
    window.dataLayer = window.dataLayer || [];
    function gtag() { dataLayer.push(arguments) }
    gtag("js", new Date()); gtag("config", "G-1234")"""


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
    leak = "page.set_content('<script>var answer = Math.random()</script>')"
    source = (
        code_blocks("docs/scanning.md", "python")[0]
        + f"\ndef test_leaks(page): {leak}\n@pytest.mark.allow_oracle\ndef test_allowed(page): {leak}\n"
        + "def test_no_page(): pass\ndef test_closed(page): page.close()\n"
    )
    printed = run_pytest(tmp_path, source, "--no-oracle", "--strict-markers")
    assert re.search(r"5 passed, (\d+ warnings?, )?1 error", printed), printed
    assert "teardown of test_leaks" in printed and "window.answer" in printed


def run_pytest(folder, source, *options):
    launch = {"executable_path": find_browser(), "args": OFFLINE_FLAGS}
    fixture = f"@pytest.fixture(scope='session')\ndef browser_type_launch_args(): return {launch}"
    (folder / "test_pages.py").write_text(f"import pytest\n{fixture}\n{dedent(source)}")
    command = [sys.executable, "-m", "pytest", "-q", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_the_option_checks_async_pages(tmp_path):
    source = """
        from playwright.async_api import async_playwright
        pytestmark = pytest.mark.anyio

        @pytest.fixture
        def anyio_backend(): return "asyncio"

        @pytest.fixture
        async def page(browser_type_launch_args):
            async with async_playwright() as playwright:
                yield await (await playwright.chromium.launch(**browser_type_launch_args)).new_page()

        async def test_leaks(page): await page.set_content("<script>var answer = Math.random()</script>")
        async def test_does_not(page): await page.set_content("<p>Hello")"""
    printed = run_pytest(tmp_path, source, "--no-oracle")
    assert re.search(r"2 passed, (\d+ warnings?, )?1 error", printed), printed
    assert "teardown of test_leaks" in printed and "window.answer" in printed


def test_the_option_that_reloads_finds_what_the_source_does_not_show(tmp_path):
    source = """
        def test_leaks(page): page.set_content("<script>var answer = Math['ran' + 'dom']()</script>")"""
    assert "error" not in run_pytest(tmp_path, source, "--no-oracle")
    assert "window.answer was" in run_pytest(tmp_path, source, "--no-oracle-reload")


def test_reloading_has_the_pages_cookies_and_routes_and_leaves_it_alone(page, serve):
    game = """<script>{
        const n = (localStorage.n ??= Math['ran' + 'dom']());
        if (document.cookie.includes("member")) fetch("/mocked").then((r) => r.ok && (window.is = (g) => g === n));
    }</script>"""
    server = serve(lambda path: game if path == "/" else None)
    page.context.add_cookies([{"name": "member", "value": "1", "url": server.url}])
    page.route("**/mocked", lambda route: route.fulfill(body="ok"))
    page.goto(server.url)
    page.evaluate("document.title = 'Untouched'")
    assert "window.is(" in failure_of(page, reload=True)
    assert (page.title(), len(page.context.browser.contexts)) == ("Untouched", 1)
    assert "/mocked" not in server.asked


def test_reloading_clears_a_suspicion_and_keeps_the_tests_own_harness(page):
    page.set_content("<p id=out></p><script>var noise = Math.random() * 0</script>")
    assert "window.noise" in failure_of(page)
    assert_no_oracle(page, reload=True)
    page.clock.install()
    assert "__pwClock" in failure_of(page, reload=True)


def test_reloading_keeps_what_only_the_tests_own_steps_brought_out(page):
    page.set_content(
        "<script>var code = null; addEventListener('deep', () => { code = Math.random() })</script>"
    )
    page.evaluate("dispatchEvent(new Event('deep'))")
    assert "window.code" in failure_of(page, reload=True)


def test_webassembly_that_was_not_called_fails_the_check(page):
    module = "0,97,115,109,1,0,0,0,1,5,1,96,0,1,127,3,2,1,0,7,5,1,1,102,0,0,10,6,1,4,0,65,7,11"
    page.set_content(
        f"<script>var game = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.of({module})))</script>"
    )
    assert "reload=True" in failure_of(page)
    assert_no_oracle(page, reload=True)


def test_a_baseline_entry_for_a_page_matches_its_address(page, serve, tmp_path):
    server = serve(lambda _: "<script>var answer = Math.random()</script>")
    (file := tmp_path / "accepted.toml").write_text(
        '[[accept]]\npath = "window.answer"\npage = "a/index.html"\nreason = "Old."'
    )
    page.goto(f"{server.url}/a/")
    assert_no_oracle(page, baseline=file)
    page.goto(f"{server.url}/b/")
    assert "window.answer" in failure_of(page, baseline=file)


def test_loading_the_plugin_loads_nothing_heavy():
    code = "import sys, gameeval.pytest_plugin; print({'playwright', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
