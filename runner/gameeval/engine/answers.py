"""An agent's answer as the trace keeps it."""

import json

from pydantic import BaseModel

from gameeval._util.text import storable
from gameeval_projections.models import Json

_MAX_RECORDED_ANSWER = 4000


def as_given(answer: object) -> Json:
    """The answer in a form that can be stored, however odd it was."""
    if isinstance(answer, BaseModel):
        return answer.model_dump(mode="json", exclude_none=True)
    if isinstance(answer, bytes):
        answer = answer[:_MAX_RECORDED_ANSWER].decode(errors="replace")
    if isinstance(answer, str):
        return storable(answer, _MAX_RECORDED_ANSWER)
    try:
        text = json.dumps(answer, allow_nan=False, ensure_ascii=False).encode(errors="replace").decode()
    except (TypeError, ValueError, RecursionError):
        return f"<{type(answer).__name__}>"
    shallow = text.count("[") + text.count("{") < 50
    return json.loads(text) if len(text) <= _MAX_RECORDED_ANSWER and shallow else text[:_MAX_RECORDED_ANSWER]
