import os

import pytest

import gameeval
from agents.model_server import ModelServer
from agents.playing import write_board


@pytest.fixture(scope="session")
def board(tmp_path_factory):
    return write_board(tmp_path_factory.mktemp("board"))


@pytest.fixture(scope="module")
def shared_browser(board):
    """While one session is open, the others need not start a browser."""
    with gameeval.Session(board) as session:
        session.reset()
        yield


@pytest.fixture
def no_keys(monkeypatch):
    """No test may reach a real provider, whatever the developer has set."""
    for name in list(os.environ):
        if name.upper().startswith(("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def models(no_keys):
    with ModelServer() as server:
        yield server
