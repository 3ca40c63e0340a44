"""`init` on minified builds. In each, a key scores 7, and a word of five letters is dealt and never shown."""

import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PRESS = {"type": "key", "keys": ["Space"]}
PAGE = "<!doctype html><main></main><script type=module src=game.js></script>"


def build(source, folder):
    script = Path(__file__).with_name("frameworks") / "build.mjs"
    subprocess.run(["node", script, source, folder / "game.js"], check=True)


def assert_has_score_and_secret(host, game):
    state = host.state_after(game, PRESS, PRESS)
    assert game.task().score == "state.score" and state["score"] == 14
    (secret,) = game.policy.secrets
    assert re.fullmatch("[a-h]{5}", state[secret.path])


@pytest.mark.parametrize(
    "source", ["react.jsx", "redux.js", "vue.js", "Game.svelte", "phaser.js", "closure.js"]
)
def test_it_finds_the_score_and_the_secret(init, host, tmp_path, source):
    build(source, tmp_path)
    assert_has_score_and_secret(host, init(tmp_path, {"index.html": PAGE}))


def test_it_finds_the_data_of_a_vue_component_whatever_its_names(init, host, tmp_path):
    build("vue-options.js", tmp_path)
    game = init(tmp_path, {"index.html": PAGE})
    assert host.state_after(game, PRESS, PRESS)["tally"] == 14
    assert [secret.path for secret in game.policy.secrets] == ["picked"]


@pytest.mark.parametrize("source", ["react.jsx", "closure.js"])
def test_it_finds_them_in_a_frame(init, host, tmp_path, source):
    build(source, tmp_path)
    shell = "<iframe src=inner.html onload='this.contentWindow.focus()'></iframe>"
    assert_has_score_and_secret(host, init(tmp_path, {"index.html": shell, "inner.html": PAGE}))
