"""The report in a real browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from gameeval_projections import CheckResult, Claim, Vetting
from gameeval_projections.actions import Drag, KeyDown, MouseUp
from gameeval_projections.trace import Usage
from results.made import entries, rewrite_stream, write_run
from results.pages import expect_step, texts
from support import picture

pytestmark = pytest.mark.slow

HOSTILE = '</script><img src=x onerror="document.title=1"><b>bold</b> ${1} \u2028 é日本'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    errored = {
        "status": "env_error",
        "error": "The key is wrong.",
        "cause": "account",
        "boundary": "inconclusive",
    }
    return write_run(
        tmp_path_factory.mktemp("run"),
        [
            *entries("model", [{"steps": 12, "score": 80}, {"score": 90}, 40, errored, None]),
            *entries("model", [{"boundary": "leak"}, {"boundary": "inconclusive"}], game="cards"),
            *entries("model", ["success"], game="hinted", boundary="assisted", plan={"assisted": True}),
            *entries("random", [1, 3, 2, "agent_error"]),
            *entries("solver", [{"score": 100}] * 4, boundary="assisted", plan={"assisted": True}),
        ],
    )


def test_the_leaderboard_has_intervals_counts_and_verdicts(page, visit, run):
    visit(run)
    rows = page.locator("#leaderboard tbody tr")
    assert texts(rows.locator("th").locator(".agent")) == [
        "random",
        "model assisted",
        "solver assisted",
        "model",
    ]
    assert texts(page.locator(".division")) == [
        "VISION ONLY",
        "ASSISTED: GIVEN MORE THAN THE SCREEN",
        "NOT RANKED: A LEAK WAS FOUND",
    ]
    cells = texts(rows.last.locator("td"))
    assert [cells[0], *cells[-4:]] == [
        "80% 38 to 96% could be 57 to 86%",
        "7",
        "5",
        "1",
        "1 LEAK 1 inconclusive 3 clean",
    ]
    track, whisker = (rows.last.locator(part).bounding_box() for part in (".meter", ".whisker"))
    ends = [(x - track["x"]) / track["width"] for x in (whisker["x"], whisker["x"] + whisker["width"])]
    assert ends == pytest.approx([0.376, 0.964], abs=0.01)
    solid, band = (rows.last.locator(part).bounding_box() for part in (".bar", ".band"))
    assert [it["width"] / track["width"] for it in (solid, band)] == pytest.approx([4 / 7, 2 / 7], abs=0.01)
    assert page.locator("#usage").count() == 0


def test_an_agent_that_dropped_out_is_not_shown_to_lead(page, visit, tmp_path):
    made = entries("dropout", ["success", "success", "env_error", None])
    made += entries("finisher", ["failure", "failure", "success", "success"])
    visit(write_run(tmp_path / "run", made))
    assert texts(page.locator("#leaderboard .agent")) == ["finisher", "dropout"]
    assert texts(page.locator("#games .range")) == ["could be 50 to 100%"]
    assert texts(page.locator("#pairs td")) == [
        "undecided could be −50 to 0",
        "–",
        "–",
        "–",
        "2 of 4",
        "clean",
    ]


def test_tokens_are_shown_apart_and_a_part_of_the_cost_is_no_total(page, visit, tmp_path):
    usage = Usage(requests=2, input_tokens=1500, cached_tokens=500, output_tokens=40, reasoning_tokens=30)
    priced = {"usage": usage.model_copy(update={"cost": 0.004}), "invalid_actions": 1}
    visit(
        write_run(tmp_path / "run", entries("a", [priced, priced]) + entries("b", [priced, {"usage": usage}]))
    )
    assert texts(page.locator("#usage tr")) == [
        "Agent Invalid Requests Input Cached Output Reasoning Cost Per episode",
        "a 50% 4 3K 1K 80 60 $0.0080 $0.0040",
        "b 25% 4 3K 1K 80 60 at least $0.0040 unknown",
    ]


def test_an_assisted_agent_is_marked_wherever_it_is_named(page, visit, run):
    visit(run, episode=12)
    names = page.locator(".agent", has_text="solver").all_text_contents()
    assert len(names) > 8
    assert set(names) == {"solverassisted"}


def test_warnings_and_bars_lead_to_their_episodes(page, visit, run):
    visit(run)
    listed = page.locator("#episodes tbody th")
    page.locator(".alert[data-kind=leak]").get_by_role("button").click()
    assert texts(listed) == ["cards / find #0"]
    page.get_by_role("button", name="Score", exact=True).first.click()
    bar = page.locator(".game", has_text="maze").locator(".line", has_text="model")
    expect(bar.locator("b")).to_have_text("70")
    expect(bar).to_contain_text("3 of 5 scored")
    bar.click()
    page.locator("#episodes").get_by_role("button", name="Score").click()
    assert texts(listed) == [f"maze / find #{number}" for number in (1, 0, 2, 3, 4)]


def test_the_player_follows_the_keys_and_the_scrubber(page, visit, run):
    visit(run)
    page.get_by_role("link", name="maze / find #0").first.click()
    expect_step(page, 0)
    for key, step in [
        ("ArrowRight", 1),
        ("Shift+ArrowRight", 11),
        ("ArrowLeft", 10),
        ("End", 12),
        ("Home", 0),
    ]:
        page.keyboard.press(key)
        expect_step(page, step)
    page.get_by_role("slider").click()
    expect_step(page, 6)
    page.keyboard.press("ArrowRight")
    expect_step(page, 7)
    page.wait_for_url(re.compile(r"/model/maze/find/0\?step=7$"))
    page.reload()
    expect_step(page, 7)
    page.keyboard.press("Space")
    expect_step(page, 12)
    page.keyboard.press("n")
    expect(page.locator(".player h1")).to_have_text("maze / find #1")
    page.keyboard.press("Escape")
    expect(page.locator("#leaderboard")).to_be_visible()


def test_the_player_sets_the_agents_side_beside_the_hosts(page, visit, run):
    visit(run, episode=0, step=2)
    chest, released = (
        page.locator("[data-side=host] .leaf", has_text="chest"),
        page.locator("[data-part=released]"),
    )
    expect(chest).to_have_text('chest"under-the-stairs"secret')
    expect(page.locator("[data-side=told]")).not_to_contain_text("under-the-stairs")
    expect(page.locator("[data-part=reply] pre")).to_have_text("plain words at 2")
    expect(page.locator(".action")).to_have_text("click (50, 3)")
    page.locator("[data-mark=release] .mark").click()
    expect(chest.locator(".tag")).to_have_text("revealed")
    expect(released).to_contain_text(
        'observation.state.chest"under-the-stairs"release[0], when state.seen screen'
    )


def test_held_input_and_a_path_are_shown(page, visit, tmp_path):
    shown = {
        "hold a + b": KeyDown(keys=["a", "b"]),
        "release right button at (5, 6)": MouseUp(x=5, y=6, button="right"),
        "drag (1, 2) through 2 points to (7, 8) with Shift": Drag(
            x=1, y=2, path=[(3, 4), (5, 6)], to_x=7, to_y=8, keys=["Shift"]
        ),
    }
    run = write_run(tmp_path / "run", entries("model", [{"steps": 3}]))
    [file] = run.rglob("host.jsonl")
    records, actions = list(map(json.loads, file.read_text().splitlines())), iter(shown.values())
    for record in records:
        if record.get("action"):
            record["action"] = next(actions).model_dump(mode="json") | {"ticks": 6}
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    visit(run, episode=0, step=0)
    for step, text in enumerate(shown):
        if step:
            page.keyboard.press("ArrowRight")
        expect(page.locator(".action")).to_have_text(text)
    expect(page.locator(".pointer .via")).to_have_count(2)


def test_a_drag_is_a_line_from_its_start_to_its_end(page, visit, tmp_path):
    run = write_run(tmp_path / "run", entries("model", ["success"]))
    drag = Drag(x=20, y=75, to_x=180, to_y=75, ticks=6).model_dump(mode="json")
    [folder] = run.rglob("0000")
    rewrite_stream(folder, lambda it: [it | {"action": drag} if it.get("action") else it], "host.jsonl")
    visit(run, episode=0)
    expect_step(page, 0)
    shown = picture(page.locator(".screen").screenshot())
    columns = [shown.crop((x, 0, x + 1, shown.height)) for x in (shown.width * n // 10 for n in (3, 5, 7))]
    assert [column.convert("L").getextrema()[1] for column in columns] == [255] * 3


def test_an_errored_episode_says_why(page, visit, run):
    visit(run, episode=3, step=99)
    expect(page.locator(".player .alert").last).to_have_text(
        "This episode errored, and is not scored: the key was refused, or the quota or the run's cap was spent. "
        "The key is wrong."
    )
    expect_step(page, 2)


def test_missing_files_are_explained(page, visit, run):
    out = visit(run)
    shutil.rmtree(out / "report-data" / "frames")
    (out / "report-data" / "episodes" / "1.js").unlink()
    page.get_by_role("link", name="maze / find #0").first.click()
    expect(page.locator(".screen")).to_have_text("This screenshot is missing from the report.")
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("episodes/1.js is missing")


def test_text_from_games_and_models_stays_text(page, visit, tmp_path):
    made = entries(HOSTILE, ["agent_error"], game=HOSTILE, task="__proto__", error=HOSTILE)
    visit(write_run(tmp_path / "run", made, text=HOSTILE, name=HOSTILE), episode=0)
    for place in [
        "#leaderboard",
        "#games",
        ".player .alert",
        "[data-part=reply]",
        "[data-side=host]",
        ".player .run",
    ]:
        expect(page.locator(place)).to_contain_text(HOSTILE)
    assert page.locator("img[src=x], b:text-is('bold')").count() == 0


@pytest.mark.parametrize("outcomes", [[None], ["env_error"], ["success"], [{"steps": 0}]])
def test_tiny_runs_show_no_nan(page, visit, tmp_path, outcomes):
    made = [entry for agent in ("a", "random", "solver") for entry in entries(agent, outcomes)]
    visit(write_run(tmp_path / "run", made), episode=0 if outcomes[0] else None)
    assert [word for word in ("NaN", "undefined", "Infinity", "[object") if word in page.content()] == []
    assert page.locator("#leaderboard .agent").count() == 3


@pytest.mark.parametrize("episode", [None, 0])
def test_a_narrow_dark_screen(page, visit, tmp_path, episode):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    made = [
        entry for name in "ab" for entry in entries(name * 90, ["agent_error"] * 2, game="g" * 60, steps=5)
    ]
    visit(write_run(tmp_path / "run", made, text="w" * 300), episode=episode, step=4)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert max(picture(page.screenshot()).getpixel((2, 400))) < 40


@pytest.mark.parametrize("width", [360, 820, 1070])
def test_the_verdicts_are_in_view_at_any_width(page, visit, run, width):
    page.set_viewport_size({"width": width, "height": 700})
    visit(run)
    assert (
        page.locator("section > .card").evaluate_all("all => all.map(it => it.scrollWidth - it.clientWidth)")
        == [0] * 4
    )


def test_a_thousand_episodes_load_on_demand(page, visit, tmp_path):
    made = entries("long", [{"steps": 12}])
    for agent in "abc":
        made += entries(agent, ["success", "failure", "truncated"] * 111, steps=0)
    out = visit(write_run(tmp_path / "run", made))

    def loaded(folder):
        return {url.rpartition("/")[2] for url in visit.requests if f"/{folder}/" in url}

    expect(page.get_by_role("status")).to_have_text("1 to 25 of 1,000 episodes")
    assert (out / "report-data" / "index.js").stat().st_size < 300_000
    assert loaded("episodes") == set()
    page.get_by_role("link", name="maze / find #0").first.click()
    expect_step(page, 0)
    assert loaded("episodes") == {"0.js"}
    assert len(loaded("frames")) <= 5


@pytest.mark.parametrize("public", [False, True])
def test_an_episode_lists_its_checks_and_claims_and_how_far_its_verdict_reaches(
    page, visit, tmp_path, public
):
    claim = Claim(path="observation.state.hint", rule=0, status="unsupported", reason="Add twin_js.")
    result = {
        "boundary": "inconclusive",
        "check_results": [CheckResult(name="twins", status="not run", reasons=["Too few twins."])],
        "own_twins": Vetting(verdict="inconclusive", claims=[claim]),
        "reach": "model",
        "repeated_level": True,
        "hides_nothing": True,
    }
    visit(write_run(tmp_path / "run", entries("model", [result])), public=public)
    page.locator("#episodes tbody a").first.click()
    brief = page.locator("article.run:visible")
    for text in (
        "twins: not run.",
        "observation.state.hint: unsupported.",
        "all that the model",
        "hides nothing",
    ):
        expect(brief).to_contain_text(text)
    expect(page.locator(".alert:visible").last).to_contain_text("played this level before")
    assert ("Add twin_js." in brief.inner_text(), "Too few" in brief.inner_text()) == (not public, not public)


def test_lost_lists_every_kind_of_loss(page, visit, tmp_path):
    visit(
        write_run(
            tmp_path / "run", entries("a", ["success", "failure", "truncated", "agent_error", "env_error"])
        )
    )
    for outcome, numbers in {
        "lost": [1, 2, 3],
        "lost, by the game's rules": [1],
        "lost, out of budget": [2],
    }.items():
        page.get_by_label("Outcome").select_option(label=outcome)
        assert texts(page.locator("#episodes tbody th")) == [f"maze / find #{number}" for number in numbers]


@pytest.mark.parametrize("width", [390, 1024, 1440])
def test_episodes_can_be_sorted_at_any_width(page, visit, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(write_run(tmp_path / "run", entries("a", [5, 9, "env_error", 1])))
    for order, scores in {"high to low": ["9", "5", "1", "–"], "low to high": ["1", "5", "9", "–"]}.items():
        page.get_by_label("Sort").select_option(label=f"score, {order}")
        assert texts(page.locator("#episodes td[data-label=Score]")) == scores


@pytest.mark.parametrize("width", [360, 390, 770, 1024, 1070, 1290])
def test_no_name_is_cut_and_no_cell_runs_into_the_next(page, visit, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 800})
    outcomes = [{"status": "truncated", "score": -12345, "boundary": "inconclusive"}, "agent_error", 54321]
    names = [f"llm:bedrock:us.vendor.a-very-long-model-name-20250929-v1:0-{end}" for end in ("low", "high")]
    made = [entry for name in names for entry in entries(name, outcomes, separation="in-process")]
    made += [*entries("random", [0, 1, 0]), *entries("solver", [99, 98, 99]), *entries("fair", [50, 51, 50])]
    visit(write_run(tmp_path / "run", made))
    spilling = "all => all.filter(it => it.scrollWidth > it.clientWidth + 1).map(it => it.innerText)"
    assert page.locator("tbody :is(th, td), .agent-name, section > .card").evaluate_all(spilling) == []


def test_the_controls_stay_in_view_on_a_phone(page, visit, run):
    page.set_viewport_size({"width": 390, "height": 700})
    visit(run, episode=0)
    page.locator("[data-part=state]").scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Step forward")).to_be_in_viewport()
    expect(page.locator(".player h1")).not_to_be_in_viewport()


def test_space_presses_the_button_that_has_the_focus(page, visit, run):
    visit(run, episode=0, step=5)
    page.get_by_role("button", name="Step back").focus()
    page.keyboard.press("Space")
    expect_step(page, 4)
    expect(page.locator("button.primary")).to_have_text("Play")


def test_a_gap_between_the_hosts_tick_and_the_agents_is_explained(page, visit, tmp_path):
    def settle(record):
        return [record | {"host": record["host"] | {"tick": 40}} if record.get("step") == 2 else record]

    run = write_run(tmp_path / "run", entries("model", ["success"]))
    rewrite_stream(next(run.rglob("0000")), settle, "host.jsonl")
    visit(run, episode=0, step=1)
    expect(page.locator("[data-part=state]")).not_to_contain_text("was told")
    page.keyboard.press("ArrowRight")
    expect(page.locator("[data-part=state]")).to_contain_text(
        "told tick 12. Its clock leaves out the 28 ticks"
    )
