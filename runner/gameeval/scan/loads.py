"""Scans one page: loads it several times, and judges what differed."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from gameeval._util.concurrency import gather_all
from gameeval.scan.comparison import LoadComparison
from gameeval.scan.conclusion import conclude
from gameeval.scan.findings import ScanFinding
from gameeval.scan.play import PageDriver, Playthrough, load_seeds
from gameeval.scan.snapshots import Load, LoadSeed
from gameeval.scan.state import ScanState
from gameeval.scan.targets import ScanPage
from gameeval.scan.trials import Plans
from gameeval_projections.errors import EnvError

# The share of the timeout that one load, or one call to the page, may take.
DEADLINE_SHARE = 1 / 6


class PageScan:
    """The scan of one page. `new_driver` makes a load of it from the shared state, a deadline and a seed."""

    def __init__(
        self,
        page: ScanPage,
        new_driver: Callable[[ScanState, float, LoadSeed], PageDriver],
        timeout: float,
        sealed: bool = False,
        send_input: bool = True,
    ) -> None:
        self._page, self._timeout, self._send_input = page, timeout, send_input
        # A call that changes the page may change something on its server too.
        self._state = ScanState(may_change_page=not sealed and (send_input or bool(page.root)))
        self._new_driver = partial(new_driver, self._state, timeout * DEADLINE_SHARE)
        self._loads = [Load(seed) for seed in load_seeds(page, sealed)]
        self._control = Load(self._loads[0].seed)

    async def run(self, blanks: dict[object, str], blank_key: object) -> list[ScanFinding]:
        """The page's findings. `blanks` keeps the description of a blank page from one scan to the next."""
        state = self._state
        state.blank = asyncio.ensure_future(self._describe_blank(blanks, blank_key))
        try:
            async with asyncio.timeout(self._timeout):
                await self._load_all()
        except TimeoutError:
            state.add_gap(f"The scan did not finish within {self._timeout:g} seconds.")
        finally:
            state.blank.cancel()
            await asyncio.gather(state.blank, return_exceptions=True)
        return conclude(self._page, self._comparison(), state)

    async def _load_all(self) -> None:
        first, second, third = self._loads
        plans = Plans()
        await gather_all(
            self._run(first, plans, lambda play: play.in_full(self._send_input), leads=True),
            self._run(second, plans, lambda play: play.in_full(self._send_input)),
            # The third is for values that the other two happen to share, and most of those are drawn early.
            self._run(third, plans, lambda play: play.in_short(self._send_input)),
        )
        if len(first.snapshots) <= len(third.snapshots):
            return
        if self._state.needs_throwaway:
            # They have the seeds of the first two, and add their trials to those.
            one, other = (Load(load.seed, trials=load.trials) for load in (first, second))
            early = Plans()
            await gather_all(
                self._run(one, early, Playthrough.throwaway, leads=True),
                self._run(other, early, Playthrough.throwaway),
            )
        if self._comparison().needs_control():
            await self._run(self._control, plans, lambda play: play.idle(first))

    def _comparison(self) -> LoadComparison:
        return LoadComparison([load for load in self._loads if load.snapshots], self._control)

    async def _run(
        self, load: Load, plans: Plans, script: Callable[[Playthrough], Awaitable[None]], leads: bool = False
    ) -> None:
        driver = self._new_driver(load.seed)
        try:
            await driver.open()
            await script(Playthrough(driver, load, self._page, self._state, plans, leads))
        except EnvError as error:
            self._state.add_gap(str(error))
        finally:
            if load is not self._loads[2]:  # Nothing waits for the third.
                plans.close()
            await driver.close()

    async def _describe_blank(self, blanks: dict[object, str], key: object) -> str:
        driver = self._new_driver(self._loads[0].seed)
        try:
            if key not in blanks:
                blanks[key] = await driver.describe_blank()
            return blanks[key]
        finally:
            await driver.close()
