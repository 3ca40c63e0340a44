"""All the statistics of a set of episodes. Every table, export and report shows this one summary."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal, TypeAlias, get_args

from gameeval._util.grouping import grouped
from gameeval._util.text import count, first_few
from gameeval.results.entries import AgentKey, Entry, TaskKey
from gameeval.results.intervals import CONFIDENCE
from gameeval.results.metrics import Metrics, measure
from gameeval.results.pairs import PairedComparison, compare_all
from gameeval.results.ranking import Unranked, division_of, sort_key, why_unranked
from gameeval.results.scales import BothScales
from gameeval_projections.errors import Cause
from gameeval_projections.models import Record
from gameeval_projections.trace import Mode, Separation

RESULTS_FORMAT = 1
WarningKind: TypeAlias = Literal["leak", "inconclusive", "env_error", "agent_error", "unrepeatable"]
_WARNINGS: dict[WarningKind, str] = {
    "leak": "LEAK in {}. Those results cannot be trusted.",
    "inconclusive": "A leak was not ruled out in {}.",
    "env_error": "{} errored through no fault of the agent, and had no score.",
    "agent_error": "An agent failed in {}, which counts as a loss.",
    "unrepeatable": "{} may not repeat, so the same seed and actions can give another score.",
}
CAUSES: dict[Cause, str] = {
    "game": "the game failed",
    "deadline": "the page hung or crashed",
    "browser": "the browser failed",
    "service": "a service failed",
    "account": "the key was refused, or the quota or the run's cap was spent",
}


class TaskMetrics(Metrics):
    task: str
    max_steps: int | None


class GameMetrics(Metrics):
    """One agent's metrics on one game. `label` adds the revision if the summary holds several."""

    label: str
    game: str
    version: int
    tasks: list[TaskMetrics]
    credit: str = ""


class Standing(Metrics):
    """One row of the leaderboard. `label` is the agent's name, marked with how it played."""

    label: str
    agent: str
    assisted: bool
    mode: Mode
    baseline: str | None
    games: list[GameMetrics]
    training: bool = False
    # The least that any of its episodes had. None if one did not record it, or none was played.
    separation: Separation | None = None
    pack: str | None = None
    # Why it is not ranked, if it is not, and the heading that it stands under.
    unranked: Unranked | None
    division: str

    @property
    def agent_key(self) -> AgentKey:
        return AgentKey(self.agent, self.assisted, self.mode, self.training, self.pack)


class SummaryWarning(Record):
    kind: WarningKind
    text: str


class Summary(Record):
    """The statistics of a set of episodes.

    `warnings` tell of episodes that went wrong, and `notes` of limits on comparing the figures.
    """

    confidence: float = CONFIDENCE
    planned: int
    scored: int
    errored: int
    unplayed: int
    standings: list[Standing]
    comparisons: list[PairedComparison]
    warnings: list[SummaryWarning]
    notes: list[str]


def summarize(entries: Sequence[Entry]) -> Summary:
    """The summary of these episodes.

    Vision-only rows come first, paused before real-time and live, then training, and each pack last. Each
    kind is ordered by the share of its episodes that it won. The rows that are not ranked come last.
    """
    scales, labels = BothScales.of(entries), game_labels(entries)
    groups = grouped(entries, lambda entry: entry.agent_key)
    rows = {agent_key: _standing(agent_key, group, scales, labels) for agent_key, group in groups.items()}
    ranked = {key: groups[key] for key in sorted(rows, key=lambda key: sort_key(key, rows[key]))}
    standings = [rows[agent_key] for agent_key in ranked]
    comparisons = compare_all(ranked, scales)
    return Summary(
        planned=len(entries),
        scored=sum(row.scored for row in standings),
        errored=sum(row.errored for row in standings),
        unplayed=sum(row.unplayed for row in standings),
        standings=standings,
        comparisons=comparisons,
        warnings=list(_warnings(standings, entries)),
        notes=[
            *_unscored_notes(standings, comparisons),
            *level_notes(standings),
            *_revision_notes(labels),
            *_coverage_notes(ranked, comparisons),
            *_scale_notes(scales, rows),
            *_cost_notes(standings),
        ],
    )


def game_labels(entries: Sequence[Entry]) -> dict[TaskKey, str]:
    """The name under which each task's game is listed. It has a version or a hash where those differ."""
    keys = list(dict.fromkeys(entry.task_key for entry in entries))
    labels = {}
    for key in keys:
        others = [other for other in keys if other.game == key.game]
        labels[key] = key.game
        if any(other.version != key.version for other in others):
            labels[key] += f" v{key.version}"
        if any(other.version == key.version and other.game_hash != key.game_hash for other in others):
            labels[key] += f" ({key.game_hash[:7]})"
    return labels


def _standing(
    agent_key: AgentKey, entries: Sequence[Entry], scales: BothScales, labels: Mapping[TaskKey, str]
) -> Standing:
    games = [
        GameMetrics(
            **dict(measure(of_game, scales)),
            label=label,
            game=of_game[0].game,
            version=of_game[0].version,
            credit=of_game[0].credit,
            tasks=[
                TaskMetrics(**dict(measure(of_task, scales)), task=key.task, max_steps=key.max_steps)
                for key, of_task in grouped(of_game, lambda entry: entry.task_key).items()
            ],
        )
        for label, of_game in grouped(entries, lambda entry: labels[entry.task_key]).items()
    ]
    metrics = measure(entries, scales)
    return Standing(
        **dict(metrics),
        **agent_key._asdict(),
        label=agent_key.label,
        baseline=entries[0].baseline,
        games=games,
        separation=_least_separation(entries),
        unranked=why_unranked(metrics),
        division=division_of(agent_key, metrics),
    )


