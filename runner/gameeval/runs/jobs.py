"""The work that a worker does. It is the same in this process, in another, and on a cluster."""

import traceback
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from gameeval._util.concurrency import gather_all
from gameeval._util.hashing import hash_files
from gameeval.agents.play import play_episode
from gameeval.agents.player import LoadedAgent
from gameeval.agents.settings import display_of
from gameeval.audit.episode_twins import EpisodeTwins
from gameeval.audit.policy import audit_policy
from gameeval.browser.cdp.connection import BrowserError
from gameeval.browser.chromium import Chromium
from gameeval.browser.fonts import Fonts, installed_fonts
from gameeval.browser.tab import Tab
from gameeval.engine.plan import EpisodePlan
from gameeval.runs.plan import RunInputs
from gameeval.store.episode_writer import EpisodeWriter
from gameeval.store.records import Batch, EpisodeRecord
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.errors import EnvError, GameevalError, InputError
from gameeval_projections.trace import Mode, Seeds

MAX_ATTEMPTS = 3
Value = TypeVar("Value")


class _WatchedChromium(Chromium):
    """A browser that remembers the files served for each game, and counts its own failures."""

    def __init__(self) -> None:
        super().__init__()
        self.served: defaultdict[tuple[Path, Path], set[Path]] = defaultdict(set)
        self.failures = 0

    async def release(self, tab: Tab) -> None:
        self.served[tab.config.root, tab.config.origin] |= tab.site.folder.served
        self.failures += isinstance(tab.connection.broken, BrowserError)
        await super().release(tab)


class WorkerContext:
    """One worker's browser and agents. Any number of jobs share it."""

    def __init__(self, inputs: RunInputs) -> None:
        self.inputs = inputs
        self.chromium = _WatchedChromium()
        self._loaded: dict[tuple[str, str | None], LoadedAgent] = {}

    def agent(self, name: str, game: str) -> LoadedAgent:
        agent = self.inputs.agents[name]
        if (key := (name, None if agent.spec.serves_every_game else game)) not in self._loaded:
            self._loaded[key] = agent.spec.load(self.inputs.games[game], agent.settings)
        return self._loaded[key]

    async def close(self) -> None:
        await gather_all(self.chromium.close(), *(it.close() for it in self._loaded.values() if it.close))

    def files(self, game: str) -> dict[str, str]:
        """The hashes of the game's files that this browser has asked for."""
        root = self.inputs.games[game].root
        return hash_files(root, self.chromium.served[root, self.inputs.games[game].path])


class Job(Generic[Value]):
    """A piece of work that can be sent to any worker."""

    async def do(self, context: WorkerContext) -> Value:
        raise NotImplementedError

    async def attempt(self, context: WorkerContext) -> Value | Exception:
        """The result or the error, in a form for another process, which may lack a library's exceptions."""
        try:
            return await self.do(context)
        except InputError as error:
            return InputError(str(error))
        except (GameevalError, OSError) as error:
            return EnvError(str(error))
        except Exception:
            return RuntimeError(f"A worker failed.\n{traceback.format_exc()}")


class LaunchJob(Job[tuple[str, Fonts]]):
    """Starts the browser, and gives its version and its machine's fonts."""

    async def do(self, context: WorkerContext) -> tuple[str, Fonts]:
        return await context.chromium.version(), installed_fonts()


@dataclass(frozen=True)
class AuditJob(Job[tuple[Vetting, dict[str, str]]]):
    game: str
    task: str

    async def do(self, context: WorkerContext) -> tuple[Vetting, dict[str, str]]:
        game = context.inputs.games[self.game]
        for _ in range(MAX_ATTEMPTS):
            failures = context.chromium.failures
            vetting = await audit_policy(context.chromium, game, game.task(self.task))
            if vetting.verdict != "inconclusive" or context.chromium.failures == failures:
                break
        return vetting, context.files(self.game)


@dataclass(frozen=True)
class EpisodeJob(Job[tuple[EpisodeRecord, dict[str, str]]]):
    """Plays one episode, and leaves its trace in `draft`."""

    batch: Batch
    episode: int
    seeds: Seeds
    vetting: Vetting | None
    mode: Mode
    screenshots: bool
    draft: Path
    # The US dollars that are left under the run's cap.
    allowance: float | None = None
    is_last_try: bool = True
    is_watched: bool = False

    def plan(self, inputs: RunInputs) -> EpisodePlan:
        game, agent = inputs.games[self.batch.game], inputs.agents[self.batch.agent]
        spec = agent.spec
        return EpisodePlan(
            game,
            game.task(self.batch.task),
            self.seeds,
            episode=self.episode,
            max_steps=self.batch.max_steps,
            mode=self.mode,
            reads_state=spec.reads_state,
            screenshots=self.screenshots or spec.needs_screenshots,
            vetting=self.vetting,
            separation=spec.separation,
            # A baseline looks at nothing, and points in the game's own pixels.
            display=None if spec.is_baseline else display_of(agent.settings),
        )

    async def do(self, context: WorkerContext) -> tuple[EpisodeRecord, dict[str, str]]:
        agent = context.agent(self.batch.agent, self.batch.game)
        plan, browser = self.plan(context.inputs), await context.chromium.version()
        async with EpisodeWriter(self.draft, self.is_watched) as writer:
            twins = EpisodeTwins(context.chromium, plan)
            await play_episode(
                context.chromium, plan, agent, [writer], twins, self.allowance, self.is_last_try
            )
        return writer.summary(self.batch.agent, browser), context.files(plan.game.name)
