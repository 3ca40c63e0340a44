"""Damage to a run folder is named, is never a verdict, blocks no other episode, and is played again."""

import json
import shutil
from pathlib import Path

import pytest

import gameeval
import support
from gameeval.store.damage import damage_in
from gameeval.store.folder import read_run

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parents[1] / "released" / "format-1"


def lines(change):
    return lambda data: b"".join(change(data.splitlines(keepends=True)))


def overwritten(new):
    return lambda data: data[: len(data) // 2] + new + data[len(data) // 2 + len(new) :]


TO_ANY_FILE = {
    "empty": lambda _: b"",
    "half": lambda data: data[: len(data) // 2],
    "NUL": overwritten(b"\0" * 9),
}
TO_LINES = {
    "cut at a line's end": lines(lambda them: them[:3]),
    "no first line": lines(lambda them: them[1:]),
    "a line lost": lines(lambda them: them[:2] + them[3:]),
    "lines repeated": lines(lambda them: them[:4] + them[1:]),
    "lines swapped": lines(lambda them: [them[0], them[3], them[2], them[1], *them[4:]]),
}
FILES = ["host.jsonl", "agent.jsonl", "episode.json", "frames/*.png"]
DAMAGE = [(file, name) for file in FILES for name in [*TO_ANY_FILE, "gone"]]
DAMAGE += [(file, name) for file in FILES[:2] for name in TO_LINES]


def spoil(folder, pattern, how):
    file = min(folder.glob(pattern))
    if how == "gone":
        file.unlink()
    else:
        file.write_bytes((TO_ANY_FILE | TO_LINES)[how](file.read_bytes()))
    return file


@pytest.fixture
def out(sound, tmp_path):
    return shutil.copytree(sound.out, tmp_path / "out")


def folders(out):
    return [episode.folder for episode in read_run(out).episodes]


@pytest.mark.parametrize(("pattern", "how"), DAMAGE)
@pytest.mark.parametrize("has_checksums", [True, False])
def test_damage_is_found_and_named(sound, tmp_path, has_checksums, pattern, how):
    out = shutil.copytree(sound.out if has_checksums else RELEASED, tmp_path / "out")
    assert damage_in(read_run(out)) == []
    folder = max(folders(out), key=lambda it: len(list(it.glob("frames/*"))))
    file = spoil(folder, pattern, how)
    [damage] = damage_in(read_run(out))
    assert (damage.folder, damage.is_edit) == (folder, False)
    assert str(file.parent if how == "gone" else file) in damage.text


@pytest.mark.parametrize(("name", "old", "new"), [("host", b'"x":1', b'"x":3'), ("agent", b"tick", b"tock")])
def test_a_flipped_bit_that_leaves_valid_json_is_damage(out, name, old, new):
    file = folders(out)[0] / f"{name}.jsonl"
    file.write_bytes(file.read_bytes().replace(old, new, 1))
    assert [it.text for it in damage_in(read_run(out))] == [
        f"{file} is damaged: a part of it has been overwritten."
    ]


def test_a_copy_through_windows_or_without_screenshots_is_whole(out):
    for file in out.rglob("*.json*"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    shutil.rmtree(folders(out)[0] / "frames")
    (folders(out)[1] / "frames" / "Thumbs.png").touch()
    assert damage_in(read_run(out)) == []


def test_a_stray_copy_of_an_episode_is_named_and_not_counted(out):
    first = folders(out)[0]
    copies = [shutil.copytree(first, first.with_name(name)) for name in ("0000 copy", "0009")]
    run = read_run(out)
    assert (len(run.episodes), [it.folder for it in run.unreadable]) == (6, copies)


def spoil_four(out):
    harms = ["cut at a line's end", "half", "empty", "empty"]
    return [spoil(*parts) for parts in zip(folders(out), FILES, harms, strict=False)]


@pytest.mark.parametrize(("command", "code"), [("audit", 3), ("replay", 3), ("report", 2)])
def test_each_command_names_all_the_damage_and_does_the_rest(out, command, code):
    files = spoil_four(out)
    done = support.gameeval(command, out, "--json")
    assert done.returncode == code, done.stderr
    assert all(str(file) in done.stdout + done.stderr for file in files)
    document = json.loads(done.stdout)
    if command == "audit":
        assert (document["findings"], [it["boundary"] for it in document["episodes"]]) == ([], ["clean"] * 2)
    elif command == "replay":
        assert [it["verdict"] for it in document["episodes"]] == ["inconclusive"] * 3 + ["identical"] * 2
    else:
        assert (len(document["episodes"]), (out / "report" / "index.html").exists()) == (5, True)


def test_trajectories_are_written_without_the_damaged_episodes(out):
    files = spoil_four(out)
    done = support.gameeval("export", out, "--trajectories", train := out.with_name("train.jsonl"))
    assert (done.returncode, len(train.read_text().splitlines())) == (2, 2)
    assert all(str(file) in done.stderr for file in files)


def test_an_edited_episode_is_never_clean(out):
    file = folders(out)[0] / "agent.jsonl"
    file.write_bytes(file.read_bytes().replace(b"ArrowRight", b"ArrowUp"))
    done = support.gameeval("audit", out)
    assert (done.returncode, f"{file} has been changed" in done.stdout) == (3, True)


def test_resuming_plays_the_damaged_episodes_and_no_other(sound, out, undisturbed, caplog):
    files, before = spoil_four(out), len(sound.starts())
    manifest = out / "run.json"
    whole = manifest.read_bytes()
    manifest.write_bytes(whole[: len(whole) // 2])
    gameeval.run(sound.game, sound.agent, episodes=6, out=out)
    assert (sound.contents(out), len(sound.starts()) - before) == (undisturbed, 4)
    assert all(caplog.text.count(str(file)) == 1 for file in [*files, manifest])
    assert (json.loads(manifest.read_bytes()), damage_in(read_run(out))) == (json.loads(whole), [])


def test_a_manifest_that_cannot_be_trusted_is_refused_and_nothing_is_lost(sound, out):
    manifest = out / "run.json"
    manifest.write_text(manifest.read_text().replace('"seed": "7"', '"seed": "6"'))
    with pytest.raises(gameeval.InputError, match="do not come from its seed"):
        gameeval.run(sound.game, sound.agent, episodes=6, out=out)
    for file in manifest, out / ".gameeval-run.json":
        file.write_text("{")
    with pytest.raises(gameeval.InputError, match=r"run\.json is damaged.*no spare copy"):
        gameeval.run(sound.game, sound.agent, episodes=6, out=out)
    assert len(list(out.rglob("host.jsonl"))) == 6


def test_every_file_is_on_the_disk_before_its_episode_is_stored(lab, monkeypatch):
    synced = set()
    monkeypatch.setattr(
        "os.fsync", lambda descriptor: synced.add(Path(f"/dev/fd/{descriptor}").stat().st_ino)
    )
    gameeval.run(lab.game, "random", out=lab.out)
    files = [file for file in (lab.out / "episodes").rglob("*") if file.is_file()]
    assert len(files) > 3
    assert {file.stat().st_ino for file in files} <= synced
