"""What a run folder holds beside its traces: run.json, and an episode.json for each episode."""

import datetime as dt
import platform
from importlib.metadata import version

from pydantic import Field

from gameeval.browser.fonts import Fonts
from gameeval.engine.seeds import SEED_FORMAT
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.models import Json, Record
from gameeval_projections.trace import EpisodeResult, Mode

RUN_FORMAT = 1
RUN_KIND = "gameeval-run"


class GameRecord(Record):
    name: str
    version: int
    # What `load_game` takes: a name, or the path of the manifest.
    source: str
    manifest_hash: str
    policy_hash: str
    # The SHA-256 of each file that the page has asked for, by its path in the game's root.
    files: dict[str, str] = {}
    pack: str | None = None
    credit: str = ""
    fixed_levels: bool = False
    public_solutions: bool = False


class AgentRecord(Record):
    """An agent in run.json. `name` labels the results, and `agent` is as `--agent` takes it."""

    name: str
    agent: str
    settings: dict[str, Json] = {}
    # The SHA-256 of each of its source files.
    files: dict[str, str] = {}
    # A model's `version`, `prompt` and `parser`. A model that has none played with version 1.
    scaffold: dict[str, Json] | None = None
    # Settings that were given and had no effect. One of `model_settings` is model_settings.NAME.
    unapplied: dict[str, Json] = {}


class Batch(Record):
    """The episodes that are planned for one agent on one task."""

    agent: str
    game: str
    task: str
    episodes: int
    max_steps: int
    # The agent reads state, or the game declares an assist.
    assisted: bool = False

    @property
    def key(self) -> tuple[str, str, str]:
        return self.agent, self.game, self.task


class TaskVetting(Record):
    game: str
    task: str
    vetting: Vetting


def _versions() -> dict[str, str]:
    return {
        "gameeval": version("gameeval"),
        "playwright": version("playwright"),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


class RunManifest(Record):
    """run.json. It holds the seed, so it is the host's."""

    kind: str = RUN_KIND
    format: int = RUN_FORMAT
    name: str
    created: dt.datetime = Field(default_factory=lambda: dt.datetime.now(dt.UTC).replace(microsecond=0))
    # None where episodes are added one at a time, each with seeds of its own.
    seed: str | None = None
    seed_format: int = SEED_FORMAT
    mode: Mode = "paused"
    versions: dict[str, str] = Field(default_factory=_versions)
    browser: str | None = None
    # Those of the machine that began the run. None in a run of an earlier release.
    fonts: Fonts | None = None
    games: list[GameRecord] = []
    agents: list[AgentRecord] = []
    batches: list[Batch] = []
    vettings: list[TaskVetting] = []
    # US dollars, with those of episodes that were played again.
    spent: float = 0
    # Whether `gameeval serve --train` made it.
    training: bool = False

    @property
    def planned(self) -> int:
        return sum(batch.episodes for batch in self.batches)

    @property
    def leaks(self) -> list[TaskVetting]:
        return [entry for entry in self.vettings if entry.vetting.verdict == "leak"]

    def game(self, name: str) -> GameRecord | None:
        return next((game for game in self.games if game.name == name), None)

    def vetting(self, game: str, task: str) -> Vetting | None:
        return {(entry.game, entry.task): entry.vetting for entry in self.vettings}.get((game, task))


class Checksum(Record):
    """The SHA-256 of a file of lines, with its size in bytes and its number of lines."""

    sha256: str
    size: int
    lines: int


class TraceChecksums(Record):
    """What an episode's folder held when it was stored. `frames` counts its screenshots."""

    files: dict[str, Checksum]
    frames: int


class EpisodeRecord(Record):
    """episode.json: enough for statistics and for resuming. `result.final_state` is only in the trace."""

    agent: str
    result: EpisodeResult
    # Equal for episodes that were dealt the same seeds, in any run. A guessable seed can be found from it.
    world: str
    seconds: float = 0
    attempts: int = 1
    browser: str | None = None
    # A hash of the fonts on the machine that played it.
    fonts: str | None = None
    # None until it is stored, and in a run of an earlier release.
    checksums: TraceChecksums | None = None
