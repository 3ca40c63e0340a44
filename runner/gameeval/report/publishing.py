"""What a public report may say of each result, and of names."""

from collections.abc import Sequence
from dataclasses import replace

from gameeval.results.entries import Entry
from gameeval.store.folder import RunFolder
from gameeval_projections.audit.findings import Claim, Vetting
from gameeval_projections.audit.verdict import CheckResult
from gameeval_projections.trace import EpisodeResult

# A shorter seed, such as the 4 in a model's name, can be guessed anyway.
_SHORTEST_MASKED_SEED = 4
# Not the text of errors and findings, which can quote the state.
_RESULT_FIELDS = [
    "game", "task", "episode", "status", "success", "progress", "score", "steps", "ticks", "boundary",
    "checks", "invalid_actions", "mode", "usage", "reach", "repeated_level", "hides_nothing", "cause",
    "unrepeatable", "separation", "training",
]  # fmt: skip


def publishable(entry: Entry, runs: Sequence[RunFolder]) -> Entry:
    result = entry.result and _public_result(entry.result)
    return replace(entry, agent=masked(entry.agent, runs), run=masked(entry.run, runs), result=result)


def _public_result(result: EpisodeResult) -> EpisodeResult:
    checks = [CheckResult(name=check.name, status=check.status) for check in result.check_results]
    twins = result.own_twins
    twins = twins and Vetting(verdict=twins.verdict, claims=list(map(public_claim, twins.claims)))
    fields = {name: getattr(result, name) for name in _RESULT_FIELDS}
    return EpisodeResult(**fields, check_results=checks, own_twins=twins)


def public_claim(claim: Claim) -> Claim:
    """A claim with only the names of its evidence. Its reason can name parts of the state."""
    names = ", ".join(claim.evidence)
    return Claim(path=claim.path, rule=claim.rule, status=claim.status, evidence=claim.evidence, reason=names)


def masked(name: str, runs: Sequence[RunFolder]) -> str:
    """A name with the runs' seeds masked.

    People name a folder after its seed. Each seed has its own mask, so that names stay distinct.
    """
    seeds = [seed for run in runs if len(seed := run.manifest.seed or "") >= _SHORTEST_MASKED_SEED]
    for number, seed in sorted(enumerate(seeds, 1), key=lambda numbered: -len(numbered[1])):
        name = name.replace(seed, f"<seed {number}>")
    return name
