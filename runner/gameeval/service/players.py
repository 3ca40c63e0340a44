"""A remote player: the levels that it has still to play, and its episodes."""

import asyncio
import itertools
from collections import OrderedDict, deque
from collections.abc import Iterator

from gameeval.agents.tool_schema import expected_start
from gameeval.service.episode import EpisodeResources, ServedEpisode
from gameeval.service.folder import Level
from gameeval.service.live import LivePlay
from gameeval.service.refusals import RequestRefused
from gameeval_projections.messages import AgentStart
from gameeval_projections.models import Record
from gameeval_projections.trace import Mode

# How many of a player's finished episodes can still be asked for.
ENDED_KEPT = 16


class PlayerSummary(Record):
    """What a player may know of itself. The counts are null in training, and `open` holds episodes' ids."""

    name: str
    mode: Mode
    training: bool
    episodes: int | None
    episodes_left: int | None
    open: list[str]
    idle_seconds: float


class OpenLimits:
    """The limits on open episodes, for each player and for all, and how many are open in all."""

    def __init__(self, each: int, in_all: int) -> None:
        self.each, self.in_all, self.open = each, in_all, 0


class RemotePlayer:
    """All that one token leads to. `left` is the number of levels still to deal, or None for no end."""

    def __init__(self, name: str, shared: EpisodeResources, limits: OpenLimits) -> None:
        folder = shared.folder
        self.name, self.mode, self.is_training = name, folder.manifest.mode, folder.manifest.training
        self._shared, self._limits = shared, limits
        self._batches = folder.batches(name)
        # Whether it played before this server was started.
        self.is_returning = any(folder.has(Level(batch, 0)) for batch in self._batches)
        self.planned = None if self.is_training else sum(batch.episodes for batch in self._batches)
        self.left = None if self.is_training else sum(1 for _ in self._unplayed())
        self._levels = self._unplayed()
        self._returned: deque[Level] = deque()
        self._opening: set[asyncio.Task[ServedEpisode]] = set()
        self._open: dict[str, ServedEpisode] = {}
        self._ended: OrderedDict[str, ServedEpisode] = OrderedDict()
        self._dealt: dict[str, asyncio.Task[ServedEpisode]] = {}
        self._live: dict[str, LivePlay] = {}
        self._is_closing = False

    @property
    def expected_starts(self) -> list[AgentStart]:
        games = [(self._shared.folder.games[batch.game], batch) for batch in self._batches]
        display = self._shared.folder.display(self.name)
        return [
            expected_start(game, game.task(batch.task), batch.max_steps, display) for game, batch in games
        ]

    @property
    def summary(self) -> PlayerSummary:
        return PlayerSummary(
            name=self.name,
            mode=self.mode,
            training=self.is_training,
            episodes=self.planned,
            episodes_left=self.left,
            open=list(self._open),
            idle_seconds=self._shared.idle_seconds,
        )

    def episode(self, episode_id: str) -> ServedEpisode:
        if episode := self._open.get(episode_id) or self._ended.get(episode_id):
            return episode
        raise RequestRefused("unknown_episode")

    def live(self, episode: ServedEpisode) -> LivePlay:
        """An episode's clock, which starts when it is first asked for."""
        if episode.id not in self._live:
            self._live[episode.id] = LivePlay(episode)
        return self._live[episode.id]

    async def next_episode(self, key: str | None = None) -> ServedEpisode:
        """Deal the next level. With the `key` of an earlier call, give that call's episode again."""
        if key and key in self._dealt:
            return await asyncio.shield(self._dealt[key])
        if self.left == 0:
            raise RequestRefused("no_more_episodes")
        if len(self._open) + len(self._opening) >= self._limits.each:
            raise RequestRefused("too_many_episodes")
        if self._is_closing or self._limits.open >= self._limits.in_all:
            raise RequestRefused("unavailable")
        level = self._returned.popleft() if self._returned else next(self._levels)
        self._count_dealt(1)
        opening = asyncio.create_task(self._deal(level, key))
        self._opening.add(opening)
        opening.add_done_callback(self._opening.discard)
        if key:
            self._dealt[key] = opening
        return await asyncio.shield(opening)

    def note_stored(self, episode: ServedEpisode) -> None:
        self._limits.open -= 1
        self._open.pop(episode.id, None)
        self._ended[episode.id] = episode
        if len(self._ended) > ENDED_KEPT:
            _, oldest = self._ended.popitem(last=False)
            self._live.pop(oldest.id, None)
            self._dealt = {key: it for key, it in self._dealt.items() if not _gave(it, oldest)}

    async def close(self, reason: str) -> None:
        """Deal no more, and end what is open."""
        self._is_closing = True
        await asyncio.gather(*self._opening, return_exceptions=True)
        await asyncio.gather(*(it.end(reason) for it in self._open.values()), return_exceptions=True)

    async def _deal(self, level: Level, key: str | None) -> ServedEpisode:
        episode = ServedEpisode(self._shared, level)
        try:
            if not await episode.open():
                self._returned.append(level)
                self._count_dealt(-1)
                raise RequestRefused("unavailable")
        except Exception as error:
            self._dealt.pop(key or "", None)
            if not isinstance(error, RequestRefused):
                self._shared.on_fault(error)
            raise
        if episode.is_playing:
            self._open[episode.id] = episode
        return episode

    def _count_dealt(self, more: int) -> None:
        self._limits.open += more
        if self.left is not None:
            self.left -= more

    def _unplayed(self) -> Iterator[Level]:
        """Task by task, or in training round by round."""
        if self.is_training:
            levels = (Level(batch, number) for number in itertools.count() for batch in self._batches)
        else:
            levels = (Level(batch, number) for batch in self._batches for number in range(batch.episodes))
        return itertools.filterfalse(self._shared.folder.has, levels)


def _gave(opening: asyncio.Task[ServedEpisode], episode: ServedEpisode) -> bool:
    return opening.done() and opening.result() is episode
