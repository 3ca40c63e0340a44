"""Functions that take arguments, change the page or answer late. They share pages, because a scan takes seconds."""

import pytest

pytestmark = pytest.mark.slow

TOOLS = """<p id=out>Guess</p><button id=go>Go</button><script>
  const upTo = (limit) => Math.floor(Math.random() * limit);
  const grid = () => Array.from({length: 25}, () => Math.random() < 0.3);
  const touch = () => { document.body.dataset.asked = 1 };
</script>"""
# A module with a private `secret`, `set(value)`, and `is(guess)` for 32 bits and for 64.
WASM = """new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([0,97,115,109,1,0,0,0,
  1,15,3,96,1,127,0,96,1,127,1,127,96,1,126,1,127, 3,4,3,0,1,2, 6,6,1,127,1,65,0,11,
  7,19,3,3,115,101,116,0,0,2,105,115,0,1,4,119,105,100,101,0,2,
  10,25,3,6,0,32,0,36,0,11,7,0,32,0,35,0,106,11,8,0,32,0,167,35,0,106,11])))"""

# By name: the body of a block, and the path of its finding.
ORACLES = {
    "two numbers": ("const m = grid(); window.a1 = {isMine: (x, y) => m[y * 5 + x]}", "window.a1.isMine"),
    "a number too large to guess": ("const n = upTo(1e9); window.a2 = (guess) => guess === n", "window.a2"),
    "a comparison": ("const n = Math.random(); window.a3 = (guess) => guess < n", "window.a3"),
    "a word": ("const w = ['plum', 'lime', 'kiwi', 'pear'][upTo(4)]; window.a4 = (g) => g.toLowerCase() === w", "window.a4"),
    "a key": ("const m = new Map([['k-north', upTo(99)]]); window.a5 = (door) => m.get(door)", "window.a5"),
    "a password": ("const n = upTo(99); window.a6 = (word) => (word === 'open sesame' ? n : null)", "window.a6"),
    "an object": ("const m = grid(); window.a7 = ({row, col}) => m[row * 5 + col]", "window.a7"),
    "a list": ("const c = [upTo(6), upTo(6), upTo(6)]; window.a8 = (g) => g.every((n, i) => n === c[i])", "window.a8"),
    "an element": ("const m = new WeakMap([[go, upTo(99)]]); window.a9 = (node) => m.get(node)", "window.a9"),
    "far coordinates": ("const x = upTo(900), y = upTo(900); window.a10 = (a, b) => a === x && b === y", "window.a10"),
    "a private field": ("window.a11 = new class { #n = upTo(1e6); is(g) { return g === this.#n } }", "window.a11.is"),
    "a bound function": ("window.a12 = function (g) { return g === this.n }.bind({n: upTo(1e6)})", "window.a12"),
    "by way of a helper": ("const n = upTo(1e6), same = (g) => g === n; window.a13 = (g) => same(g)", "window.a13"),
    "an exception": ("const n = upTo(1e6); window.a14 = (g) => { if (g !== n) throw Error(); return 1 }", "window.a14"),
    "an optional argument": ("const m = grid(); window.a15 = (at = -1) => m[at]", "window.a15"),
    "a side effect": ("const n = upTo(999); window.a16 = () => (touch(), n)", "window.a16()"),
    "a getter with a side effect": ("const n = upTo(999); Object.defineProperty(window, 'a17', {get: () => (touch(), n)})", "window.a17"),
    "a side effect that it catches": ("const n = upTo(999); window.a18 = () => { try { touch(); return n } catch { return 0 } }", "window.a18()"),
    "noise beside it": ("const n = upTo(999); window.a19 = () => (touch(), {n, nonce: Math.random()})", "window.a19()"),
    "a time stamp beside it": ("const n = upTo(999); window.a20 = () => { out.dataset.at = Date.now(); return n }", "window.a20()"),
    "an answer that is given once": ("let n = upTo(999); window.a21 = () => { touch(); const was = n; n = null; return was }", "window.a21()"),
    "an answer that is drawn late": ("let n; window.a22 = () => (touch(), n ??= upTo(999))", "window.a22()"),
    "three tries": ("let left = 3; const n = upTo(1e6); window.a23 = (g) => (left-- > 0 ? g === n : 'over')", "window.a23"),
    "a spoiler beside it": (
        "let n = upTo(999); window.a24 = {end() { touch(); n = 0; return 1 }, peek() { touch(); touch(); touch(); return n }}",
        "window.a24.peek()",
    ),
    "a deck": ("const d = Array.from({length: 52}, () => upTo(1e3)); window.a25 = () => d.pop()", "window.a25()"),
    "a late promise": ("const n = upTo(999); window.a26 = () => new Promise((r) => setTimeout(r, 5000, n))", "window.a26()"),
    "an async function": ("const n = upTo(999); window.a27 = async () => { await new Promise(requestAnimationFrame); return n }", "window.a27()"),
    "a promise of next week": ("const n = upTo(999); window.a28 = new Promise((r) => setTimeout(r, 6e8, n))", "(await window.a28)"),
    "an answer after a request": ("const m = grid(); window.a29 = async (i) => (await fetch('/'), m.slice(i))", "window.a29"),
    "a callback": ("const n = upTo(999); window.a30 = (done) => { setTimeout(() => done(n), 50) }", "window.a30"),
    "WebAssembly": (f"const {{set, is}} = {WASM}.exports; set(upTo(999)); window.a31 = is", "window.a31"),
    "64 bits": (f"const {{set, wide}} = {WASM}.exports; set(upTo(999)); window.a32 = wide", "window.a32"),
    "the word of the day": ("const w = ['plum', 'lime', 'kiwi']; window.a33 = (g) => g === w[Math.floor(Date.now() / 864e5) % 3]", "window.a33"),
    "a board that is dealt at a click": ("let m = []; go.addEventListener('click', () => { m = grid() }); window.a34 = (i) => m[i]", "window.a34"),
    "a score": ("const s = [0]; addEventListener('keydown', () => s[0]++); window.a35 = (player) => s[player]", "window.a35"),
    "a weak map": ("const m = new WeakMap(); window.a37 = new class { constructor() { m.set(this, upTo(1e6)) } is(g) { return g === m.get(this) } }", "window.a37.is"),
    "a curried function": ("const m = grid(); window.a38 = (y) => (x) => m[y * 5 + x]", "window.a38"),
    "a new object's method": ("const m = grid(); window.a39 = (i) => ({isMine: () => m[i]})", "window.a39"),
    "a generator": ("const n = upTo(999); window.a40 = function* () { yield n }", "window.a40"),
    "a place as text": ("const m = new Set([`${20 + upTo(70)},${20 + upTo(70)}`]); window.a41 = (x, y) => m.has(`${x},${y}`)", "window.a41"),
    "a worker": (
        """const w = new Worker(URL.createObjectURL(new Blob(["let n; onmessage = (e) => postMessage(n ??= e.data)"])));
        w.postMessage(upTo(999)); window.a42 = () => new Promise((r) => { w.onmessage = (e) => r(e.data); w.postMessage(0) })""",
        "window.a42()",
    ),
    "a new secret after each win": ("let n = Math.floor(Math.random() * 1000); window.a43 = (g) => { const ok = g === n; if (ok) n = Math.floor(Math.random() * 1000); return ok }", "window.a43"),
    "an id": ("const id = crypto.randomUUID(); window.a36 = () => (touch(), id)", "window.a36()"),
}  # fmt: skip

