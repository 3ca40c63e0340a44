import sys
from pathlib import Path

import pytest

from gameeval.audit import policy

# The importlib mode leaves a test's own folder off the path.
sys.path.append(str(Path(__file__).parent))


@pytest.fixture
def briefly(monkeypatch):
    """For a verdict that the opening screens decide: one lead, and none of the longer paths."""
    monkeypatch.setattr(policy, "_SURE_LEADS", 1)
    monkeypatch.setattr(policy, "_paths", lambda *_: [])
