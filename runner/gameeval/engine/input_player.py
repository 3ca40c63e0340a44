"""Plays actions: sends each event at its tick, and runs the ticks between."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise

from gameeval._util.grouping import grouped
from gameeval.browser.input_events import InputEvent
from gameeval.browser.inputs import Inputs
from gameeval_games.manifest import Task
from gameeval_projections.actions import Input

# Sends events and then runs ticks. The last argument is whether the step ends with them.
RunTicks = Callable[[int, Sequence[InputEvent], bool], Awaitable[None]]


class InputPlayer:
    """The hands of the agent, or of a manifest's set-up, which points at the whole viewport."""

    def __init__(self, task: Task, run_ticks: RunTicks, for_setup: bool = False) -> None:
        self.inputs = Inputs(task.hold_keys and not for_setup, task.key_repeat, task.touch, task.click_ticks)
        self._run_ticks, self._for_setup = run_ticks, for_setup

    async def play(self, action: Input | None, ends_step: bool = False) -> None:
        """Send the action's input and run exactly its ticks. None stands for one that was refused."""
        if action and self._for_setup:
            self.inputs.checked(action)
        await self._send(self.inputs.events(action), (action and action.ticks) or 0, ends_step)

    async def wait(self, ticks: int) -> None:
        """Run ticks with no new input. What is held stays down."""
        await self._send(self.inputs.idle(ticks), ticks)

    async def end_setup(self) -> None:
        """Release what set-up has left held."""
        if not self.inputs.all_released:
            await self._send(self.inputs.release_all(), 0)

    async def _send(self, events: list[InputEvent], ticks: int, ends_step: bool = False) -> None:
        batches = grouped(events, lambda event: event.tick)
        starts = sorted({0, *batches})
        for start, end in pairwise([*starts, ticks]):
            await self._run_ticks(end - start, batches.get(start, ()), ends_step and start == starts[-1])