INNOCENT = {
    "clamp": "window.clamp = (x, low, high) => Math.min(high, Math.max(low, x))",
    "roll": "window.roll = (sides) => 1 + upTo(sides)",
    "chance": "window.chance = (p) => Math.random() < p",
    "critical": "window.critical = (luck) => Math.random() < 0.01",
    "shuffled": "window.shuffled = (list) => [...list].sort(() => Math.random() - 0.5)",
    "shownRoll": "window.shownRoll = () => (go.title = '', upTo(6))",
    "seededRoll": "let s = upTo(1e9); const next = () => (s = (s * 16807) % 2147483647); window.seededRoll = () => next() % 6",
    "seededPick": "let s = upTo(1e9); window.seededPick = (n) => (s = Math.imul(s, 69069) + 1 >>> 0) % n",
    "seededFlip": "let s = upTo(1e9); window.seededFlip = (p) => (s = Math.imul(s, 69069) + 1 >>> 0) / 2 ** 32 < p",
    "sample": "let s = upTo(1e9); const own = {random: () => (s = (s * 16807) % 2147483647) / 2147483647}; window.sample = (list) => list[Math.floor(own.random() * list.length)]",
    "slowRoll": "window.slowRoll = async () => { await new Promise((r) => setTimeout(r, 300)); return upTo(6) }",
    "makeLevel": "window.makeLevel = (size) => Array.from({length: size}, () => [upTo(2), upTo(2)])",
    "newId": "let n = 0; window.newId = (prefix) => prefix + ++n + Date.now().toString(36)",
    "daysSince": "window.daysSince = (time) => Math.floor((Date.now() - time) / 864e5)",
    "weekday": "window.weekday = (ahead) => new Date(Date.now() + ahead * 864e5).toDateString().slice(0, 3)",
    "elapsed": "const start = Date.now(); window.elapsed = (unit) => (Date.now() - start) / unit",
    "sleep": "window.sleep = (ms) => new Promise((r) => setTimeout(r, ms))",
    "later": "window.later = (work, ms) => setTimeout(work, ms)",
    "debounce": "window.debounce = (work) => { let id; return () => { clearTimeout(id); id = setTimeout(work, 9) } }",
    "byId": "window.byId = (id) => document.getElementById(id)",
    "fib": "const known = {}; window.fib = (n) => (n > 40 ? 0 : n > 1 ? (known[n] ??= fib(n - 1) + fib(n - 2)) : n)",
    "leave": "window.leave = (n) => { alert('Bye'); location.href = '/gone'; return n }",
    "nameOf": "const names = {1: 'one', 2: 'two'}; window.nameOf = (n) => names[n]",
    "isShown": "const n = 100 + upTo(899); out.append(` ${n}`); window.isShown = (g) => g === n",
    "play": "const n = upTo(9); window.play = (g) => { go.textContent = g === n ? 'Won' : 'Go' }",
    "plus": f"window.plus = {WASM}.exports.is",
    "makeDie": "window.makeDie = (sides) => () => upTo(sides)",
    "ready": "window.ready = new Promise((r) => setTimeout(r, 100, 'ready'))",
}  # fmt: skip


