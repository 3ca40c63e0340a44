"""What a public report may say of each result, and show of each episode."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gameeval.report.masks import masked_words
from gameeval.report.names import Names
from gameeval.results.entries import Entry
from gameeval.service.plan import players_of
from gameeval.store.folder import RunFolder, folder_name
from gameeval_projections.audit.findings import Claim, Vetting
from gameeval_projections.audit.verdict import CheckResult
from gameeval_projections.models import Json
from gameeval_projections.trace import EpisodeResult, Trace

# Not the text of errors and findings, which can quote the state.
_RESULT_FIELDS = [
    "game", "task", "episode", "status", "success", "progress", "score", "steps", "ticks", "boundary",
    "checks", "invalid_actions", "mode", "usage", "reach", "repeated_level", "hides_nothing", "cause",
    "unrepeatable", "separation", "training",
]  # fmt: skip


@dataclass(frozen=True)
class Audience:
    """What a report's reader may see of one episode.

    Attributes:
        sees_host: The state, the seeds, the rules' conditions, and the text of errors and findings.
        sees_messages: What the gate sent, and the details of the actions, which can repeat it.
        sees_words: What the agent and its harness wrote: replies, prompts, refused answers and typed text.
        seeds: What to mask in those words.
    """

    sees_host: bool
    sees_messages: bool
    sees_words: bool
    seeds: Sequence[str] = ()

    def quoted(self, words: Json) -> Json:
        return words if self.sees_host else masked_words(words, self.seeds)


HOST = Audience(sees_host=True, sees_messages=True, sees_words=True)


def public_audience(
    trace: Trace,
    result: EpisodeResult,
    vetting: Vetting | None,
    knows_more: bool = False,
    seeds: Sequence[str] = (),
) -> Audience:
    """What anyone may see of an episode. `knows_more` says that its agent was told secrets in another.

    Only `clean` says that the messages hold no more than the screenshots do, and every record must agree.
    """
    header = trace.header
    if header is None or header.is_assisted or (vetting and vetting.verdict == "leak"):
        return Audience(sees_host=False, sees_messages=False, sees_words=False)
    is_clean = all(each.boundary == "clean" for each in (result, trace.result or result))
    sees_words = is_clean and not (knows_more or result.repeated_level)
    return Audience(False, is_clean, sees_words, [*seeds, *header.seeds.model_dump().values()])


def agents_that_know_more(run: RunFolder) -> set[str]:
    """The agents of a run that may quote, in a clean episode, what they were told in one that was not.

    `gameeval run` makes a new agent for each episode. A session's caller and a server's player remember.
    """
    manifest = run.manifest
    doubtful = {episode.agent for episode in run.episodes if episode.result.boundary != "clean"}
    lost = {damage.folder.parts[-4] for damage in run.unreadable}
    doubtful |= {agent.name for agent in manifest.agents if folder_name(agent.name) in lost}
    return doubtful if manifest.seed is None else doubtful.intersection(players_of(manifest))


def publishable(entry: Entry, names: Names) -> Entry:
    result = entry.result and _public_result(entry.result)
    return replace(entry, agent=names.agent(entry), run=names.run(entry.run), result=result)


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
