"""The order of the leaderboard, and which of its rows are ranked against each other."""

from typing import Literal, TypeAlias, get_args

from gameeval.results.entries import AgentKey
from gameeval.results.metrics import Metrics
from gameeval_projections.trace import Mode

# Why a row is not ranked, from the mildest reason to the gravest.
Unranked: TypeAlias = Literal["incomplete", "inconclusive", "leak"]
_UNRANKED_TITLES: dict[Unranked, str] = {
    "incomplete": "Not ranked: some episodes have no score",
    "inconclusive": "Not ranked: a leak was not ruled out",
    "leak": "Not ranked: a leak was found",
}
_CLOCKS: dict[Mode, str] = {"paused": "", "real-time": "in real time", "live": "live"}


def why_unranked(metrics: Metrics) -> Unranked | None:
    if metrics.boundary == "leak" or metrics.boundary == "inconclusive":
        return metrics.boundary
    return "incomplete" if metrics.unscored else None


def division_of(key: AgentKey, metrics: Metrics) -> str:
    """The heading that a row stands under. Rows are ranked only against others under the same one."""
    if reason := why_unranked(metrics):
        return _UNRANKED_TITLES[reason]
    parts = [
        "Assisted: given more than the screen" if key.assisted else "Vision only",
        _CLOCKS[key.mode],
        "in training" if key.training else "",
        f"in the pack {key.pack}" if key.pack else "",
    ]
    return ", ".join(filter(None, parts))


def sort_key(key: AgentKey, metrics: Metrics) -> tuple[int | float | str, ...]:
    """A row's place. The rows that are not ranked come last, and in the order of their names."""
    kind = key.pack or "", key.training, key.assisted, get_args(Mode).index(key.mode)
    if reason := why_unranked(metrics):
        return 1 + get_args(Unranked).index(reason), *kind, key.agent
    # Rounded, so that an error in the last digit cannot break a tie.
    progress = round(metrics.progress.value, 9) if metrics.progress else 0
    return 0, *kind, -metrics.success_range.low, -progress, key.agent
