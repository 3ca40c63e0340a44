"""The pages that a game has been through in one episode."""

from typing import Literal, TypeAlias

from gameeval_projections.errors import GameError

Transition: TypeAlias = Literal["push", "replace", "reload", "back"]
_MAX_LOADS_IN_A_ROW = 10


class PageHistory:
    """The way back, and a count of the loads after the first."""

    def __init__(self, first: str) -> None:
        self.later_loads = 0
        self._loads_in_a_row = 0
        self._addresses = [first]

    @property
    def previous(self) -> str | None:
        return self._addresses[-2] if len(self._addresses) > 1 else None

    def go(self, address: str, how: Transition) -> None:
        """Raises `GameError` if the game does nothing but load pages."""
        self.later_loads += 1
        self._loads_in_a_row += 1
        if self._loads_in_a_row > _MAX_LOADS_IN_A_ROW:
            raise GameError("The game keeps reloading its page.")
        if how != "push":
            self._addresses.pop()
        if how != "back":
            self._addresses.append(address)

    def rest(self) -> None:
        """Note that the game has stayed on its page."""
        self._loads_in_a_row = 0
