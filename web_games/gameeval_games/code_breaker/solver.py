"""Types the code, then submits it."""

from typing import Any


class Solver:
    def __init__(self, task: str) -> None:
        pass

    def act(self, state: dict[str, Any]) -> dict[str, Any]:
        code, draft = state["code"], state["draft"]
        if draft == code:
            return {"type": "key", "keys": ["Enter"]}
        if code.startswith(draft):
            return {"type": "type", "text": code.removeprefix(draft)}
        return {"type": "key", "keys": ["Backspace"]}