def _least_separation(entries: Sequence[Entry]) -> Separation | None:
    found = {entry.result.separation for entry in entries if entry.result}
    return None if None in found else min(found, key=get_args(Separation).index, default=None)


def _warnings(rows: Sequence[Standing], entries: Sequence[Entry]) -> Iterator[SummaryWarning]:
    unrepeatable = (cause for entry in entries if entry.result for cause in entry.result.unrepeatable)
    causes = {
        "env_error": _causes(rows),
        "unrepeatable": [f"{cause}." for cause in dict.fromkeys(unrepeatable)][:3],
    }
    for kind, text in _WARNINGS.items():
        if total := sum(_count(kind, row) for row in rows):
            games = [game.label for row in rows for game in row.games if _count(kind, game)]
            where = f"{count(total, 'episode')} of {first_few(games)}"
            yield SummaryWarning(kind=kind, text=" ".join([text.format(where), *causes.get(kind, [])]))


def _causes(rows: Sequence[Standing]) -> list[str]:
    totals = sum((Counter(row.causes) for row in rows), Counter[Cause]())
    return [f"In {total}, {CAUSES[cause]}." for cause, total in totals.most_common()]


def _count(kind: WarningKind, metrics: Metrics) -> int:
    if kind == "leak" or kind == "inconclusive":
        return metrics.verdicts.get(kind, 0)
    if kind == "unrepeatable":
        return metrics.unrepeatable
    return metrics.errored if kind == "env_error" else metrics.agent_errors


def _unscored_notes(rows: Sequence[Standing], comparisons: Sequence[PairedComparison]) -> Iterator[str]:
    if any(row.unscored for row in rows):
        yield "A range runs from every unscored episode lost to every one won."
    if any(comparison.unscored for comparison in comparisons):
        yield (
            "A paired difference counts unscored episodes against the agent that is ahead, "
            "and is undecided if they could close the gap."
        )


def level_notes(rows: Sequence[Standing]) -> Iterator[str]:
    """What a reader must know of games whose levels are fixed, or whose solutions are public."""
    games = [(row.pack or game.label, game) for row in rows for game in row.games]
    if fixed := [name for name, game in games if game.fixed_levels]:
        yield f"The levels of {first_few(fixed)} are fixed, so the repeats of a level count as one sample."
    if public := [name for name, game in games if game.public_solutions]:
        yield f"The solutions of {first_few(public)} are public, so an agent may have learnt them."


def _cost_notes(rows: Sequence[Standing]) -> Iterator[str]:
    partial = [row for row in rows if row.unpriced_episodes and row.known_cost is not None]
    if partial:
        gaps = first_few(f"{count(row.unpriced_episodes, 'episode')} of {row.label}" for row in partial)
        yield f"A total leaves out what has no known cost: {gaps}."


def _revision_notes(labels: Mapping[TaskKey, str]) -> Iterator[str]:
    if revised := [task_key.game for task_key, label in labels.items() if label != task_key.game]:
        yield f"The runs played different revisions of {first_few(revised)}, which are never paired."
    budgets = {(label, task_key.task): task_key.max_steps for task_key, label in labels.items()}
    if uneven := [t.game for t, label in labels.items() if budgets[label, t.task] != t.max_steps]:
        yield f"The runs had different step budgets in {first_few(uneven)}, which are never paired."


def _coverage_notes(
    groups: Mapping[AgentKey, Sequence[Entry]], comparisons: Sequence[PairedComparison]
) -> Iterator[str]:
    task_keys = {who: {entry.task_key for entry in group if entry.scored} for who, group in groups.items()}
    paired = {(comparison.first, comparison.second) for comparison in comparisons}
    uneven, unpaired = False, []
    for first, second in combinations((who for who in groups if task_keys[who]), 2):
        uneven |= first[1:] == second[1:] and task_keys[first] != task_keys[second]
        if task_keys[first] & task_keys[second] and (first.label, second.label) not in paired:
            unpaired.append(f"{first.label} with {second.label}")
    if uneven:
        yield "The agents were not all scored on the same tasks. Compare them by game, or in pairs."
    for who, group in groups.items():
        levels = [entry.level for entry in group if entry.scored and entry.level and not entry.fixed_level]
        if len(set(levels)) < len(levels):
            yield (
                f"{who.label} played some seeds more than once. Its intervals hold for those levels alone, "
                "and pairs use the last try."
            )
    if unpaired:
        yield f"Not paired, for want of shared seeds: {first_few(unpaired)}."


def _scale_notes(scales: BothScales, rows: Mapping[AgentKey, Standing]) -> Iterator[str]:
    kinds = [
        (scales.solver, "solver", "", [row.normalised_episodes for row in rows.values()]),
        (scales.fair, "fair player", " to fair", [row.normalised_fair_episodes for row in rows.values()]),
    ]
    for scale, top, suffix, covered in kinds:
        if scale.too_close:
            tasks = first_few([f"{task_key.game}/{task_key.task}" for task_key in scale.too_close])
            cause = f"the {top} did not clearly outscore the random agent"
            yield f"Not normalised{suffix}, because {cause}: {tasks}."
        counts = zip(covered, rows.values(), strict=True)
        if shares := [f"{it} of {row.scored} for {row.label}" for it, row in counts if 0 < it < row.scored]:
            scores = f"Scores normalised{suffix}" if suffix else "Normalised scores"
            yield f"{scores} cover only the episodes that have both baselines: {first_few(shares)}."
