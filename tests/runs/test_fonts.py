"""A run records its machine's fonts, so that `replay` can say why pixels differ."""

import json
import subprocess
from pathlib import Path

import pytest

from gameeval.browser.fonts import font_changes
from support import gameeval

pytestmark = pytest.mark.slow

LABEL = 'pen.font = "40px serif"; pen.fillText("Score", 60, 100);'


@pytest.fixture
def one_font(tmp_path):
    """The environment of a machine with one font, which is not the one that this machine draws text in."""
    command = ["fc-match", "--format", "%{file}", "monospace:bold"]
    font = Path(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    (folder := tmp_path / "fonts").mkdir()
    (folder / font.name).write_bytes(font.read_bytes())
    settings = tmp_path / "fonts.conf"
    settings.write_text(f"<fontconfig><dir>{folder}</dir><cachedir>{tmp_path}/cache</cachedir></fontconfig>")
    return {"FONTCONFIG_FILE": str(settings)}


def test_other_fonts_are_named_when_they_change_the_pixels(lab, one_font):
    lab.write_game(LABEL)
    assert gameeval(*lab.arguments("--episodes", 1), env=one_font).returncode == 0
    assert len(json.loads((lab.out / "run.json").read_text())["fonts"]) == 1
    elsewhere = gameeval("replay", "out")
    assert elsewhere.returncode == 1 and "the pixels differ" in elsewhere.stdout
    assert "The fonts differ from the run's, which may be why: added " in elsewhere.stdout
    resumed = gameeval(*lab.arguments("--episodes", 2, "--extend"))
    assert "The run goes on with other fonts (added " in resumed.stderr
    first, second = json.loads(gameeval("replay", "out", "--json", env=one_font).stdout)["episodes"]
    assert (first["verdict"], first["fonts"]) == ("identical", None)
    assert second["verdict"] == "different" and "The fonts differ" in second["fonts"]


def test_the_same_fonts_are_not_blamed_and_unrecorded_ones_are_not_cleared(lab):
    assert gameeval(*lab.arguments()).returncode == 0
    lab.write_game(LABEL)
    assert "fonts" not in gameeval("replay", "out").stdout
    for file in (lab.out / "run.json", *lab.out.rglob("episode.json")):
        file.write_text(json.dumps({k: v for k, v in json.loads(file.read_text()).items() if k != "fonts"}))
    done = gameeval("replay", "out")
    assert done.returncode == 1 and "The run did not record its fonts" in done.stdout


def test_each_kind_of_change_is_named():
    before, now = {"a.ttf": 1, "b.ttf": 2, "c.ttf": 3}, {"b.ttf": 2, "c.ttf": 4, "d.ttf": 5}
    assert font_changes(before, now) == "added d.ttf; removed a.ttf; changed c.ttf"
    assert font_changes(now, now) == ""
