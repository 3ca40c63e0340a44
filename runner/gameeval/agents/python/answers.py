"""An agent's answer as plain data, which another process can read without the agent's code."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic_core import PydanticSerializationError, to_json


def plain_answer(answer: object) -> object:
    """The answer as text, bytes or JSON's own types. It is valid exactly if the answer is."""
    if isinstance(answer, str):
        return str.__str__(answer)
    if isinstance(answer, bytes):
        return bytes(answer)
    try:
        return json.loads(to_json(answer, exclude_none=True, fallback=_plain_value))
    except (PydanticSerializationError, AttributeError, ValueError):
        return f"<{type(answer).__name__}>"


def _plain_value(value: Any) -> object:
    # NumPy's numbers have `tolist`.
    return dict(value) if isinstance(value, Mapping) else value.tolist()
