"""A game that is brought to tick 0, at an episode's start or ahead of it."""

from gameeval.browser.camera import Camera
from gameeval.browser.chromium import Chromium
from gameeval.engine.controller import Controller, tab_config
from gameeval.engine.oracle import OracleOutput
from gameeval.engine.plan import EpisodePlan
from gameeval.engine.scoring import Scorer


class Opening:
    """An episode's page up to its first step. It records nothing, since it may never be played.

    `controller` holds a tab from when it is set until `release`.
    """

    output: OracleOutput
    goal: str

    def __init__(self, chromium: Chromium, plan: EpisodePlan) -> None:
        self.plan = plan
        self.scorer = Scorer(plan.task)
        self.controller: Controller | None = None
        # What the page's own window has gained.
        self.exposed: list[str] = []
        # The first picture, if it was taken ahead.
        self.picture: str | None = None
        self._chromium = chromium
        self._is_loaded = False

    async def load(self) -> Controller:
        """Load the game and set it up, unless that has been done."""
        if self.controller and self._is_loaded:
            return self.controller
        plan = self.plan
        tab = await self._chromium.acquire(tab_config(plan.game, plan.task, plan.instruments))
        camera = Camera(tab, plan.display, plan.may_read_canvas)
        self.controller = controller = Controller(
            tab, plan.game, plan.task, plan.seeds, self.scorer.see, camera, plan.screenshots
        )
        await controller.open(plan.instruments)
        self.output = await controller.read()
        self.exposed = await tab.exposed_globals()
        self.goal = await controller.goal()
        self._is_loaded = True
        return controller

    async def release(self, is_exposed: bool = False) -> None:
        """Give the tab back. `is_exposed` says that its window has gained something since the start."""
        controller, self.controller = self.controller, None
        if controller:
            controller.tab.reusable &= controller.is_at_rest and not (is_exposed or self.exposed)
            await self._chromium.release(controller.tab)
