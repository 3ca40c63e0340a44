"""The command, its formats, the baseline, and the examples in the manual."""

import json
import re
import shlex
import shutil
import subprocess
import tomllib
from xml.etree import ElementTree

import pytest
import typer
from sarif_pydantic import Sarif

from gameeval import InputError, ScanReport
from gameeval.cli import run, scan
from gameeval.scan.baseline import Baseline, extend_baseline
from gameeval.scan.findings import ScanFinding, gap
from gameeval.scan.formats import to_junit, to_sarif
from support import REPOSITORY, code_blocks, gameeval

pytestmark = pytest.mark.slow

MANUAL = (REPOSITORY / "docs" / "scanning.md").read_text(encoding="utf-8")
[WORKFLOW] = code_blocks("docs/ci.md", "yaml")
ODD = 'window["é\\"<&>\x1b[31m\x7f"]'


def example(language):
    return code_blocks("docs/scanning.md", language)[0]


def found(path, severity="error", surface="global"):
    return ScanFinding(
        surface=surface, path=path, severity=severity, reason="Why.", rule="live-state", page="a b.html"
    )


def report_of(*findings):
    placed = [it.model_copy(update={"page": "a b.html"}) for it in findings]
    return ScanReport(target="site", pages=["a b.html"], findings=placed)


