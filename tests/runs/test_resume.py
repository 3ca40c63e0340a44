import errno
import json
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

import gameeval
from processes import ask_each, descendants

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("number", "workers"), [(signal.SIGINT, 2), (signal.SIGTERM, 1), (signal.SIGKILL, 1), (signal.SIGKILL, 2)]
)
def test_a_killed_run_leaves_no_process_and_resumes(lab, undisturbed, number, workers):
    lab.hold_from(4)
    process = lab.start("--episodes", 6, "--seed", 7, "--workers", workers, start_new_session=True)
    lab.wait_until(lambda: len(lab.starts()) == 3 + workers)
    kept, children = lab.stored(), descendants(process.pid)
    assert kept == 3
    assert sum("chrom" in name for name in ask_each(children, psutil.Process.name).values()) >= workers
    with pytest.raises(gameeval.InputError, match="Another gameeval is using"):
        gameeval.run(lab.game, lab.agent, episodes=6, out=lab.out)

    # Ctrl-C goes to the terminal's whole group.
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    if number != signal.SIGKILL:
        document = lab.finish(process, 3)
        assert (len(document["episodes"]), document["complete"]) == (kept, False)
        assert "Traceback" not in (lab.folder / "stderr.log").read_text()
    process.wait()
    lab.wait_for_end(children)

    lab.release()
    gameeval.run(lab.game, lab.agent, episodes=6, out=lab.out)
    assert len(lab.starts()) == 6 + workers
    assert lab.contents() == undisturbed
    assert not (lab.out / ".gameeval-drafts").exists()


def test_a_full_disk_ends_the_run_and_loses_no_episode(lab, undisturbed, monkeypatch):
    write = Path.write_bytes

    def write_until_full(path, data):
        if lab.stored() >= 2:
            write(path, data[:10])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, data)

    with monkeypatch.context() as patch, pytest.raises(gameeval.EnvError, match="No space left"):
        patch.setattr(Path, "write_bytes", write_until_full)
        gameeval.run(lab.game, lab.agent, episodes=6, seed=7, out=lab.out)
    assert lab.contents() == undisturbed[:2]
    gameeval.run(lab.game, lab.agent, episodes=6, seed=7, out=lab.out)
    assert lab.contents() == undisturbed


def test_only_the_same_run_resumes(lab):
    (lab.folder / "walker_habits.py").write_text("PACE = 1\n")
    with (lab.folder / "agent.py").open("a") as file:
        file.write("import walker_habits\n")
    same = {"target": lab.game, "agent": lab.agent, "episodes": 2, "seed": 1, "out": lab.out}
    first = gameeval.run(**same)

    def refused(cause, **changes):
        with pytest.raises(gameeval.InputError, match=cause):
            gameeval.run(**same | changes)

    refused("another seed", seed=2)
    refused("budget is 5 steps, not 4", max_steps=4)
    refused("number of episodes is 2, not 3", episodes=3)
    refused("does not have the agent noop", agent="noop")
    refused("does not have the game fog-maze", target="fog-maze")
    refused("mode is paused", real_time=True)
    refused("setting history", settings=gameeval.AgentSettings(history=1))
    for name, addition, cause in [
        ("game.js", "// tuned", "file game.js of fixture has changed"),
        ("game.toml", 'failure = "false"', "manifest of fixture has changed"),
        ("game.toml", '[[secrets]]\npath = "mark"', "policy of fixture has changed"),
        ("agent.py", "CLEVER = True", "has changed, in agent.py"),
        ("walker_habits.py", "PACE = 2", "has changed, in walker_habits.py"),
    ]:
        before = (file := lab.folder / name).read_text()
        file.write_text(f"{before}\n{addition}\n")
        refused(cause)
        file.write_text(before)

    lab.game.write_bytes(b"\xef\xbb\xbf# A note\r\n" + lab.game.read_bytes())
    (lab.folder / "notes.json").write_text("{}")
    patient = gameeval.AgentSettings(agent_timeout=999)
    assert gameeval.run(**same | {"seed": None, "workers": 3, "settings": patient}) == first
    assert len(lab.starts()) == 2


def test_a_programs_script_counts_and_its_log_does_not(lab):
    (script := lab.folder / "bot.py").write_text("import sys\nopen(sys.argv[1], 'a').write('ran')\n")
    (lab.folder / "bot.log").touch()
    same = {"target": lab.game, "agent": f"cmd:{sys.executable} bot.py bot.log", "out": lab.out}
    assert gameeval.run(**same) == gameeval.run(**same)
    assert (lab.folder / "bot.log").read_text() == "ran"
    script.write_text("pass")
    with pytest.raises(gameeval.InputError, match=r"has changed, in bot\.py"):
        gameeval.run(**same)


