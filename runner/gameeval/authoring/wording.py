"""Actions and differences, as they read in a sentence."""

import json

from gameeval._util.images import changed_area, open_png
from gameeval._util.text import first_few
from gameeval.engine.rollout import Rollout
from gameeval_projections.actions import Input, Press, Type
from gameeval_projections.paths import format_path, leaves
from gameeval_projections.trace import Note

_NOTE_LABELS = {
    "error": "The game threw",
    "blocked": "Blocked",
    "unclocked": "Not on the clock",
    "unrepeatable": "Cannot repeat",
}


def describe_action(action: Input | None) -> str:
    match action:
        case None:
            return "a refused action"
        case Press():
            return f"pressing {'+'.join(action.keys)}"
        case Type():
            return f"typing {json.dumps(action.text)}"
    return f"a {action.type}" + "".join(f" at ({x:g}, {y:g})" for x, y in action.points[:1])


def describe_notes(notes: list[Note], missing: list[str]) -> list[str]:
    lines = [f"{_NOTE_LABELS.get(note.kind, note.kind)}: {note.text}" for note in notes]
    return lines + [f"Missing file: {path}" for path in missing]


def describe_missing_glyphs(glyphs: list[str]) -> str:
    named = first_few((f"{glyph} (U+{ord(glyph):04X})" for glyph in glyphs), 12)
    return (
        f"No font has a glyph for {named}, so an agent sees boxes. For emoji and for Chinese, Japanese and "
        "Korean, Debian has fonts-noto-color-emoji and fonts-noto-cjk."
    )


def describe_step(rollout: Rollout, step: int) -> str:
    return f"at step {step}, after {describe_action(rollout.steps[step].action)}" if step else "at the start"


def describe_difference(first: Rollout, second: Rollout, step: int) -> str:
    """The first thing that differs between two rollouts at this step."""
    ours, theirs = (dict(leaves(side.steps[step].host.model_dump(mode="json"))) for side in (first, second))
    for path in sorted(ours | theirs, key=lambda path: path[0] != "state"):
        one, other = (json.dumps(side[path])[:60] if path in side else "absent" for side in (ours, theirs))
        if ours.get(path, ...) != theirs.get(path, ...):
            return f"{format_path(path)} was {one} in one and {other} in the other"
    if area := changed_area(open_png(first.png(step)), open_png(second.png(step))):
        left, top, width, height = area
        return f"the screens differed within {width} by {height} pixels at ({left}, {top})"
    return "the state had another shape"
