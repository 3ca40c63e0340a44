"""The work that a worker does. It is the same in this process, in another, and on a cluster."""

import time
import traceback
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, Literal, TypeVar

from gameeval.agents import find_agent
from gameeval.agents.player import AgentKind
from gameeval.audit.vetting import vet
from gameeval.browser.cdp import BrowserError
from gameeval.browser.chromium import Chromium
from gameeval.browser.tab import Tab
from gameeval.episode import EpisodePlan
from gameeval.play import play_episode
from gameeval.runs.hashes import hash_files, world_of
from gameeval.runs.plan import Lineup
from gameeval.runs.records import Batch, EpisodeRecord
from gameeval.trace_files import TraceWriter
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.errors import EnvError, GameevalError, InputError
from gameeval_projections.trace import Seeds

MAX_ATTEMPTS = 3
Value = TypeVar("Value")


class _WatchedChromium(Chromium):
    """Remembers the files served for each root and manifest, and counts its failures."""

    def __init__(self) -> None:
        super().__init__()
        self.served: defaultdict[tuple[Path, Path], set[Path]] = defaultdict(set)
        self.failures = 0

    async def give_back(self, tab: Tab) -> None:
        self.served[tab.venue.root, tab.venue.manifest] |= tab.site.folder.served
        self.failures += isinstance(tab.connection.broken, BrowserError)
        await super().give_back(tab)


class Bench:
    """One worker's browser and agents. Any number of jobs share it."""

    def __init__(self, lineup: Lineup) -> None:
        self.lineup = lineup
        self.chromium = _WatchedChromium()
        self._kinds: dict[tuple[str, str], AgentKind] = {}

    def agent(self, name: str, game: str) -> AgentKind:
        if (name, game) not in self._kinds:
            entrant = self.lineup.entrants[name]
            self._kinds[name, game] = find_agent(entrant.agent, self.lineup.games[game], entrant.settings)
        return self._kinds[name, game]

    def files(self, game: str) -> dict[str, str]:
        """The hashes of the game's files that this browser has asked for."""
        root = self.lineup.games[game].root
        return hash_files(root, self.chromium.served[root, self.lineup.games[game].path])


class Job(Generic[Value]):
    async def do(self, bench: Bench) -> Value:
        raise NotImplementedError

    async def attempt(self, bench: Bench) -> Value | Exception:
        """For sending to another process, where a library's own exception might not be rebuilt."""
        try:
            return await self.do(bench)
        except InputError as error:
            return InputError(str(error))
        except (GameevalError, OSError) as error:
            return EnvError(str(error))
        except Exception:
            return RuntimeError(f"A worker failed.\n{traceback.format_exc()}")


class Launch(Job[str]):
    """Gives the browser's version."""

    async def do(self, bench: Bench) -> str:
        return await bench.chromium.version()


@dataclass(frozen=True)
class Vet(Job[tuple[Vetting, dict[str, str]]]):
    game: str
    task: str

    async def do(self, bench: Bench) -> tuple[Vetting, dict[str, str]]:
        game = bench.lineup.games[self.game]
        for _ in range(MAX_ATTEMPTS):
            failures = bench.chromium.failures
            vetting = await vet(bench.chromium, game, game.task(self.task))
            if vetting.verdict != "inconclusive" or bench.chromium.failures == failures:
                break
        return vetting, bench.files(self.game)


@dataclass(frozen=True)
class Play(Job[tuple[EpisodeRecord, dict[str, str]]]):
    """Leaves the trace in `draft`."""

    batch: Batch
    episode: int
    seeds: Seeds
    vetting: Vetting | None
    mode: Literal["paused", "real-time"]
    screenshots: bool
    draft: Path

    def plan(self, lineup: Lineup) -> EpisodePlan:
        game = lineup.games[self.batch.game]
        return EpisodePlan(
            game,
            game.task(self.batch.task),
            self.seeds,
            episode=self.episode,
            max_steps=self.batch.max_steps,
            mode=self.mode,
            reads_state=lineup.entrants[self.batch.agent].reads_state,
            vetting=self.vetting,
        )

    async def do(self, bench: Bench) -> tuple[EpisodeRecord, dict[str, str]]:
        agent = bench.agent(self.batch.agent, self.batch.game)
        plan = replace(self.plan(bench.lineup), screenshots=self.screenshots or agent.needs_screenshots)
        browser, began = await bench.chromium.version(), time.monotonic()
        async with TraceWriter(self.draft) as writer:
            result = await play_episode(bench.chromium, plan, agent, [writer])
        record = EpisodeRecord(
            agent=self.batch.agent,
            result=result.model_copy(update={"final_state": None}),
            world=world_of(self.seeds),
            seconds=round(time.monotonic() - began, 3),
            browser=browser,
        )
        return record, bench.files(plan.game.name)
