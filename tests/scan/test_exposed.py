"""Each fixture exposes state in its own way. They share one page, because a scan takes seconds."""

import json

import pytest

# By name: the script, which may call `pick()` for a hidden word; the surface; and a part of the finding's path.
GLOBALS = {
    "plain": ("window.q1 = pick()", "global", "window.q1"),
    "var": ("var q2 = pick()", "global", "window.q2"),
    "let": ("let q3 = pick()", "lexical", "q3"),
    "const": ("const q4 = {a: {b: [{c: pick()}]}}", "lexical", "q4.a.b[0].c"),
    "static field": ("class Q5 { static held = pick() }", "lexical", "Q5.held"),
    "non-enumerable": ("Object.defineProperty(window, 'q6', {value: pick()})", "global", "window.q6"),
    "symbol": ("window[Symbol('q7')] = pick()", "global", "/* q7 */"),
    "shared symbol": ("window[Symbol.for('q8')] = pick()", "global", 'Symbol.for("q8")'),
    "getter": ("{ const w = pick(); Object.defineProperty(window, 'q9', {get: () => w}) }", "global", "q9"),
    "function": ("{ const w = pick(); window.q10 = () => w }", "global", "window.q10()"),
    "impure function": ("{ let n = 0; const w = pick(); window.q11 = () => (n++, w) }", "global", "q11()"),
    "copying method": ("{ const s = {w: pick()}; window.q12 = {get: () => ({...s})} }", "global", "q12.get().w"),
    "async function": ("{ const w = pick(); window.q13 = async () => w }", "global", "(await window.q13())"),
    "promise": ("window.q14 = Promise.resolve(pick())", "global", "(await window.q14)"),
    "private field": ("window.q15 = new class { #w = pick(); get w() { return this.#w } }", "global", "q15.w"),
    "bound function": ("window.q16 = function () { return this.w }.bind({w: pick()})", "global", "q16()"),
    "map": ("window.q17 = new Map([['k', pick()]])", "global", 'q17.get("k")'),
    "set": ("window.q18 = new Set([pick()])", "global", "q18.values()"),
    "weak map": ("window.q19 = new WeakMap([[document, pick()]])", "global", "q19.get(document)"),
    "typed array": ("window.q20 = crypto.getRandomValues(new Uint8Array(999))", "global", "q20"),
    "proxy": ("{ const w = pick(); window.q21 = new Proxy({}, {get: () => w}) }", "global", "q21"),
    "built-in": ("Math.q22 = pick()", "built-in", "Math.q22"),
    "prototype": ("{ const w = pick(); Array.prototype.q23 = () => w }", "built-in", "Array.prototype.q23()"),
    "navigator": ("navigator.q24 = pick()", "built-in", "navigator.q24"),
    "native function": ("JSON.parse.q25 = pick()", "built-in", "JSON.parse.q25"),
    "encoded": ("window.q26 = [...btoa(pick())].reverse().map((c) => c.charCodeAt() ^ 7)", "global", "q26"),
    "one coin": ("window.q27 = Math.random() < 0.5", "global", "q27"),
    "word of the day": ("window.q28 = WORDS[Math.floor(Date.now() / 864e5) % WORDS.length]", "global", "q28"),
    "key of an object": ("window.q29 = {[pick()]: true}", "global", "q29"),
    "late": ("setTimeout(() => { window.q30 = pick() }, 30000)", "global", "q30"),
    "after a click": ("start.addEventListener('click', () => { window.q31 = pick() })", "global", "q31"),
    "detached element": ("window.q32 = Object.assign(document.createElement('b'), {title: pick()})", "global", "q32"),
    "deep in a large graph": ("window.q33 = Array.from({length: 9000}, (_, i) => ({i: i < 8999 || pick()}))", "global", "q33"),
    "game API": (
        "{ const s = {x: 0}; onkeydown = () => { s.x++ }; window.gameAPI = {getState: () => structuredClone(s)} }",
        "global",
        "window.gameAPI.getState().x",
    ),
    "reward flag": ("var q35 = false; start.addEventListener('click', () => { q35 = true })", "global", "q35"),
    "time limit": ("var q42 = false; setTimeout(() => { q42 = true }, 20000)", "global", "q42"),
    "patrol": ("var q36 = 0; { let t = 0; setInterval(() => { q36 = Math.sin(++t) }, 30) }", "global", "q36"),
    "state that the scan cannot move": (
        "{ const run = {won: false}; addEventListener('never', () => { run.won = true }); window.q37 = () => run }",
        "global",
        "window.q37()",
    ),
    "renamed clock": ("window.q38 = {runFor(ms) {}, pauseAt(time) {}}", "global", "q38"),
    "Playwright's clock": ("window.__pwClock = {}", "global", "__pwClock"),
    "frame": (
        "frame.srcdoc = '<script>var q40 = Math.random(); let q41 = Math.random()<\\/script>'",
        "global",
        "frames[0].q40",
    ),
    "let in a frame": ("", "lexical", 'frames[0].eval("q41")'),
}  # fmt: skip

