"""The text of a first manifest."""

import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

import tomlkit

from gameeval.authoring.candidates import LOSS, SCORE, WIN, StateCandidate
from gameeval.authoring.survey import Source
from gameeval_games.catalogue import Game
from gameeval_games.files import validate
from gameeval_games.manifest import Manifest

_TEMPLATE = Path(__file__).with_name("template.toml")
_SAMPLE_LENGTH = 36
_SCORE_TO_REACH = 100


@dataclass(frozen=True)
class Draft:
    """A first manifest. The `chosen` values go into its state, and the `others` into comments."""

    path: Path
    name: str
    root: str
    entry: str
    viewport: tuple[int, int] = (800, 600)
    chosen: Sequence[StateCandidate] = ()
    others: Sequence[StateCandidate] = ()

    @property
    def game(self) -> Game:
        return Game(validate(Manifest, tomllib.loads(self.text), self.path), self.path)

    @property
    def text(self) -> str:
        goal, conditions = self._task()
        return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
            name=_quoted(self.name),
            root=_quoted(self.root),
            entry=_quoted(self.entry),
            width=self.viewport[0],
            height=self.viewport[1],
            state="\n".join(self._state()),
            handles="\n".join(self._handles()),
            goal=_quoted(goal),
            conditions="\n".join(conditions),
            secrets="\n".join(self._secrets()),
        )

    def _state(self) -> list[str]:
        lines = ["state = '''({", *(f"  {_field(found)}" for found in self.chosen), "})'''"]
        if not self.chosen:
            lines = ["# No state was found. Try `gameeval probe --eval JAVASCRIPT`.", 'state = "({})"']
        if self.others:
            lines += ["# Also found:", *(f"#   {_field(found)}" for found in self.others)]
        return lines

    def _handles(self) -> list[str]:
        def lines(candidates: Sequence[StateCandidate]) -> dict[str, str]:
            sources = [found.source for found in candidates if found.source.handle]
            return {source.variable: _handle(source) for source in sources}

        used = lines(self.chosen)
        spare = [f"# {line}" for name, line in lines(self.others).items() if name not in used]
        example = ['# game = { instance_of = "Game" }  # Or { module = "game.js" }, or { closure = "game" }.']
        heading = "[oracle.handles]  # Names for what has no global name."
        return [heading, *([*used.values(), *spare] or example)]

    def _task(self) -> tuple[str, list[str]]:
        won, lost = (self._named(pattern, bool) for pattern in (WIN, LOSS))
        score = self._named(SCORE, int, float)
        goal, lines = "Win the game.", ['success = "false"  # Nothing wins until this says what does.']
        if won and not won.value:
            lines = [f'success = "state.{won.name}"']
        elif score:
            target = int(score.value) + _SCORE_TO_REACH
            goal, lines = f"Reach a score of {target}.", [f'success = "state.{score.name} >= {target}"']
        if lost and not lost.value:
            lines.append(f'failure = "state.{lost.name}"')
        else:
            lines.append('# failure = "state.lives == 0"')
        lines.append(f'score = "state.{score.name}"' if score else '# score = "state.score"')
        return goal, lines

    def _named(self, pattern: re.Pattern[str], *types: type) -> StateCandidate | None:
        fitting = (found for found in self.chosen if {type(found.value), type(found.later)} <= set(types))
        return next((found for found in fitting if pattern.fullmatch(found.name)), None)

    def _secrets(self) -> list[str]:
        names = [found.name for found in self.chosen if found.behaviour == "varies with the seed"]
        lines = ("# [[secrets]]", '# path = "{}"', '# revealed_when = "false"')
        return [line.format(name) for name in names[:3] or ["answer"] for line in lines]


def _quoted(text: str) -> str:
    return tomlkit.string(text).as_string()


def _handle(source: Source) -> str:
    return f"{tomlkit.key(source.variable).as_string()} = {{ {source.kind} = {_quoted(source.root)} }}"


def _sample(value: object) -> str:
    """A value as short ASCII text, with no quote mark that could end the TOML string."""
    text = json.dumps(value).replace("'", r"\u0027").replace("\x7f", r"\u007f")
    return text if len(text) <= _SAMPLE_LENGTH else f"{text[: _SAMPLE_LENGTH - 3]}..."


def _field(candidate: StateCandidate) -> str:
    first, later = _sample(candidate.value), _sample(candidate.later)
    seen = first if first == later else f"{first}, then {later}"
    return f"{candidate.name}: {candidate.expression},  // {candidate.behaviour}: {seen}"
