"""The next episode's page, which is loaded while this one is played."""

import asyncio
import time

from gameeval.browser.chromium import Chromium
from gameeval.engine.opening import Opening
from gameeval.engine.plan import EpisodePlan
from gameeval_projections.errors import GameevalError
from gameeval_projections.trace import unrepeatable_causes

# A file's time comes from a coarser clock than ours.
_FILE_CLOCK_SECONDS = 0.02


class NextPage:
    """An opening that is made in the background. If anything is amiss with it, the episode loads its own."""

    def __init__(self, chromium: Chromium, plan: EpisodePlan) -> None:
        self._opening = Opening(chromium, plan)
        self._began = time.time() - _FILE_CLOCK_SECONDS
        self._loading = asyncio.create_task(self._load())

    async def take(self, plan: EpisodePlan) -> Opening | None:
        """The opening, if it is the one for `plan` and is still good. Otherwise it is discarded."""
        ours = self._opening.plan
        is_same = (ours.game, ours.task, ours.seeds) == (plan.game, plan.task, plan.seeds)
        if is_same and await self._loading and await self._is_current():
            return self._opening
        await self.discard()
        return None

    async def discard(self) -> None:
        self._loading.cancel()
        await asyncio.wait([self._loading])
        if self._loading.cancelled() and self._opening.controller:
            self._opening.controller.tab.reusable = False
        await self._opening.release()

    async def _load(self) -> bool:
        try:
            self._opening.picture = await (await self._opening.load()).screenshot()
        except GameevalError:
            return False
        # Threads that keep real time would play on while the page waited.
        return not unrepeatable_causes(self._opening.output.notes)

    async def _is_current(self) -> bool:
        """Whether the browser still answers, and none of the game's files has been edited."""
        controller = self._opening.controller
        assert controller
        try:
            await controller.tab.connection.send("Runtime.getIsolateId")
            return all(file.stat().st_mtime < self._began for file in controller.served_files)
        except (GameevalError, OSError):
            return False