def test_the_manual_from_a_failing_page_to_a_baseline(tmp_path):
    (tmp_path / "index.html").write_text(example("html"))
    first, accept = (
        shlex.split(line) for line in re.findall(r"^gameeval (scan index.html .*)", MANUAL, re.MULTILINE)
    )
    done = gameeval(*first, "--no-input", "--timeout", 280, cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert all(
        text in done.stdout for text in ("answer", "index.html:3", "Mend:", "exposed (1 error, 1 warning")
    )
    [sarif] = Sarif.model_validate_json((tmp_path / "scan.sarif").read_text()).runs
    assert sarif.results[0].locations[0].physical_location.artifact_location.uri == "index.html"
    assert ElementTree.parse(tmp_path / "scan.xml").getroot().get("failures") == "1"

    done = gameeval(*accept, "--json", "--no-input", "--timeout", 280, cwd=tmp_path)
    document = json.loads(done.stdout)
    assert (done.returncode, document["verdict"]) == (0, "clean")
    assert {"surface", "path", "severity", "reason"} <= document["findings"][0].keys()
    written = tomllib.loads((tmp_path / "scan-baseline.toml").read_text())
    assert written["accept"][0] == tomllib.loads(example("toml"))["accept"][0]


@pytest.mark.parametrize(
    ("findings", "options", "code"),
    [
        ([found("a", "warning")], {}, 0),
        ([found("a", "warning")], {"strict": True}, 1),
        ([found("a", "note")], {"strict": True}, 0),
        ([gap("Cut short.")], {}, 3),
        ([gap("Cut short.")], {"strict": True}, 3),
        ([gap("Cut short."), found(ODD)], {}, 1),
    ],
)
def test_exit_codes(monkeypatch, capsys, findings, options, code):
    async def scan_target(*_, **__):
        return report_of(*findings)

    monkeypatch.setattr(scan, "scan_target", scan_target)
    with pytest.raises(typer.Exit) as ending:
        scan.command("site", **options)
    assert ending.value.exit_code == code
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and ("cut short" in printed) == (findings[0].rule == "incomplete")


def test_bad_options_are_refused_before_the_scan(tmp_path):
    for options, cause in [
        ({"accept": "Fine."}, "--baseline"),
        ({"baseline": tmp_path / "absent.toml"}, "Cannot read"),
        ({"sarif": tmp_path}, "is a folder"),
        ({"timeout": 0}, "above 0"),
    ]:
        with pytest.raises(InputError, match=cause):
            scan.command("fog-maze", **options)


def test_a_baseline_covers_what_is_under_its_path_and_nothing_else(tmp_path):
    file = tmp_path / "baseline.toml"
    text = 'format = 1\r\n# Kept.\r\n[[accept]]\r\npath = "window.a"\r\nreason = "Déjà vu."\r\n'
    file.write_text(text + '[[accept]]\npath = "location.href"\nreason = "No."', encoding="utf-8-sig")
    report = report_of(found("window.a.b()"), found("window.ab"), found(ODD), gap("Cut short."))
    applied = Baseline.read(file).apply(report, strict=False)
    assert [it.path for it in applied.errors] == ["window.ab", ODD] and applied.gaps
    assert [it.path for it in Baseline.read(file).unused(applied)] == ["location.href"]

    extend_baseline(file, applied, 'It is "old".')
    assert "# Kept." in file.read_text(encoding="utf-8")
    assert Baseline.read(file).apply(report, strict=True).verdict == "inconclusive"


@pytest.mark.parametrize("text", ["", "accept = []", 'accept = [{path = "window.z", reason = "Old."}]'])
def test_findings_are_added_to_a_baseline_in_any_form(tmp_path, text):
    (file := tmp_path / "baseline.toml").write_text(text)
    before = Baseline.read(file).accept
    extend_baseline(file, report_of(found("window.a"), found(ODD)), "New.")
    assert [entry.path for entry in Baseline.read(file).accept] == [
        *(it.path for it in before),
        "window.a",
        ODD,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[accept]]\npath = "a"', "reason is missing"),
        ('[[accept]]\npath = "a"\nreason = " "', "say why"),
        ('[[acept]]\npath = "a"', "Did you mean accept"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_bad_baseline_is_refused(tmp_path, text, cause):
    (tmp_path / "baseline.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Baseline.read(tmp_path / "baseline.toml")


def test_sarif_and_junit_keep_odd_text_and_say_that_a_scan_was_cut_short():
    accepted = found("window.b", "note").model_copy(update={"accepted": "Known."})
    report = report_of(found(ODD), accepted, found("document.title", "warning", "title"), gap("Cut short."))
    [sarif] = Sarif.model_validate(to_sarif(report)).runs
    assert not sarif.invocations[0].execution_successful
    assert {it.rule_id for it in sarif.results} <= {rule.id for rule in sarif.tool.driver.rules}
    results = to_sarif(report)["runs"][0]["results"]
    assert results[0]["locations"][0]["logicalLocations"][0]["fullyQualifiedName"] == ODD
    # GitHub would open an alert for an accepted finding.
    assert [it["ruleId"] for it in results] == ["live-state", "live-state", "incomplete"]
    assert "Accepted: Known." in json.dumps(to_sarif(report)["runs"][0]["invocations"])
    totals = ElementTree.fromstring(to_junit(report)).attrib
    assert [totals[name] for name in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert ElementTree.fromstring(to_junit(report_of())).get("tests") == "1"


@pytest.mark.parametrize(
    ("page", "uri"),
    [
        ("http://localhost:8000/play/?level=1#top", "localhost/play"),
        ("https://user:word@example.test/a%20b:c.html", "example.test/a%20b%3Ac.html"),
        ("http://[::1]/", "%3A%3A1"),
    ],
)
def test_sarif_gives_a_url_as_a_relative_path(page, uri):
    report = ScanReport(target=page, findings=[found("window.a").model_copy(update={"page": page})])
    [result] = to_sarif(report)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": uri}


def test_the_workflow_uses_only_options_that_exist():
    app = typer.Typer()
    for name, module in {"scan": scan, "run": run}.items():
        app.command(name)(module.command)
    commands = typer.main.get_command(app).commands
    lines = re.findall(r"gameeval (scan|run) (.*)", WORKFLOW)
    assert {name for name, _ in lines} == set(commands)
    for name, arguments in lines:
        commands[name].make_context(name, shlex.split(arguments))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflow_passes_actionlint():
    done = subprocess.run(["actionlint", "-"], input=WORKFLOW, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
