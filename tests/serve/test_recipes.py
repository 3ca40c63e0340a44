"""The recipes of docs/serve.md and OpenEnv's example, as a reader would run them."""

import json
import os
import subprocess

import pytest

from serve.serving import OPENENV_PYTHON
from support import code_blocks

pytestmark = pytest.mark.slow


def run(server, *command):
    env = os.environ | {"GAMEEVAL_URL": server.url, "GAMEEVAL_TOKEN": server.player.token, "no_proxy": "*"}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout


def test_a_coding_agent(serve, game):
    [script] = [block for block in code_blocks("docs/serve.md", "sh") if "curl" in block]
    assert json.loads(run(serve(game), "sh", "-c", script))["step"]["receipt"]["accepted"]


def test_a_browser_agent(serve, game, page):
    server, names = serve(game, "--max-steps", 4), {}
    exec(*code_blocks("docs/serve.md", "python"), names)
    assert names["play"](page, server.page) == "Out of steps."
    assert server.episodes()[0].trace().result.final_state["presses"] == 4


def test_openenv(serve, game):
    [source] = code_blocks("docs/adapters.md", "py")
    assert run(serve(game, "--train", "--max-steps", 3), OPENENV_PYTHON, "-c", source) == "Play.\n0.0 3\n"