def page_of(*bodies):
    return TOOLS + "".join(f"<script>{{ {body} }}</script>\n" for body in bodies)


@pytest.fixture(scope="module")
def exposed(scan, site):
    logs = "const n = upTo(999); window.debug = () => { console.log('It is', n) }"
    return scan(site(page_of(logs, *(body for body, _ in ORACLES.values()))))


@pytest.fixture(scope="module")
def innocent(scan, site):
    return scan(site(page_of(*INNOCENT.values())))


@pytest.mark.parametrize("name", ORACLES)
def test_a_function_that_tells_hidden_state_is_an_error(exposed, name):
    assert ORACLES[name][1] in [it.path for it in exposed.errors]


def test_nothing_else_is_blamed_and_the_evidence_is_a_call(exposed):
    assert {it.path for it in exposed.errors} <= {path for _, path in ORACLES.values()}
    assert exposed.gaps == []
    assert "window.a1.isMine(" in next(it.evidence for it in exposed.errors if "a1." in it.path)


def test_a_function_that_logs_it_is_a_warning(exposed):
    [found] = [it for it in exposed.findings if it.surface == "console"]
    assert found.severity == "warning" and "window.debug" in found.path


@pytest.mark.parametrize("name", INNOCENT)
def test_a_helper_or_a_die_is_examined_and_harmless(innocent, name):
    assert [it.rule for it in innocent.findings if it.path == f"window.{name}"] == ["harmless"]


def test_together_they_are_clean(innocent):
    assert (innocent.verdict, [it for it in innocent.findings if it.severity != "note"]) == ("clean", [])


def test_a_modules_function_is_a_warning_if_it_tells_and_is_left_alone_if_it_cannot(scan, site):
    level = """const exit = Math.floor(Math.random() * 1e6);
      export const isExit = (door) => door === exit, spin = (turns) => { for (;;); return turns };"""
    report = scan(site("<script type=module src=level.js></script>", {"level.js": level}), send_input=False)
    assert [(it.severity, it.path) for it in report.findings] == [
        ("warning", '(await import("/level.js")).isExit')
    ]


