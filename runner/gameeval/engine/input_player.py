"""Plays actions: sends each event at its tick, and runs the ticks between."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise

from gameeval.browser.inputs import InputEvent, Inputs
from gameeval_games.manifest import Task
from gameeval_projections.actions import Input

# Sends events and then runs ticks. The last argument is whether the step ends with them.
RunTicks = Callable[[int, Sequence[InputEvent], bool], Awaitable[None]]


class InputPlayer:
    """The hands of the agent, or of a manifest's set-up, which points at the whole viewport."""

    def __init__(self, task: Task, run_ticks: RunTicks, for_setup: bool = False) -> None:
        self.inputs = Inputs(task.hold_keys and not for_setup)
        self._run_ticks = run_ticks

    async def play(self, action: Input | None, ends_step: bool = False) -> None:
        """Send the action's input and run exactly its ticks. With no action, only release what is held."""
        events, ticks = self.inputs.events(action), (action and action.ticks) or 0
        starts = sorted({0, *(event.tick for event in events)})
        for start, end in pairwise([*starts, ticks]):
            batch = [event for event in events if event.tick == start]
            await self._run_ticks(end - start, batch, ends_step and start == starts[-1])

    async def wait(self, ticks: int) -> None:
        """Run ticks with no new input."""
        await self._run_ticks(ticks, (), False)

    async def end_setup(self) -> None:
        """Release what set-up has left held."""
        if not self.inputs.all_released:
            await self.play(None)
