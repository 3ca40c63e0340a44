import re
import shlex

from gameeval.runs.plan import plan_run
from support import REPOSITORY, gameeval


def example(language):
    return re.search(rf"```{language}\n(.*?)```", (REPOSITORY / "docs" / "runs.md").read_text(), re.DOTALL)[1]


def test_the_commands(lab):
    for line in example("sh").splitlines():
        done = gameeval(*shlex.split(line)[1:])
        assert done.returncode == 0, done.stderr
    assert "1 of 1 episodes are identical" in done.stdout
    assert (lab.folder / "chest.gif").read_bytes().startswith(b"GIF")


def test_the_suite(lab):
    (lab.folder / "nightly.toml").write_text(example("toml"))
    assert sum(batch.episodes for batch in plan_run("nightly.toml").batches) == 2 * (3 * 5 + 20)


def test_the_python(lab, capsys):
    exec(example("python"), {})
    assert re.fullmatch(r"Waiter truncated \S+ clean\nsolver success \S+ assisted\n", capsys.readouterr().out)