def test_a_game_that_is_edited_during_the_run_stops_it(lab):
    class Meddler:
        def act(self, step):
            if lab.stored():
                lab.write_game("// tuned")
            return {"type": "wait"}

    with pytest.raises(gameeval.InputError, match=r"game\.js of fixture changed during the run"):
        gameeval.run(lab.game, Meddler, episodes=3, out=lab.out)
    assert lab.stored() == 1


@pytest.mark.parametrize(
    ("agent", "changed"),
    [
        ("meddler.py:Meddler", "meddler.py"),
        ("meddler.py:Meddler", "habits/late.py"),
        (f"cmd:{sys.executable} meddler.py", "meddler.py"),
        (f"cmd:{sys.executable} -m meddler", "habits/late.py"),
    ],
)
def test_an_agent_that_is_edited_during_the_run_stops_it(lab, agent, changed):
    (lab.folder / "habits").mkdir()
    for name in "late.py", "unused.py":
        (lab.folder / "habits" / name).write_text("PACE = 1\n")
    (lab.folder / "meddler.py").write_text(f"""
import os, pathlib
class Meddler:
    def act(self, step):
        from habits import late
        is_second = any(pathlib.Path("out").rglob("0000/episode.json")) and not os.path.exists("done")
        with open({changed!r} if is_second else "habits/unused.py", "a") as file:
            file.write("# tuned\\n")
        return '{{"type": "wait"}}'
if __name__ == "__main__":
    print(Meddler().act(None))
""")
    same, before = {"episodes": 3, "max_steps": 1, "out": lab.out}, (lab.folder / changed).read_text()
    with pytest.raises(gameeval.InputError, match=f"{changed} of the agent .* changed during the run"):
        gameeval.run(lab.game, agent, **same)
    assert lab.stored() == 1
    with pytest.raises(gameeval.InputError, match=f"has changed, in {changed}"):
        gameeval.run(lab.game, agent, **same)
    (lab.folder / changed).write_text(before)
    (lab.folder / "done").touch()
    assert [it.status for it in gameeval.run(lab.game, agent, **same).episodes] == ["truncated"] * 3


def test_a_link_that_is_turned_to_another_script_stops_the_run(lab):
    (lab.folder / "one.sh").write_text("ls out/episodes && ln -sf two.sh latest.sh\n")
    (lab.folder / "two.sh").write_text("true\n")
    (lab.folder / "latest.sh").symlink_to("one.sh")
    with pytest.raises(gameeval.InputError, match=r"latest\.sh of the agent .* changed during the run"):
        gameeval.run(lab.game, "cmd:sh latest.sh", episodes=3, out=lab.out)
    assert lab.stored() == 1


def test_other_peoples_files_are_left_alone(lab):
    before = {file: file.read_bytes() for file in lab.folder.iterdir()}
    assert gameeval.run(lab.game, "noop", out=lab.folder).episodes
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize("name", ["run.json", "results.json", "episodes/pilot.mp4", "."])
def test_a_file_in_the_way_is_refused_and_kept(lab, name):
    (file := lab.out / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text('{"mine": true}')
    before = sorted(lab.folder.rglob("*"))
    with pytest.raises(gameeval.InputError, match=r"in the way|not written by gameeval"):
        gameeval.run(lab.game, "noop", out=lab.out)
    assert (sorted(lab.folder.rglob("*")), file.read_text()) == (before, '{"mine": true}')


def test_a_folder_from_a_later_release_is_refused(lab):
    lab.out.mkdir()
    (lab.out / "run.json").write_text(json.dumps({"kind": "gameeval-run", "format": 2}))
    with pytest.raises(gameeval.InputError, match="Upgrade"):
        gameeval.run(lab.game, "noop", out=lab.out)


def test_a_game_that_was_refused_can_be_mended_and_run_in_the_same_folder(lab):
    lab.write_game(top='setup = [{type = "click", x = 900, y = 900}]')
    with pytest.raises(gameeval.InputError, match="setup"):
        gameeval.run(lab.game, "noop", out=lab.out)
    lab.write_game()
    assert gameeval.run(lab.game, "noop", out=lab.out).episodes[0].status == "truncated"
