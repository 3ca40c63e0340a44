import pytest

from serve.serving import Server, small_game


@pytest.fixture
def game(tmp_path):
    return small_game(tmp_path / "game")


@pytest.fixture
def serve(tmp_path):
    """Starts servers, all on one folder unless `out` names another."""
    started = []

    def start(*arguments, out="run", **options):
        started.append(Server(tmp_path / out, *arguments, **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()
        assert "Traceback" not in server.log
