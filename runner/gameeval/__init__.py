"""Benchmark agents on browser games, and show that they were never handed the answer.

The names here are the public API. Everything else in the package may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gameeval.agents.settings import AgentSettings as AgentSettings
    from gameeval.runs.api import Run as Run
    from gameeval.runs.api import run as run
    from gameeval.runs.api import run_async as run_async
    from gameeval.scan.findings import ScanReport as ScanReport
    from gameeval.scan.live import assert_no_oracle as assert_no_oracle
    from gameeval.scan.live import assert_no_oracle_async as assert_no_oracle_async
    from gameeval.scan.scanner import scan_target as scan_target
    from gameeval.session import AsyncSession as AsyncSession
    from gameeval.session import Session as Session
    from gameeval_games.catalogue import list_games as list_games
    from gameeval_projections.errors import AgentError as AgentError
    from gameeval_projections.errors import EnvError as EnvError
    from gameeval_projections.errors import GameevalError as GameevalError
    from gameeval_projections.errors import InputError as InputError
    from gameeval_projections.messages import AgentStart as AgentStart
    from gameeval_projections.messages import AgentStep as AgentStep
    from gameeval_projections.trace import EpisodeResult as EpisodeResult

# Imported on first use, because pytest loads this package for its plugin in every project that has it.
_HOMES = {
    "AgentError": "gameeval_projections.errors",
    "AgentSettings": "gameeval.agents.settings",
    "AgentStart": "gameeval_projections.messages",
    "AgentStep": "gameeval_projections.messages",
    "AsyncSession": "gameeval.session",
    "EnvError": "gameeval_projections.errors",
    "EpisodeResult": "gameeval_projections.trace",
    "GameevalError": "gameeval_projections.errors",
    "InputError": "gameeval_projections.errors",
    "Run": "gameeval.runs.api",
    "run": "gameeval.runs.api",
    "run_async": "gameeval.runs.api",
    "ScanReport": "gameeval.scan.findings",
    "assert_no_oracle": "gameeval.scan.live",
    "assert_no_oracle_async": "gameeval.scan.live",
    "scan_target": "gameeval.scan.scanner",
    "Session": "gameeval.session",
    "list_games": "gameeval_games.catalogue",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'gameeval' has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name]), name)
