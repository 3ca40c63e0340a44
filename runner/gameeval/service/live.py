"""Live play: the game runs on the real clock, and each frame is a step that carries one input or none."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gameeval.service.episode import Latest, ServedEpisode
from gameeval.service.refusals import RequestRefused
from gameeval_projections.actions import (
    TICKS_PER_SECOND,
    InvalidAction,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseUp,
    parse_action,
)

MAX_WAITING_INPUTS = 240
MAX_INPUT_BYTES = 16 * 1024
# A machine that falls further behind slows the game down, since nobody can play across a longer jump.
_MOST_TICKS = 15


class LivePlay:
    """The clock of one live episode. It starts at once, and stops for nothing that a player does."""

    def __init__(self, episode: ServedEpisode) -> None:
        self._episode = episode
        self._inputs: deque[dict[str, Any]] = deque()
        # What would release each key and button that is down.
        self._releases: dict[str, KeyUp | MouseUp] = {}
        self._stepped = asyncio.Event()
        self._running = asyncio.create_task(self._run())

    def give(self, message: str | bytes) -> None:
        """Queue an action for the next frame. As in a browser, a frame hears only the latest move."""
        if len(message) > MAX_INPUT_BYTES:
            raise RequestRefused("too_large")
        try:
            action = parse_action(message)
        except InvalidAction:
            raise RequestRefused("bad_request") from None
        if action.type == "move" and self._inputs and self._inputs[-1].get("type") == "move":
            self._inputs.pop()
        if len(self._inputs) >= MAX_WAITING_INPUTS:
            raise RequestRefused("too_many_requests")
        self._inputs.append(action.model_dump(mode="json", exclude_none=True))

    @contextmanager
    def connected(self) -> Iterator[None]:
        """A block in which a player is at the controls. What it leaves down is released."""
        try:
            yield
        finally:
            self._inputs.append({})

    async def frames(self) -> AsyncIterator[Latest]:
        """The latest step, now and after each later one. A reader that is slow misses some."""
        while not self._running.done():
            stepped = self._stepped
            yield self._episode.view.latest, None
            await stepped.wait()
        yield await self._episode.look()

    async def _run(self) -> None:
        clock, may_take_input = time.monotonic(), True
        try:
            with suppress(RequestRefused):
                while self._episode.is_playing:
                    self._announce()
                    await asyncio.sleep(clock + 1 / TICKS_PER_SECOND - time.monotonic())
                    clock = max(clock, time.monotonic() - _MOST_TICKS / TICKS_PER_SECOND)
                    due = max(1, int((time.monotonic() - clock) * TICKS_PER_SECOND))
                    action = self._next_input() if may_take_input else {"type": "wait"}
                    ticks = 1 if self._inputs and may_take_input else due
                    step, _ = await self._episode.step(action | {"ticks": ticks})
                    # A refused action takes no time, so a stream of them must not hold the game still.
                    may_take_input = bool(step.receipt and step.receipt.accepted)
                    if may_take_input:
                        clock += ticks / TICKS_PER_SECOND
                        self._note_held(action)
        finally:
            self._announce()

    def _next_input(self) -> dict[str, Any]:
        # An empty one marks where a player left.
        while self._inputs and not self._inputs[0]:
            self._inputs.popleft()
            self._inputs.extendleft(it.model_dump(exclude_none=True) for it in self._releases.values())
        return self._inputs.popleft() if self._inputs else {"type": "wait"}

    def _note_held(self, given: dict[str, Any]) -> None:
        match action := parse_action(given):
            case KeyDown():
                self._releases |= {key: KeyUp(keys=[key]) for key in action.keys}
            case KeyUp():
                self._releases = {name: it for name, it in self._releases.items() if name not in action.keys}
            case MouseDown():
                self._releases[action.button] = MouseUp(x=action.x, y=action.y, button=action.button)
            case MouseUp():
                self._releases.pop(action.button, None)

    def _announce(self) -> None:
        self._stepped.set()
        self._stepped = asyncio.Event()
