"""Seeds are secrets: whoever has one and the game's source has the level."""

import datetime as dt
import hmac
import json
import secrets

from gameeval_games.manifest import Task
from gameeval_projections.trace import Seeds

SEED_FORMAT = 1
DEFAULT_START = dt.datetime(2025, 1, 1, 12, tzinfo=dt.UTC)


def new_run_seed() -> str:
    return secrets.token_hex(16)


def _derive(key: str, *labels: str | int) -> str:
    message = json.dumps([SEED_FORMAT, *labels]).encode()
    return hmac.new(key.encode(errors="surrogatepass"), message, "sha256").hexdigest()[:32]


def episode_seeds(run_seed: str | int, game: str, task: str, episode: int) -> Seeds:
    """The seeds of one episode.

    The same whatever else is in the run, and no help in finding the run's seed or another episode's.
    """
    return Seeds(**{name: _derive(str(run_seed), game, task, episode, name) for name in Seeds.model_fields})


def reloaded(seeds: Seeds, count: int) -> Seeds:
    """The seeds for the page after the game's `count`th reload, which must not deal the same level again."""
    return Seeds(**{name: _derive(getattr(seeds, name), "reload", count) for name in Seeds.model_fields})


def start_time(task: Task, seeds: Seeds) -> dt.datetime:
    first, last = task.start_date or (DEFAULT_START, DEFAULT_START)
    return first + dt.timedelta(seconds=int(seeds.date, 16) % (int((last - first).total_seconds()) + 1))
