"""The command `gameeval scan`."""

import asyncio
import json
from pathlib import Path
from typing import Annotated

import typer

from gameeval._util.errors import os_errors_as
from gameeval._util.exit_codes import exit_code
from gameeval._util.terminal import say, show, show_json, show_table
from gameeval.cli.options import JsonFlag
from gameeval.scan.baseline import Baseline, extend_baseline
from gameeval.scan.findings import GLOBAL_SURFACES, ScanFinding, ScanReport
from gameeval.scan.formats import explain, summary, to_junit, to_sarif
from gameeval.scan.scanner import DEFAULT_TIMEOUT, scan_target
from gameeval_projections.errors import InputError


def command(
    target: Annotated[str, typer.Argument(help="A URL, an HTML file, a folder or a game.")],
    sealed: Annotated[bool, typer.Option("--sealed", help="Look at the page as an episode runs it.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Treat warnings as errors.")] = False,
    as_json: JsonFlag = False,
    sarif: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write SARIF 2.1.0.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Findings that are accepted.")] = None,
    accept: Annotated[
        str | None, typer.Option(metavar="REASON", help="Add the errors and warnings to the baseline.")
    ] = None,
    no_input: Annotated[
        bool,
        typer.Option(
            "--no-input", help="Press no keys, click nothing, and call nothing that a real server could feel."
        ),
    ] = False,
    notes: Annotated[bool, typer.Option("--notes", help="List the notes too.")] = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The limit for each page.")
    ] = DEFAULT_TIMEOUT,
) -> None:
    """Find the game state that a page exposes to script."""
    if accept is not None and not (baseline and accept.strip()):
        raise InputError("--accept needs a reason, and --baseline FILE to write to.")
    accepted = Baseline.read(None if accept and baseline and not baseline.exists() else baseline)
    for file in filter(None, (sarif, junit, accept and baseline)):
        _prepare(Path(file))
    found = asyncio.run(scan_target(target, sealed=sealed, timeout=timeout, send_input=not no_input))
    if accept and baseline:
        extend_baseline(baseline, accepted.apply(found, strict), accept)
        accepted = Baseline.read(baseline)
    report = accepted.apply(found, strict)
    for entry in [] if report.gaps else accepted.unused(report):
        say(f"{baseline}: nothing was found at {entry.path}, so that entry can go.")
    if sarif:
        sarif.write_text(json.dumps(to_sarif(report), indent=2) + "\n", encoding="utf-8")
    if junit:
        junit.write_text(to_junit(report), encoding="utf-8")
    if as_json:
        show_json(report.model_dump())
    else:
        _show(report, notes)
    raise typer.Exit(exit_code(report.verdict))


def _prepare(file: Path) -> None:
    """Refuse a place that cannot be written before the scan, and not after it."""
    with os_errors_as(InputError, f"Cannot write {file}"):
        file.parent.mkdir(parents=True, exist_ok=True)
    if file.is_dir():
        raise InputError(f"Cannot write {file}: it is a folder.")


def _where(finding: ScanFinding, report: ScanReport) -> str:
    if finding.file and finding.line:
        return f"{finding.path}\n{finding.file}:{finding.line}"
    return f"{finding.path}\n{finding.page * (len(report.pages) > 1)}".strip()


def _is_minor(finding: ScanFinding) -> bool:
    """Whether it is a note that could not have been an error."""
    return finding.rule == "harmless" or (
        finding.rule == "not-examined" and finding.surface not in GLOBAL_SURFACES
    )


def _show(report: ScanReport, notes: bool) -> None:
    listed = [finding for finding in report.findings if notes or not _is_minor(finding)]
    if listed:
        rows = [(row.severity, row.surface, _where(row, report), explain(row) + "\n") for row in listed]
        show_table(["Severity", "Surface", "Expression", "Why, and the mend"], rows)
    show(summary(report) + " --notes lists the notes." * (len(listed) < len(report.findings)))
