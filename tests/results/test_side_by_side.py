"""Two agents on one level, under one set of controls."""

import re

import pytest
from playwright.sync_api import expect

from results.made import entries, write_run
from results.pages import expect_step, texts

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    quick = ["success", {"steps": 4}, "failure", "success", "success", "success"]
    slow = [
        "success",
        {"status": "truncated", "steps": 9},
        "success",
        "failure",
        {"status": "env_error", "steps": 0},
        None,
    ]
    return write_run(tmp_path_factory.mktemp("run"), entries("quick", quick) + entries("slow", slow))


def play_side_by_side(page):
    page.get_by_role("link", name="Play side by side").click()
    expect(page.locator(".compared")).to_be_visible()


@pytest.mark.parametrize("public", [False, True])
def test_one_set_of_controls_plays_both_and_the_shorter_waits_at_its_end(page, visit, run, public):
    visit(run, public=public)
    play_side_by_side(page)
    expect(page.locator(".player h1")).to_have_text("maze / find #1")
    assert texts(page.locator(".compared h2")) == ["quick", "slow"]
    page.keyboard.press("ArrowRight")
    expect_step(page, 1, 1, 1)
    assert texts(page.locator(".action")) == ["click (50, 2)"] * 2
    page.get_by_role("button", name="Play").click()
    expect_step(page, 9, 4, 9)
    assert texts(page.locator(".ending")) == ["Ended at step 4: won", "Ended at step 9: lost, out of budget"]
    page.keyboard.press("ArrowLeft")
    page.wait_for_url(re.compile("step=8$"))
    page.reload()
    expect_step(page, 8, 4, 8)


def test_the_table_lists_its_levels_by_who_won_them(page, visit, run):
    visit(run)
    page.get_by_role("button", name="Levels").click()
    assert texts(page.locator("#pairs :is(dt, dd)")) == [
        "Won only by quick (2)", "maze / find #1 maze / find #3",
        "Won only by slow (1)", "maze / find #2",
        "Won by both (1)", "maze / find #0",
        "Not scored for both (2)", "maze / find #4 maze / find #5",
    ]  # fmt: skip
    assert page.locator("#pairs").get_by_role("link", name="#5").count() == 0
    page.locator("#pairs").get_by_role("link", name="#2").click()
    for level, key in ("#2", "n"), ("#0", "n"), ("#4", "Escape"):
        expect(page.locator(".player h1")).to_have_text(f"maze / find {level}")
        page.keyboard.press(key)
    expect(page.locator("#pairs").get_by_role("link", name="#2")).to_be_focused()


def test_the_step_is_kept_from_one_agent_to_the_other_and_to_both(page, visit, run):
    visit(run, episode=1, step=2)
    page.keyboard.press("ArrowRight")
    page.locator(".others").get_by_role("link", name="slow").click()
    expect(page.locator(".player .agent").first).to_have_text("slow")
    expect_step(page, 3)
    page.get_by_role("link", name="side by side", exact=True).click()
    expect(page.locator(".compared h2")).to_have_text(["slow", "quick"])
    expect_step(page, 3, 3, 3)
    page.get_by_role("link", name="Open alone").last.click()
    expect(page.locator("[data-side=host]")).to_be_visible()
    expect_step(page, 3)


def test_a_fixed_level_is_played_by_the_tries_that_were_counted(page, visit, tmp_path):
    made = entries("a", [1, 22, "env_error"]) + entries("b", [33])
    visit(write_run(tmp_path / "run", made, game={"fixed_levels": True}))
    play_side_by_side(page)
    assert re.findall(r"score (\d+)", page.locator(".compared").inner_text()) == ["33", "22"]


def test_episodes_of_different_levels_are_not_passed_off_as_one(page, visit, run):
    visit(run)
    play_side_by_side(page)
    page.goto(page.url.removesuffix("1") + "2")
    expect(page.locator(".player > .alert")).to_contain_text("not dealt the same level")


def test_a_lead_that_rests_on_a_leak_is_not_shown_as_one(page, visit, tmp_path):
    made = entries("honest", ["failure"] * 9) + entries("cheat", ["success"] * 9, boundary="leak")
    visit(write_run(tmp_path / "run", made))
    expect(page.locator("#pairs td[data-label=p]")).to_have_text("0.004")
    assert page.locator("#pairs td[data-label=p] b").count() == 0
    play_side_by_side(page)
    expect(page.locator(".compared .side").last).to_contain_text("Hidden state reached the agent")


def test_the_screens_are_level_and_fit_a_phone(page, visit, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    visit(
        write_run(
            tmp_path / "run", entries("a", ["success"]) + entries("b" * 90, ["agent_error"]), text="w" * 300
        )
    )
    play_side_by_side(page)
    left, right = (screen.bounding_box() for screen in page.locator(".screen").all())
    assert (left["y"], left["width"]) == (right["y"], right["width"])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
