"""What an agent sees of each bundled game is what the browser draws."""

import base64

import pytest

from gameeval.engine.rollout import Rollout
from gameeval.explore.solver import SolverChooser
from gameeval_games.catalogue import list_games, load_game
from support import picture, plan_for

pytestmark = pytest.mark.slow

MORE_THAN_A_CANVAS = {"card-pairs", "code-breaker", "tunnel-run"}


@pytest.mark.parametrize("name", list_games())
def test_each_picture_of_a_whole_episode_equals_the_screenshot(host, name):
    differing, from_canvas = [], []

    async def compare(episode):
        screenshot = base64.b64decode(await episode.controller.plain_screenshot())
        if picture(episode.view.latest.observation.png).tobytes() != picture(screenshot).tobytes():
            differing.append(episode.steps)
        from_canvas.append(episode.controller.camera.from_canvas)

    rollout = host.run(Rollout().play(host.chromium, plan_for(name), SolverChooser(load_game(name)), compare))
    assert rollout.trace.result.success and len(rollout.trace.frames) > 2
    assert differing == []
    assert from_canvas[-1] == (0 if name in MORE_THAN_A_CANVAS else len(rollout.steps))
