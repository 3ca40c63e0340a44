"""One finding for each thing, and first the one that a cheat would use."""

import pytest

pytestmark = pytest.mark.slow

GAME = """<p>Find it</p><script>
  var sparks = Array.from({length: 40}, () => ({x: Math.random(), y: Math.random()}));
  var moves = 0, lastFrame = 0, frameTime = 0;
  var z = {level: {exit: Math.floor(Math.random() * 99)}, hero: {steps: 0}};
  var same = z, part = z.level, wrapped = {inner: z};
  const copy = () => structuredClone(z), exitIs = (guess) => guess === z.level.exit;
  var dataLayer = window.dataLayer || [];
  function gtag() { dataLayer.push(arguments) }
  gtag("js", new Date());
  addEventListener("keydown", () => { moves++; gtag("event", "key") });
  var pressedAt; addEventListener("keyup", () => requestAnimationFrame((time) => { pressedAt = time }));
  (function loop(time = 0) { frameTime = time - lastFrame; lastFrame = time; requestAnimationFrame(loop) })();
</script>"""


@pytest.fixture(scope="module")
def report(scan, site):
    return scan(site(GAME))


def test_aliases_are_one_finding_and_the_secret_comes_before_the_scenery(report):
    first, *others = report.errors
    assert first.path.endswith(".exit") and [it.path for it in others] == ["window.sparks", "window.moves"]
    assert all(
        name in first.path + first.evidence for name in ("window.z.", "same", "part", "copy()", "exitIs")
    )


def test_a_frames_time_and_an_analytics_queue_are_no_state(report):
    notes = {it.path for it in report.findings if it.rule == "harmless"}
    assert {"window.frameTime", "window.lastFrame", "window.pressedAt", "window.dataLayer"} <= notes


def test_two_secrets_stay_two_though_one_object_leads_to_both(scan, site):
    script = "var a = {n: Math.random()}, b = {a, own: Math.random()}, c = {a, own: Math.random()}"
    paths = [it.path for it in scan(site(f"<script>{script}</script>"), send_input=False).errors]
    assert any(path.startswith("window.b") for path in paths) and any(
        path.startswith("window.c") for path in paths
    )


def test_a_queue_that_is_given_the_answer_is_an_error(scan, site):
    script = "var dataLayer = []; dataLayer.push({event: 'start', level: Math.floor(Math.random() * 99)})"
    assert [it.path for it in scan(site(f"<script>{script}</script>"), send_input=False).errors] == [
        "window.dataLayer[0].level"
    ]


def test_a_maze_that_is_filled_after_the_start_is_an_error(scan, site):
    script = """var maze = [];
      addEventListener("keydown", () => setTimeout(() => {
        for (let y = 0; y < 9; y++) maze[y] ??= Array.from({length: 9}, () => ({wall: Math.random() < 0.4}));
      }, 3000))"""
    assert [it.path for it in scan(site(f"<script>{script}</script>")).errors] == ["window.maze"]


def test_a_secret_is_found_behind_a_menu_and_before_a_click_wipes_it(scan, site):
    cells = (
        "<button onclick='mines = Math.random()'>0</button>" * 30
        + "<button onclick='early = mines = null'>Reset</button>" * 7
    )
    html = f"""{cells}<p style=height:2000px></p><button id=go>New game</button><p id=menu></p><script>
      var early = null, mines = null, late = null;
      go.onclick = () => {{
        early = Math.random(); scrollTo(0, 0);
        menu.innerHTML = "<button style='position:fixed;top:300px' id=more>More</button>";
        more.onclick = () => {{ more.outerHTML = "<p style='position:fixed;top:400px' id=last><b>…</b></p>";
          last.addEventListener("click", () => {{ late = Math.random() }}) }};
      }}</script>"""
    assert {it.path for it in scan(site(html)).errors} == {"window.early", "window.mines", "window.late"}


def test_weak_evidence_is_an_error_only_where_there_is_no_better(scan, site):
    script = "onkeydown = () => { window.label = 'Go'; window.won = true; fade = 0.5 }; var fade = 1"

    def severities(script):
        found = scan(site(f"<script>{script}</script>")).findings
        return {it.path.removeprefix("window."): it.severity for it in found if it.severity != "note"}

    assert severities(script) == {"won": "error", "label": "warning", "fade": "warning"}
    assert severities(script.replace("window.won = true;", "")) == {"label": "error", "fade": "error"}


def test_a_quizs_answers_are_an_error_and_those_on_the_screen_are_not(scan, site):
    script = """var quiz = [{ask: "Which is a fruit?", of: ["Oak", "Fig"], correct: 1}, {ask: "Which is a tree?", of: ["Oak", "Ant"], correct: 0}];
      var help = [{ask: "How do I play?", answer: "Click one."}, {ask: "Can I lose it?", answer: "No."}];
      var unused = [{ask: "What is left out?", answer: 1}, {ask: "What else is there?", answer: 2}];
      var far = Infinity; onkeydown = () => { far = 1e-3 + 99 };
      document.body.append(quiz[0].ask, ...help.map(({ask, answer}) => ` ${ask} ${answer}`))"""
    found = [(it.path, it.rule) for it in scan(site(f"<body><script>{script}</script>")).errors]
    assert found == [("window.quiz", "answer-key"), ("window.far", "live-state")]


def test_a_key_that_is_made_from_chance_or_the_date_is_no_state(scan, site):
    script = (
        "window[`ng-${Date.now()}`] = Array.prototype.keys[`Symbol(src)_1.${Math.random().toString(36)}`] = 3"
    )
    assert scan(site(f"<script>{script}</script>"), send_input=False).verdict == "clean"


def test_a_game_that_passes_for_a_library_is_still_tried(scan, site):
    filler = "".join(f"Game.util.f{n} = function (a) {{ return a(a(a({n}))) }};" for n in range(200))
    source = f"""/*! MIT licence */ var Game = {{util: {{}}}}; {filler}
      {{ const n = Math.floor(Math.random() * 4), token = Math.random().toString(36).slice(2);
        Game.isExit = (door) => door === n; window.state = {{token}}; window.check = (g) => g === token }}"""
    report = scan(site("<script src=game.min.js></script>", {"game.min.js": source}), send_input=False)
    assert sorted(it.path for it in report.errors) == [
        "window.Game.isExit",
        "window.check",
        "window.state.token",
    ]


def test_the_pointers_last_place_and_a_loops_variable_are_no_errors(scan, site):
    script = """var atX, atY, spot, turn = "", parts = {wing: 1};
      for (const button of document.querySelectorAll("button"))
        button.style = `position:fixed;left:${Math.floor(Math.random() * 200) * 2}px;width:40px`;
      onmousemove = (event) => { atX = event.x; atY = event.y; spot = event.x + Math.random() };
      onkeydown = (event) => { parts[`of ${event.key}`] = 1; for (part in parts); for (turn in parts); turn += "!" }"""
    found = scan(site(f"<button>A</button><button>B</button><script>{script}</script>")).findings
    severities = {it.path.removeprefix("window."): it.severity for it in found}
    assert [severities[name] for name in ("atX", "atY", "part")] == ["note", "note", "warning"]
    assert severities["spot"] == severities["turn"] == "error"