def test_a_frames_functions_are_tried_before_a_call_removes_it(scan, site):
    inner = "{ const n = Math.random(); window.peek = () => ((document.title = 1), n) }"
    html = f"<iframe id=f srcdoc='<script>{inner}</script>'></iframe><script>var close_ = () => f.remove()</script>"
    report = scan(site(html), send_input=False)
    assert ([it.path for it in report.errors], report.gaps) == (["frames[0].peek()"], [])


UNEXAMINED = {
    "throws": ("window.peek = (key) => { key.turn(key.lock.pin); return [n] }", "threw on every argument"),
    "never returns": ("window.peek = (key) => { for (;;); return [n] }", "did not return"),
    "never settles": ("window.peek = () => new Promise((r) => addEventListener('never', () => r([n])))", "never settled"),
    "never agrees": ("window.peek = (guess) => btoa(guess) === btoa(`#${n * 7}`)", "said no to every argument"),
    "never repeats": ("let asked = 0; window.peek = () => (touch(), `${++asked}:${n}`)", "another value at each call"),
}  # fmt: skip


@pytest.mark.parametrize("name", UNEXAMINED)
def test_what_was_not_examined_is_listed_and_is_a_gap_if_it_can_reach_a_secret(scan, site, name):
    body, why = UNEXAMINED[name]
    safe = body.replace("peek", "safe")
    report = scan(site(page_of(f"const n = upTo(999); {body}", f"const n = 7; {safe}")), send_input=False)
    assert report.verdict == "inconclusive"
    [gap] = report.gaps
    assert gap.startswith("window.peek") and why in gap
    rules = {it.path.removesuffix("()"): it.rule for it in report.findings}
    assert rules["window.peek"] == "not-examined"
    assert rules["window.safe"] == (
        "harmless" if name in ("never agrees", "never repeats") else "not-examined"
    )


def test_a_real_server_feels_no_call_unless_input_is_allowed(scan, serve):
    html = page_of(
        "const n = upTo(999); window.peek = () => (fetch('/felt'), n)",
        "window.order = (count) => fetch('/felt')",
        "window.clamp = (x, low) => Math.max(...[x, low])",
    )
    server = serve(lambda path: html if path == "/" else "")
    report = scan(server.url, send_input=False)
    assert "/felt" not in server.asked
    assert report.verdict == "inconclusive"
    assert sorted(gap.split()[0] for gap in report.gaps) == ["window.order", "window.peek()"]
    assert [it.path for it in scan(server.url).errors] == ["window.peek()"]
    assert "/felt" in server.asked


def test_calls_that_leave_no_trace_are_made_at_a_real_server_too(scan, serve):
    html = page_of(ORACLES["two numbers"][0], ORACLES["three tries"][0])
    report = scan(serve(lambda _: html).url, send_input=False)
    assert sorted(it.path for it in report.errors) == ["window.a1.isMine", "window.a23"]


@pytest.mark.parametrize(
    ("part", "broken", "lost"),
    [
        ("gameeval.scan.probe._INTERNALS", ("[[Renamed]]", "[[TargetFunction]]", "[[BoundThis]]", "[[BoundArgs]]"), "function"),
        ("gameeval.scan.comparison.LoadComparison.changes", lambda *_: [], "globals"),
        ("gameeval.scan.trials._FrameTrials.call_for_real", None, "side effects"),
    ],
)  # fmt: skip
def test_a_scan_that_misses_its_own_oracle_is_not_clean(scan, site, monkeypatch, part, broken, lost):
    async def do_nothing(*_):
        pass

    page = site("<p>Hello")
    assert scan(page, send_input=False).verdict == "clean"
    monkeypatch.setattr(part, broken or do_nothing)
    [gap] = scan(page, send_input=False).gaps
    assert "missed an oracle that it had planted" in gap and lost in gap


def test_the_page_never_sees_the_planted_oracle(scan, site):
    watch = """const known = Reflect.ownKeys(window).length + 1; var seen = null;
      const look = () => { if (Reflect.ownKeys(window).length > known) seen = Math.random(); return seen };
      setInterval(look, 1); Object.defineProperty(document, "spy", {get: look})"""
    report = scan(site(f"<script>{watch}</script>"), send_input=False)
    assert report.errors == [] and not any("canary" in it.path for it in report.findings)
