"""Pages that resist. A scan ends in bounded time, and one that was cut short is never clean."""

import threading

import pytest

pytestmark = pytest.mark.slow

SECRET = "<script>var answer = Math.random()</script>"
# A sixth of this is the limit for one load or call.
SHORT = {"timeout": 36, "send_input": False}


def error_paths(report):
    return [it.path for it in report.errors]


def test_altered_built_ins_proxies_dialogs_and_a_debugger_hide_nothing(scan, site):
    script = """
        alert("Welcome"); confirm("Sure?"); debugger;
        var trapped = new Proxy({}, {ownKeys() { for (;;); }, getPrototypeOf() { for (;;); }});
        var endless = () => ({get next() { return endless() }});
        const gone = Proxy.revocable({}, {}); gone.revoke();
        const broken = () => { throw new Error("broken") };
        for (const name of ["push", "map", "forEach", "filter", "join", Symbol.iterator].reverse()) Array.prototype[name] = broken;
        Object.keys = Object.getOwnPropertyNames = Reflect.ownKeys = JSON.stringify = Map.prototype.get = broken;
        Function.prototype.toString = Object.prototype.toJSON = broken;"""
    report = scan(site(f"{SECRET}<script>{script}</script>"), send_input=False)
    assert (error_paths(report), report.gaps) == (["window.answer"], [])


def test_an_endless_getter_is_named_and_the_rest_is_scanned(scan, site):
    getter = "<script>Object.defineProperty(window, 'slow', {get() { for (;;); }})</script>"
    report = scan(site(getter + SECRET), send_input=False)
    assert error_paths(report) == ["window.answer"]
    assert report.gaps == ["window.slow did not return within 2 seconds, so its value was not seen."]


@pytest.mark.parametrize("script", ["for (;;);", "setTimeout(() => { for (;;); }, 200)"])
def test_an_endless_loop_is_inconclusive(scan, site, script):
    report = scan(site(f"<script>{script}</script>"), **SHORT)
    assert report.verdict == "inconclusive" and "within 6 seconds" in report.gaps[0]


def test_a_page_that_never_loads_is_inconclusive(scan, serve):
    over = threading.Event()
    server = serve(lambda path: "<script src=late.js></script>" if path == "/" else str(over.wait()))
    report = scan(server.url, **SHORT)
    over.set()
    assert report.verdict == "inconclusive" and "within 6 seconds" in report.gaps[0]


def test_the_whole_scan_has_a_limit(scan, site):
    assert scan(site("<p>Hello"), timeout=0.01).verdict == "inconclusive"


def test_a_graph_over_the_limit_is_said_to_be_and_hides_nothing_beside_it(scan, site, monkeypatch):
    monkeypatch.setattr("gameeval.scan.probe.MAX_VALUES", 5000)
    graph = "<script>var graph = Array.from({length: 30000}, (_, index) => ({index}))</script>"
    report = scan(site(graph + SECRET), send_input=False)
    assert error_paths(report) == ["window.answer"] and "too large" in report.gaps[0]
