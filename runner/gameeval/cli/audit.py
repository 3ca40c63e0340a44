"""The command `gameeval audit`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from gameeval._util.exit_codes import exit_code
from gameeval._util.terminal import say, show, show_json, show_table
from gameeval.audit.policy import audit_policy
from gameeval.audit.report import AuditReport, LocatedFinding
from gameeval.audit.stored_run import audit_run
from gameeval.browser.chromium import Chromium
from gameeval.cli.browser import with_browser
from gameeval.cli.options import JsonFlag
from gameeval.store.folder import is_run_folder, read_run
from gameeval_games.catalogue import load_game
from gameeval_projections.errors import InputError

_MAX_SHOWN = 30
_MEANINGS = {
    "leak": "something hidden reaches the agent",
    "inconclusive": "a check could not be made",
    "assisted": "nothing leaks, but the agent has declared help beyond the screen",
    "clean": "no check found anything hidden that reaches the agent",
}


def command(
    target: Annotated[
        str, typer.Argument(metavar="GAME|RUN_DIR", help="A bundled game, a manifest, or a run's folder.")
    ],
    task: Annotated[str | None, typer.Option(metavar="ID", help="Only this task of the game.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each finding's screenshot here.")
    ] = None,
    show_secrets: Annotated[
        bool, typer.Option("--show-secrets", help="Print what was sent, and the actions that led to it.")
    ] = False,
    no_twins: Annotated[
        bool, typer.Option("--no-twins", help="For a run: read its traces, and start no browser.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show that nothing hidden reaches the agent: under a game's policy, or in a finished run."""
    if out and out.exists() and not out.is_dir():
        raise InputError(f"--out is {out}, which is not a folder.")
    audit = with_browser(lambda chromium: _audit(chromium, target, task, no_twins))
    if out:
        audit.save_screenshots(out)
    if as_json:
        show_json(audit.to_json(show_secrets, out))
    else:
        _show(audit, show_secrets, out)
    raise typer.Exit(exit_code(audit.verdict))


async def _audit(chromium: Chromium, target: str, task_id: str | None, no_twins: bool) -> AuditReport:
    if is_run_folder(Path(target).expanduser()):
        if task_id:
            raise InputError("--task goes with a game. A run is audited whole.")
        return await audit_run(read_run(target), None if no_twins else chromium, _announce)
    game, audit = load_game(target), AuditReport()
    if no_twins:
        raise InputError("--no-twins goes with a run's folder. A game cannot be audited without playing it.")
    for task in [game.task(task_id)] if task_id else game.tasks:
        _announce(game.name, task.id)
        audit.tasks[game.name, task.id] = await audit_policy(chromium, game, task, always_twins=True)
    return audit


def _announce(game: str, task: str) -> None:
    say(f"Auditing {game}/{task}")


def _show(audit: AuditReport, show_secrets: bool, out: Path | None) -> None:
    findings = audit.findings
    for located in findings[:_MAX_SHOWN]:
        _show_finding(located, show_secrets, out)
    if len(findings) > _MAX_SHOWN:
        show(f"--json lists {len(findings) - _MAX_SHOWN} more findings.\n")
    if findings and not (show_secrets and out):
        show("--show-secrets prints what was sent. --out DIR saves the screenshots of twins.\n")
    rows: list[list[object]] = []
    notes = list(audit.notes)
    for (game, task), vetting in audit.tasks.items():
        covered = [
            [row.secret, row.pairs, row.steps, "-" if row.last_step is None else row.last_step]
            for row in vetting.coverage
        ]
        rows += [[f"{game}/{task}", vetting.verdict, *cells] for cells in covered or [["none", "", "", ""]]]
        for rule in vetting.unused_rules:
            notes.append(f"release[{rule}] released nothing in any world of {game}/{task}.")
    if rows:
        show_table(["Task", "Policy", "Secret", "Twin pairs", "Steps compared", "Latest step"], rows)
        show()
    if audit.episodes:
        counts = Counter(result.boundary for _, result in audit.episodes)
        show(f"Episodes: {', '.join(f'{count} {verdict}' for verdict, count in counts.items())}.")
    for line in [*notes, *audit.advice[:_MAX_SHOWN]]:
        show(line)
    show(f"Verdict: {audit.verdict} ({_MEANINGS[audit.verdict]}).")


def _show_finding(located: LocatedFinding, show_secrets: bool, out: Path | None) -> None:
    finding = located.finding
    episode = "" if located.episode is None else f", episode {located.episode} of {located.agent}"
    show(f"{finding.severity} in {located.game}/{located.task}{episode}, found by {finding.check}")
    rule = "" if finding.rule is None else f", released by release[{finding.rule}]"
    show(f"  {finding.path} on the {finding.channel} channel{rule}")
    since = finding.public_at
    public = "not seen to become public" if since is None else f"public from step {since}"
    show(f"  sent at step {finding.step}{f', {public}' if finding.secret else ''}")
    show(f"  {finding.reason}")
    if path := located.screenshot_in(out):
        show(f"  screenshot: {path}")
    if show_secrets:
        labels = ["one twin", "the other"] if len(finding.values) == 2 else ["sent"]
        after = [("after", finding.actions)] if finding.actions else []
        for label, value in [*zip(labels, finding.values, strict=False), *after]:
            show(f"  {label}: {json.dumps(value, ensure_ascii=False)}")
    show()