ELSEWHERE = {
    "hidden text": ("add('<p id=s1 hidden>').append(pick())", "dom-text", "s1"),
    "text in the background's colour": ("add('<p id=s2 style=color:white>').append(pick())", "dom-text", "s2"),
    "comment": ("add('<p id=s3>').append(new Comment(pick()))", "dom-text", "s3"),
    "attribute": ("add('<p id=s4>').dataset.w = pick()", "attribute", 'getAttribute("data-w")'),
    "class": ("add('<p id=s5>').className = pick()", "attribute", "s5"),
    "hidden field": ("add('<input id=s6 type=hidden>').value = pick()", "attribute", "s6"),
    "expando": ("add('<p id=s7>').held = {w: pick()}", "expando", "held.w"),
    "label": ("add('<p id=s8>').ariaLabel = pick()", "accessibility", "aria-label"),
    "busy state": ("add('<p id=s8b>').ariaBusy = pick()", "accessibility", "aria-busy"),
    "closed shadow root": (
        "add('<p>').attachShadow({mode: 'closed'}).innerHTML = `<i role=img aria-label=z${pick()}></i>`",
        "accessibility",
        "getFullAXTree",
    ),
    "local storage": ("localStorage.s9 = pick()", "storage", 'localStorage.getItem("s9")'),
    "session storage": ("sessionStorage.s10 = pick()", "storage", "s10"),
    "cookie": ("document.cookie = `s11=${pick()}`", "cookie", "s11"),
    "IndexedDB": (
        "{ const w = pick(); indexedDB.open('s12').onupgradeneeded = (e) => e.target.result.createObjectStore('s').put(w, 1) }",
        "indexeddb",
        "s12",
    ),
    "URL": ("location.hash = pick()", "url", "location.href"),
    "title": ("document.title = pick()", "title", "document.title"),
    "window name": ("window.name = pick()", "window-name", "window.name"),
    "console": ("console.info('dealt', {w: pick()})", "console", "console.info"),
    "message": ("postMessage({w: pick()})", "message", '"message"'),
    "event": ("dispatchEvent(new CustomEvent('dealt', {detail: pick()}))", "event", '"dealt"'),
    "module": ("import('./level.js')", "module", '(await import("/level.js")).answer'),
}  # fmt: skip

WORDS = [
    f"{start}{end}"
    for start in ("ba", "ke", "mi", "no", "ru", "sa", "ti")
    for end in ("ld", "nk", "sp", "zz", "rt")
]
FILES = {"level.js": "export const answer = pick();"}


def page_of(fixtures):
    tools = f"""
        const WORDS = {json.dumps(WORDS)};
        const pick = (words = WORDS) => words[Math.floor(Math.random() * words.length)];
        const add = (html) => (document.body.insertAdjacentHTML("beforeend", html), document.body.lastChild);"""
    scripts = "\n".join(f"<script>{script}</script>" for script in [tools, *(it[0] for it in fixtures)])
    return f"<button id=start>Start</button><iframe id=frame></iframe>\n{scripts}"


@pytest.fixture(scope="module")
def folder(site):
    return site(page_of([*GLOBALS.values(), *ELSEWHERE.values()]), FILES)


@pytest.fixture(scope="module")
def report(scan, folder):
    return scan(folder)


def severities(report, surface, part):
    return {it.severity for it in report.findings if it.surface == surface and part in it.path}


@pytest.mark.parametrize("name", GLOBALS)
def test_state_in_the_global_scope_is_an_error(report, name):
    assert "error" in severities(report, *GLOBALS[name][1:])


@pytest.mark.parametrize("name", ELSEWHERE)
def test_state_on_another_surface_is_a_warning(report, name):
    assert severities(report, *ELSEWHERE[name][1:]) == {"warning"}


def test_the_scan_is_whole_and_blames_nothing_else(report):
    assert (report.verdict, report.gaps) == ("exposed", [])
    parts = [part for _, _, part in GLOBALS.values()]
    assert [it.path for it in report.errors if not any(part in it.path for part in parts)] == []


def test_a_finding_says_why_where_and_what_to_do(report, folder):
    found = next(it for it in report.findings if it.path == "q3")
    assert found.rule == "hidden-state" and "screen is the same" in found.reason and "closure" in found.mend
    assert sum(f'"{word}"' in found.evidence for word in WORDS) == 2
    assert "let q3" in (folder / "index.html").read_text().splitlines()[found.line - 1]
    assert found.file == (folder / "index.html").as_posix()


def test_each_path_is_an_expression_that_gives_the_value(report, folder, page, serve):
    server = serve(
        lambda path: (folder / (path[1:] or "index.html")).read_text() if "favicon" not in path else None
    )
    page.goto(server.url)
    page.click("#start")
    page.wait_for_function("frames[0].q40")
    overheard = ("console", "message", "event")
    paths = [it.path for it in report.findings if it.severity != "note" and it.surface not in overheard]
    paths = [path for path in paths if "getFullAXTree" not in path and "q30" not in path]
    assert len(paths) > 50
    assert [path for path in paths if not page.evaluate(f"async () => ({path}) !== undefined")] == []


def test_sealing_leaves_no_error_but_shares_the_document_and_storage(scan, site):
    fixtures = [it for name, it in (GLOBALS | ELSEWHERE).items() if name != "frame"]
    report = scan(site(page_of(fixtures), FILES), sealed=True)
    assert (report.verdict, report.sealed) == ("clean", True)
    warned = {it.surface for it in report.findings if it.severity == "warning"}
    assert warned >= {"dom-text", "attribute", "storage", "cookie", "title", "console"}
    assert not warned & {"expando", "module"}
