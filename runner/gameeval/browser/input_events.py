"""The events of one step, as DevTools calls."""

from typing import Any, NamedTuple

KEY, MOUSE, TOUCH = "Input.dispatchKeyEvent", "Input.dispatchMouseEvent", "Input.dispatchTouchEvent"


class InputEvent(NamedTuple):
    """One DevTools call that sends input. `tick` counts from the start of the step."""

    tick: int
    method: str
    params: dict[str, Any]

    @property
    def kind(self) -> str:
        return str(self.params["type"])

    @property
    def needs_frame(self) -> bool:
        """Whether the browser holds it back until it draws. A mouse's press or release frees a move too."""
        return self.kind in ("mouseMoved", "mouseWheel") or self.method == TOUCH
