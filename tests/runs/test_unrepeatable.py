"""A game whose threads share memory is played, and labelled wherever its results go."""

import json

import pytest

import gameeval
import support
from gameeval.audit.policy import audit_policy
from gameeval_games.catalogue import load_game

pytestmark = pytest.mark.slow

CAUSE = "Threads share memory, so they run in real time"
THREAD = "new Worker(URL.createObjectURL(new Blob([]))).postMessage(new SharedArrayBuffer(4));"
ISOLATED = "cross_origin_isolated = true"
SECRET = '[[secrets]]\npath = "mark"'
RELEASE = '\n[[release]]\nchannel = "observe"\nfields = ["{}"]\nwhen = "true"\nsource = "screen"'


def test_it_is_scored_and_labelled_and_a_replay_that_differs_decides_nothing(lab):
    lab.write_game(THREAD, top=ISOLATED, tables=SECRET)
    done = support.gameeval(*lab.arguments())
    results = json.loads(done.stdout)
    [episode] = results["episodes"]
    assert (done.returncode, episode["status"], episode["unrepeatable"]) == (0, "success", [CAUSE])
    # Nothing is released, so the verdict needs no twins.
    assert episode["boundary"] == "clean" and "twins" not in episode["checks"]
    assert [warning["kind"] for warning in results["summary"]["warnings"]] == ["unrepeatable"]

    same = support.gameeval("replay", "out")
    assert same.returncode == 0 and f"Unrepeatable: {CAUSE}." in same.stdout
    lab.write_game(THREAD + "state.mark = 0", top=ISOLATED, tables=SECRET)
    other = support.gameeval("replay", "out")
    assert other.returncode == 3 and "inconclusive at step 0: the state differs" in other.stdout
    # The stored label alone excuses nothing.
    lab.write_game("state.mark = 0", top=ISOLATED, tables=SECRET)
    assert support.gameeval("replay", "out").returncode == 1


@pytest.mark.parametrize("field", ["x", "mark"])
def test_twins_neither_clear_nor_blame_what_it_releases(lab, host, field):
    game = load_game(lab.write_game(THREAD, top=ISOLATED, tables=SECRET + RELEASE.format(field)))
    vetting = host.run(audit_policy(host.chromium, game, game.task(None)))
    assert vetting.verdict == "inconclusive" and CAUSE in vetting.reasons[0]


def test_an_episode_that_starts_threads_where_the_audit_did_not_is_not_clean(lab):
    class Starter:
        def act(self, step):
            return {"type": "key", "keys": ["F7"]}

    script = f"onkeydown = ({{key}}) => {{ if (key == 'F7') {{ {THREAD} }} }}"
    lab.write_game(script, top=ISOLATED, tables=SECRET + RELEASE.format("x"))
    run = gameeval.run(lab.game, [Starter, lab.agent], seed=7, out=lab.out)
    found = {episode.agent: (episode.boundary, episode.unrepeatable) for episode in run.episodes}
    assert sorted(found.values()) == [("clean", []), ("inconclusive", [CAUSE])]
    audited = json.loads(support.gameeval("audit", "out", "--json").stdout)["episodes"]
    assert sorted(episode["boundary"] for episode in audited) == ["clean", "inconclusive"]
