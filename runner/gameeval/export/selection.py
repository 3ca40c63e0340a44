"""The agents and games that an export is limited to."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gameeval._util.text import first_few
from gameeval.results.entries import Entry
from gameeval.results.summary import Standing, summarize
from gameeval_projections.errors import InputError


class Selection(NamedTuple):
    """The chosen episodes, and their rows of the leaderboard in order of rank."""

    entries: list[Entry]
    standings: list[Standing]


def select(entries: Sequence[Entry], agents: Sequence[str], games: Sequence[str]) -> Selection:
    """The episodes of these agents in these games. An empty list stands for all."""
    if not entries:
        raise InputError("These runs hold no episodes.")
    _check_known("--game", games, (entry.game for entry in entries))
    of_games = [entry for entry in entries if not games or entry.game in games]
    _check_known("--agent", agents, (name for entry in of_games for name in _names(entry)))
    chosen = [entry for entry in of_games if not agents or set(agents).intersection(_names(entry))]
    # The baselines set the scale of normalised scores, even where they are not shown.
    names = {entry.agent for entry in chosen}
    return Selection(chosen, [row for row in summarize(of_games).standings if row.agent in names])


def _names(entry: Entry) -> list[str]:
    """An agent's name in its own run, and in the tables, which add the run's name if it played in several."""
    return [entry.own_name, entry.agent]


def _check_known(option: str, wanted: Sequence[str], names: Iterable[str]) -> None:
    known = list(dict.fromkeys(names))
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(f"{option} {unknown[0]} matches nothing. Choose from: {first_few(known, 20)}.")
