"""The gate and the twin check, for any environment. They need no browser.

The names here are the public API. Everything else in the package may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gameeval_projections.audit.evidence import check_twins as check_twins
    from gameeval_projections.audit.findings import Coverage as Coverage
    from gameeval_projections.audit.findings import Finding as Finding
    from gameeval_projections.audit.findings import Vetting as Vetting
    from gameeval_projections.audit.twins import Moment as Moment
    from gameeval_projections.gate import Gate as Gate
    from gameeval_projections.host import ActionReceipt as ActionReceipt
    from gameeval_projections.host import GameEvent as GameEvent
    from gameeval_projections.host import HostStep as HostStep
    from gameeval_projections.policy import Policy as Policy
    from gameeval_projections.policy import Release as Release
    from gameeval_projections.policy import Secret as Secret

# Imported on first use, so that a command that needs only `errors` starts quickly.
_HOMES = {
    "ActionReceipt": "host",
    "Coverage": "audit.findings",
    "Finding": "audit.findings",
    "GameEvent": "host",
    "Gate": "gate",
    "HostStep": "host",
    "Moment": "audit.twins",
    "Policy": "policy",
    "Release": "policy",
    "Secret": "policy",
    "Vetting": "audit.findings",
    "check_twins": "audit.evidence",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
