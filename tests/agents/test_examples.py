"""The examples on the pages about agents, run as a reader would run them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gameeval import AgentSettings
from gameeval.store.folder import read_run
from gameeval_projections.gate import ERROR_MESSAGES
from support import REPOSITORY, code_blocks, gameeval

pytestmark = pytest.mark.slow

PATHS = ["docs/agents.md", "docs/models.md", "docs/adapters.md"]
PAGES = "".join((REPOSITORY / path).read_text("utf-8") for path in PATHS)
BLOCKS = [(kind, code) for path in PATHS for kind in ("python", "sh") for code in code_blocks(path, kind)]
FILES = {found[1]: code for _, code in BLOCKS if (found := re.match(r"# (\w+\.py)\n", code))}
EXAMPLES = [(language, code) for language, code in BLOCKS if code not in FILES.values()]
# Has every session keep its episodes, so that they can be judged as a command's are.
RECORDING = """
from gameeval.session.core import SessionCore
init = SessionCore.__init__
SessionCore.__init__ = lambda self, *args, **options: init(self, *args, **options | {"out": "runs/example"})
"""


@pytest.mark.parametrize(("language", "code"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example(language, code, models, tmp_path):
    for name, source in FILES.items():
        (tmp_path / name).write_text(source)
    (tmp_path / "examples").symlink_to(REPOSITORY / "examples")
    code = code.replace("http://localhost:8000", models.url)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [sys.executable, "-c", RECORDING + code] if language == "python" else ["sh", "-c", code]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )

    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr
    results = [it.result for run in tmp_path.glob("runs/*") for it in read_run(run).episodes]
    assert results
    assert all(it.steps and not it.invalid_actions and "error" not in it.status for it in results)
    if language == "python":
        # The comment after each print is what it prints, with … for any text.
        promised = "\n".join(re.findall(r"print\(.*  # (.*)", code))
        assert re.fullmatch(re.escape(promised).replace("…", ".*"), done.stdout.strip())


def test_every_setting_and_error_code_is_documented():
    flags = [f"--{name.replace('_', '-')}" for name in AgentSettings.model_fields]
    flags = [flag.removesuffix("s") if flag in ("--headers", "--sandbox-paths") else flag for flag in flags]
    assert [name for name in [*flags, *ERROR_MESSAGES] if name not in PAGES] == []


def test_the_experiment_goes_from_a_dry_run_to_a_table_and_figures(models, tmp_path):
    [suite] = code_blocks("docs/experiments.md", "toml")
    (tmp_path / "study.toml").write_text(suite.replace("http://localhost:8000", models.url))
    asked = []
    for line in "".join(code_blocks("docs/experiments.md", "sh")).splitlines():
        done = gameeval(*shlex.split(line)[1:], cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        asked.append(len(models.requests))

    assert asked == [0, 40, 40, 60, 60, 60]
    assert len(read_run(tmp_path / "runs/study").episodes) == 18
    assert all(name in (tmp_path / "table.tex").read_text() for name in ("small", "large", "random"))
    assert (tmp_path / "games.pdf").read_bytes().startswith(b"%PDF")
    assert "large" in (tmp_path / "cost.svg").read_text()
