"""The report's address: what a link names, and what it keeps."""

import re
from urllib.parse import urldefrag

import pytest
from playwright.sync_api import expect

from gameeval.report.site import write_report
from gameeval.store.folder import read_run
from results.made import entries, write_run
from results.pages import expect_step, texts

pytestmark = pytest.mark.slow

AGENT = "/home/jo/a b?#%&.py:Mine"


@pytest.fixture
def run(tmp_path):
    return write_run(
        tmp_path / "after", entries(AGENT, [5, {"score": 77, "steps": 12}, 9, None], game="pack/maze")
    )


@pytest.fixture
def link(page, visit, run):
    """The address of the episode that scored 77, at step 3, as a reader would copy it."""
    visit(run)
    page.get_by_role("link", name="find #1").click()
    expect_step(page, 0)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    page.wait_for_url(re.compile("step=3$"))
    return f"#{urldefrag(page.url).fragment}"


def expect_the_linked_episode(page):
    expect(page.locator(".player .facts").first).to_contain_text("score 77")
    expect_step(page, 3)


@pytest.mark.parametrize("public", [False, True])
def test_a_link_survives_a_report_that_gained_a_run_of_the_same_agent(
    page, visit, tmp_path, run, link, public
):
    before = write_run(tmp_path / "before", entries("new", [1]) + entries(AGENT, [1, 2], game="pack/maze"))
    visit(before, run, address=link, public=public)
    expect_the_linked_episode(page)
    assert page.get_by_role("alert").count() == 0
    assert "home" not in link


def test_a_link_to_a_run_that_was_renamed_says_what_it_opened(page, visit, tmp_path, run, link):
    visit(run.rename(tmp_path / "renamed"), address=link)
    expect_the_linked_episode(page)
    expect(page.get_by_role("alert")).to_contain_text("Below is that of renamed")


def test_a_link_that_could_mean_several_episodes_offers_them(page, visit, tmp_path, link):
    visit(*(write_run(tmp_path / it, entries(AGENT, [1, 2], game="pack/maze")) for it in "ab"), address=link)
    assert page.locator(".player").count() == 0
    page.get_by_role("alert").get_by_role("link").last.click()
    expect(page.locator(".player .agent").first).to_have_text(f"{AGENT} (b)")


@pytest.mark.parametrize(
    ("change", "notice"),
    [
        (lambda link: "#episode=1&step=3", "by its place in an earlier report"),
        (lambda link: link.replace("/1?", "/3?"), "has not been played"),
        (lambda link: link.replace("/1?", "/8?"), "this report does not hold"),
        (lambda link: "#compare/%E0%/<b>x", "this report does not hold"),
    ],
)
def test_a_link_that_names_no_episode_opens_none(page, visit, run, link, change, notice):
    visit(run, address=change(link))
    expect(page.get_by_role("alert").first).to_contain_text(notice)
    expect(page.get_by_role("alert").first).to_be_in_viewport()
    assert page.locator(".player").count() == 0


def test_a_page_that_was_open_while_the_report_was_rewritten_shows_no_other_episode(
    page, visit, tmp_path, run
):
    out = visit(run)
    write_report([read_run(write_run(tmp_path / "other", entries("b", [1, 2])))], out)
    page.get_by_role("link", name="find #1").click()
    expect(page.get_by_role("alert")).to_contain_text("has been rewritten")


def test_the_address_follows_play(page, visit, tmp_path):
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    visit(write_run(tmp_path / "run", entries("a", [{"steps": 100}])), episode=0)
    page.get_by_label("Speed").select_option("30")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(2000)
    shown = int(page.get_by_role("slider").input_value())
    addressed = int(page.evaluate("location.hash").partition("step=")[2])
    assert 40 < shown - 10 <= addressed <= shown < 100


def test_filters_are_in_the_address_and_go_along_to_the_player(page, visit, tmp_path):
    visit(write_run(tmp_path / "run", entries("a", [1, "success", 3]) + entries("b", [*range(30)])))
    page.get_by_role("button", name="Each task").click()
    page.locator("#episodes").get_by_label("Agent").select_option("a")
    page.get_by_label("Outcome").select_option("lost")
    page.locator("#episodes").get_by_role("button", name="Score").click()
    page.reload()
    listed = page.locator("#episodes tbody th")
    expect(listed).to_have_text(["maze / find #2", "maze / find #0"])
    expect(page.get_by_role("button", name="Each task")).to_have_attribute("aria-pressed", "true")
    listed.first.get_by_role("link").click()
    expect_step(page, 0)
    page.reload()
    expect_step(page, 0)
    page.keyboard.press("n")
    expect(page.locator(".player h1")).to_have_text("maze / find #0")
    page.keyboard.press("Escape")
    expect(listed.last).to_be_in_viewport()
    page.locator("#episodes").get_by_label("Agent").select_option("b")
    page.get_by_role("button", name="Next").click()
    page.reload()
    expect(page.get_by_role("status")).to_have_text("26 to 30 of 30 episodes")


def test_a_filter_that_no_longer_matches_shows_nothing_and_can_be_cleared(page, visit, run):
    visit(run, address="#episodes?agent=gone&sort=constructor&page=9&figure=toString")
    expect(page.get_by_role("status")).to_have_text("0 episodes")
    page.locator("#episodes").get_by_label("Agent").select_option("")
    assert len(texts(page.locator("#episodes tbody th"))) == 4


def test_a_section_is_in_view_in_a_new_tab_and_after_going_back(page, visit, run):
    page.set_viewport_size({"width": 1200, "height": 400})
    visit(run, address="#episodes")
    expect(page.locator("#episodes h2")).to_be_in_viewport()
    page.get_by_role("link", name="find #1").click()
    expect_step(page, 0)
    page.go_back()
    expect(page.get_by_role("link", name="find #1")).to_be_focused()
    expect(page.locator("#episodes h2")).to_be_in_viewport()
