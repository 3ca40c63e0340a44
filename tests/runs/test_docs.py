import re
import shlex

import pytest

from gameeval.runs.plan import plan_run
from support import code_blocks, gameeval

pytestmark = pytest.mark.slow


def example(language):
    return code_blocks("docs/runs.md", language)[0]


def test_the_commands(lab):
    for line in example("sh").splitlines():
        done = gameeval(*shlex.split(line)[1:])
        assert done.returncode == 0, done.stderr
    assert "1 of 1 episodes are identical" in done.stdout
    assert (lab.folder / "chest.gif").read_bytes().startswith(b"GIF")


def test_the_suite(lab):
    (lab.folder / "nightly.toml").write_text(example("toml"))
    assert sum(batch.episodes for batch in plan_run("nightly.toml").batches) == 2 * (5 * 5 + 20)


def test_the_python(lab, capsys):
    exec(example("python"), {})
    assert re.fullmatch(r"Waiter truncated \S+ clean\nsolver success \S+ assisted\n", capsys.readouterr().out)
