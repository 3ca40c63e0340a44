import pytest

from gameeval.authoring.init import plan_draft, start_manifest
from gameeval_games.catalogue import load_game


@pytest.fixture
def init(host):
    def init(folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        started = host.run(start_manifest(host.chromium, plan_draft(folder, None, None)))
        assert started.played.error is None
        return load_game(folder)

    return init
