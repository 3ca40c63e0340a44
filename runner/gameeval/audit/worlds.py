"""The worlds that an audit plays. Their seeds are fixed, so that a verdict is the same every time."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

from gameeval.engine.seeds import DEFAULT_START, episode_seeds
from gameeval_games.catalogue import Game
from gameeval_games.manifest import Task
from gameeval_projections.trace import Seeds

Variation: TypeAlias = Literal["crypto", "twin_js", "seed", "date"]
_ANY_DATE = (DEFAULT_START - dt.timedelta(days=1000), DEFAULT_START + dt.timedelta(days=1000))
_MAX_PROVEN = 3


class Fork(NamedTuple):
    """New chance from `step` on: for `crypto`, and with more than 2 `draws`, for `Math.random` too."""

    step: int
    draws: int


@dataclass(frozen=True)
class World:
    """One level of a task, by its seeds. A twin differs from its lead by a `variation` or by a `fork`."""

    seeds: Seeds
    variation: Variation | None = None
    fork: Fork | None = None

    def adapt(self, task: Task) -> Task:
        """The task as this world plays it.

        A secret may follow the date although the manifest fixes the date.
        """
        first, last = task.start_date or (None, None)
        is_fixed = self.variation == "date" and first == last
        return task.model_copy(update={"start_date": _ANY_DATE}) if is_fixed else task


class WorldFactory:
    """Makes leads and their twins, and learns which variations change a secret and nothing on show."""

    def __init__(self, game: Game, task: Task) -> None:
        self._seeds = (episode_seeds("audit", game.name, task.id, number) for number in count())
        self._possible: list[Variation] = ["crypto", "seed"]
        self._possible += ["twin_js"] if task.twin_js else []
        self._possible += ["date"] if game.policy.secrets else []
        self._matched: dict[Variation, bool] = {}
        self._useful: dict[Variation, None] = {}
        self._proven: dict[World, list[World]] = {}
        self._turn = count()
        # Some twin looked unlike its lead from the start. Another may match by luck.
        self.has_mismatch = False

    @property
    def all_failed(self) -> bool:
        """Whether no variation has yet changed a secret unseen."""
        return not self._useful

    def new_lead(self) -> World:
        return World(next(self._seeds))

    def best_lead(self) -> World:
        """A lead whose twins are known to be good, or else a new one."""
        return max(self._proven, key=lambda lead: len(self._proven[lead]), default=None) or self.new_lead()

    def vary(self, lead: World, variations: Iterable[Variation]) -> list[World]:
        twins = [self._twin(lead, kind) for kind in variations if kind in self._possible]
        return list(dict.fromkeys(twins))

    def twins(self, lead: World, number: int, searching: bool) -> list[World]:
        """Twins of `lead`, the proven ones first.

        While `searching`, variations that did nothing get a turn.
        """
        viable = [kind for kind in self._possible if self._matched.get(kind, True)]
        good = list(self._useful) if self._useful and not searching else [*self._useful, *viable]
        # Something that is not declared a secret may follow another variation.
        untried = [kind for kind in viable if kind not in self._matched and kind != "date"]
        proven = self._proven.get(lead, [])
        turns = [good[next(self._turn) % len(good)] for _ in range(number - len(proven)) if good]
        return list(dict.fromkeys([*proven, *self.vary(lead, [*turns, *untried])]))

    def forks(self, lead: World, step: int) -> list[World]:
        return [replace(lead, fork=Fork(step, draws)) for draws in (1, 2, 5)]

    def learn(self, lead: World, twin: World, *, matched: bool, differed: bool, covered_more: bool) -> None:
        """Note whether a twin's opening screen `matched`, and whether a hidden secret `differed`."""
        if twin.variation is None:
            return
        self._matched[twin.variation] = matched or self._matched.get(twin.variation, False)
        self.has_mismatch |= not matched
        if differed:
            self._useful[twin.variation] = None
        if covered_more and len(proven := self._proven.setdefault(lead, [])) < _MAX_PROVEN:
            proven.append(twin)

    def _twin(self, lead: World, variation: Variation) -> World:
        streams = {"crypto": ["hidden"], "twin_js": [], "seed": ["hidden", "shown"], "date": ["date"]}
        fresh = next(self._seeds)
        seeds = lead.seeds.model_copy(update={name: getattr(fresh, name) for name in streams[variation]})
        return replace(lead, seeds=seeds, variation=variation)
