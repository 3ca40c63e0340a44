import shutil

import pytest

from gameeval.results.collect import entries_of
from gameeval.results.summary import summarize
from gameeval.store.folder import read_run
from results.made import entries, write_run

OUTCOMES = ["success", "failure", "success"]


def compare(*folders):
    return summarize(entries_of(*map(read_run, folders)))


@pytest.fixture
def first(tmp_path):
    return write_run(
        tmp_path / "first", entries("a", OUTCOMES), game={"files": {"game.js": "1", "a.png": "2"}}
    )


def test_runs_on_one_seed_are_paired_though_they_loaded_different_files(first, tmp_path):
    second = write_run(
        tmp_path / "second", entries("b", OUTCOMES[:2]), game={"files": {"game.js": "1", "b.png": "3"}}
    )
    summary = compare(first, second)
    assert ([pair.pairs for pair in summary.comparisons], summary.notes) == ([2], [])


@pytest.mark.parametrize(
    ("change", "plan", "note"),
    [
        ({"seed": "another"}, {}, "for want of shared seeds"),
        ({"game": {"version": 2}}, {}, "different revisions of maze"),
        ({"game": {"manifest_hash": "edited"}}, {}, "different revisions of maze"),
        ({"game": {"policy_hash": "edited"}}, {}, "different revisions of maze"),
        ({"game": {"files": {"game.js": "edited"}}}, {}, "different revisions of maze"),
        ({}, {"max_steps": 7}, "different step budgets in maze"),
    ],
)
def test_what_is_not_the_same_level_is_not_paired(first, tmp_path, change, plan, note):
    summary = compare(first, write_run(tmp_path / "second", entries("b", OUTCOMES, plan=plan), **change))
    assert summary.comparisons == []
    assert note in summary.notes[0]


def test_a_run_that_loaded_fewer_files_does_not_hide_an_edit_between_two_others(first, tmp_path):
    fewer = write_run(tmp_path / "fewer", entries("b", OUTCOMES), game={"files": {"game.js": "1"}})
    edited = write_run(tmp_path / "edited", entries("c", OUTCOMES), game={"files": {"a.png": "edited"}})
    assert [(pair.first, pair.second) for pair in compare(fewer, first, edited).comparisons] == [("a", "b")]


def test_one_name_on_one_task_is_a_before_and_an_after(first, tmp_path):
    (pair,) = compare(first, write_run(tmp_path / "second", entries("a", ["failure"] * 3))).comparisons
    assert (pair.first, pair.second, pair.only_first) == ("a (first)", "a (second)", 2)


def test_one_agent_on_different_games_is_one_row_unless_it_changed(first, tmp_path):
    cards = entries("a", OUTCOMES, game="cards")
    same = write_run(tmp_path / "same", cards)
    changed = write_run(tmp_path / "other" / "first", cards, agent={"settings": {"frames": 1}})
    assert [(row.label, row.scored) for row in compare(first, same).standings] == [("a", 6)]
    assert [row.label for row in compare(first, changed).standings] == ["a (first #1)", "a (first #2)"]


def test_a_copied_episode_is_not_counted_twice(first):
    episodes = first / "episodes" / "a" / "maze" / "find"
    shutil.copytree(episodes / "0000", episodes / "0000 copy")
    assert compare(first).scored == len(OUTCOMES)
    assert "repeats the episode" in read_run(first).unreadable[0].text


def test_an_episode_from_another_run_is_named_and_not_counted(first, tmp_path):
    other = write_run(tmp_path / "other", entries("b", OUTCOMES))
    shutil.copytree(other / "episodes" / "b", first / "episodes" / "b")
    assert compare(first).scored == len(OUTCOMES)
    assert "is not an episode that" in read_run(first).unreadable[0].text


def test_an_episode_that_was_never_played_is_paired_by_the_level_that_it_was_dealt(tmp_path):
    stopped = write_run(tmp_path / "stopped", entries("a", ["success", None]))
    whole = write_run(tmp_path / "whole", entries("b", ["failure", "success"]))
    [pair] = summarize(entries_of(read_run(stopped), read_run(whole))).comparisons
    assert (pair.pairs, pair.unscored, pair.lead.success) == (1, 1, None)
