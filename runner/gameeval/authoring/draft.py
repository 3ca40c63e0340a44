"""The text of a first manifest."""

import datetime as dt
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

import tomlkit

from gameeval.authoring.candidates import LOSS, SCORE, WIN, StateCandidate
from gameeval.authoring.secrets import ProposedSecrets
from gameeval.authoring.sources import as_script
from gameeval_games.catalogue import Game
from gameeval_games.files import validate
from gameeval_games.manifest import Manifest
from gameeval_projections.actions import Input
from gameeval_projections.models import Settings

DATE_RANGE = (dt.date(2024, 1, 1), dt.date(2026, 12, 31))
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
    setup: Sequence[Input] = ()
    dates: tuple[dt.date, dt.date] | None = None
    secrets: ProposedSecrets = field(default_factory=ProposedSecrets)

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
            setup=self._setup(),
            start_date="{}start_date = [{}, {}]".format(
                "" if self.dates else "# ", *self.dates or DATE_RANGE
            ),
            state="\n".join(self._state()),
            handles="\n".join(self._handles()),
            goal=_quoted(goal),
            conditions="\n".join(conditions),
            secrets="\n".join(self._secrets()),
        )

    def _setup(self) -> str:
        if not self.setup:
            return '# setup = [{ type = "key", keys = ["Enter"] }]'
        return f"setup = [{', '.join(map(_inline, self.setup))}]"

    def _state(self) -> list[str]:
        lines = ["state = '''({", *(f"  {_field(found)}" for found in self.chosen), "})'''"]
        if not self.chosen:
            lines = ["# No state was found. Try `gameeval probe --eval JAVASCRIPT`.", 'state = "({})"']
        if self.others:
            lines += ["# Also found:", *(f"#   {_field(found)}" for found in self.others)]
        return lines

    def _handles(self) -> list[str]:
        def lines(candidates: Sequence[StateCandidate]) -> dict[str, str]:
            handles = {found.variable: found.source.handle for found in candidates}
            return {
                name: f"{tomlkit.key(name).as_string()} = {_inline(it)}" for name, it in handles.items() if it
            }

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
        def table(path: str) -> list[str]:
            return ["[[secrets]]", f"path = {_quoted(path)}", 'revealed_when = "false"']

        unseen, unsure = self.secrets
        lines = ["# These differed between levels whose screens were alike. Say when each comes into view."]
        lines = [*lines, *(line for path in unseen for line in table(path))] if unseen else []
        if unsure:
            lines.append("# These differed between levels too, but may be on show.")
        examples = unsure or ([] if unseen else ["answer"])
        return lines + [f"# {line}" for path in examples for line in table(path)]


def _quoted(text: str) -> str:
    return tomlkit.string(text).as_string()


def _inline(table: Settings | Input) -> str:
    fields = table.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    fields = fields if isinstance(table, Settings) else {"type": table.type} | fields
    return (
        "{ " + ", ".join(f"{key} = {tomlkit.item(value).as_string()}" for key, value in fields.items()) + " }"
    )


def _sample(value: object) -> str:
    text = as_script(value)
    return text if len(text) <= _SAMPLE_LENGTH else f"{text[: _SAMPLE_LENGTH - 3]}..."


def _field(candidate: StateCandidate) -> str:
    first, later = _sample(candidate.value), _sample(candidate.later)
    seen = first if first == later else f"{first}, then {later}"
    return f"{candidate.name}: {candidate.expression},  // {candidate.behaviour}: {seen}"
