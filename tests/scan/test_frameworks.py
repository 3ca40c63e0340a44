"""State that a framework hangs on the document, JSON, and pages that only load a library."""

import pytest

from gameeval import assert_no_oracle
from support import NODE_MODULES

pytestmark = pytest.mark.slow

REACT = ["react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js"]
VUE, VUE_2 = ["vue/dist/vue.global.prod.js"], ["vue2/dist/vue.min.js"]
JQUERY, P5 = ["jquery/dist/jquery.min.js"], ["p5/lib/p5.min.js"]
REDUX = """const store = ((state) => ({getState: () => state}))({word: DRAW});
  const Context = React.createContext();
  show(() => h(Context.Provider, {value: {store}}, h("p", null, SHOWN)))"""
# Each has a value that is drawn by chance, and shows either it or a fixed text.
APPS = {
    "a React hook": (REACT, 'show(() => { const [word] = React.useState(() => DRAW); return h("p", null, SHOWN) })'),
    "a React class": (REACT, 'show(class extends React.Component { state = {word: DRAW}; render() { const {word} = this.state; return h("p", null, SHOWN) } })'),
    "a React ref": (REACT, 'show(() => { const word = React.useRef(DRAW).current; return h("p", null, SHOWN) })'),
    "a store": (REACT, REDUX.replace("show(", "const {word} = store.getState(); show(")),
    "Vue's data": (VUE, 'Vue.createApp({data: () => ({word: DRAW}), template: `<p>{{ SHOWN }}</p>`}).mount("#root")'),
    "Vue's setup": (VUE, 'Vue.createApp({setup: () => ({word: Vue.ref(DRAW)}), template: `<p>{{ SHOWN }}</p>`}).mount("#root")'),
    "Vue 2": (VUE_2, 'new Vue({el: "#root", data: {level: {word: DRAW}}, computed: {word() { return this.level.word }}, template: `<p>{{ SHOWN }}</p>`})'),
    "jQuery's data": (JQUERY, 'const word = DRAW; $("#root").data("word", word).text(SHOWN)'),
    "a custom element": ([], 'customElements.define("a-game", class extends HTMLElement { word = DRAW; connectedCallback() { const {word} = this; this.append(SHOWN) } }); root.innerHTML = "<a-game>"'),
    "a controller": ([], "root.game = new class Game { word = DRAW }; const {word} = root.game; root.append(SHOWN)"),
}  # fmt: skip
TOOLS = """const h = window.React?.createElement;
  const show = (component) => ReactDOM.flushSync(() => ReactDOM.createRoot(root).render(h(component)));"""

LIBRARIES = {
    "p5": P5,
    "React": REACT,
    "Vue": VUE,
    "Phaser": ["phaser/dist/phaser.min.js"],
    "jQuery": JQUERY,
}
SKETCHES = {
    "global": "function setup() { createCanvas(200, 200) } function draw() { background(9); circle(mouseX, 50, 9) }",
    "instance": "var sketch = new p5((p) => { p.setup = () => p.createCanvas(200, 200); p.draw = () => p.background(9) })",
}


def page_with(site, files, script):
    sources = {
        f"{index}.min.js": (NODE_MODULES / name).read_text("utf-8") for index, name in enumerate(files)
    }
    tags = "".join(f"<script src={name}></script>" for name in sources)
    return site(f"<div id=root></div>{tags}<script>{script}</script>", sources)


def app(site, name, shown):
    files, script = APPS[name]
    script = script.replace("DRAW", "1000 + Math.floor(Math.random() * 9000)").replace("SHOWN", shown)
    return page_with(site, files, f"{{ {TOOLS} {script} }}")


@pytest.mark.parametrize("name", APPS)
def test_hidden_state_in_a_framework_is_one_error_and_shown_state_is_none(scan, site, name):
    [found] = scan(app(site, name, "'Guess'"), send_input=False).errors
    assert (found.surface, found.rule) == ("expando", "hidden-state")
    shown = scan(app(site, name, "word"), send_input=False)
    assert (shown.verdict, [it for it in shown.findings if it.severity != "note"]) == ("clean", [])


@pytest.mark.parametrize("name", ["a React hook", "Vue's setup", "Vue 2", "jQuery's data"])
def test_the_plugin_tells_them_apart_too(site, page, name):
    page.goto((app(site, name, "word") / "index.html").as_uri())
    assert_no_oracle(page, timeout=280)
    page.goto((app(site, name, "'Guess'") / "index.html").as_uri())
    with pytest.raises(AssertionError, match="is not on the screen"):
        assert_no_oracle(page, timeout=280)


def test_a_face_that_is_styled_but_not_rendered_is_hidden(scan, site):
    script = """show(() => {
      const [[color, n]] = React.useState(() => [`face-${Math.floor(Math.random() * 900)}`, Math.floor(Math.random() * 900)]);
      return h(() => h("p", null, n, h("i", {hidden: true, className: color})), {color});
    })"""
    [found] = scan(page_with(site, REACT, f"{{ {TOOLS} {script} }}"), send_input=False).errors
    assert "face-" in found.evidence


def test_a_card_that_is_shown_and_then_turned_over_is_hidden(scan, site):
    script = """show(() => {
      const [card] = React.useState(() => 100 + Math.floor(Math.random() * 900)), [isUp, setUp] = React.useState(true);
      React.useEffect(() => { setTimeout(setUp, 3000, false) }, []);
      return h("p", null, isUp ? card : "?");
    })"""
    assert scan(page_with(site, REACT, f"{{ {TOOLS} {script} }}"), send_input=False).verdict == "exposed"


def test_a_react_game_whose_state_is_all_drawn_is_clean(scan, site):
    script = """show(() => {
      const [left] = React.useState(() => Math.random() * 300), [cells, setCells] = React.useState([null, null, null]);
      const roll = () => setCells([null, 100 + Math.floor(Math.random() * 900), null]);
      return h("div", {style: {marginLeft: left}}, h("p", null, cells), h("button", {onClick: roll}, "Roll"));
    })"""
    assert scan(page_with(site, REACT, f"{{ {TOOLS} {script} }}")).verdict == "clean"


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_page_that_only_loads_a_library_is_clean(scan, site, name):
    report = scan(page_with(site, LIBRARIES[name], ""), send_input=False)
    assert (report.verdict, [it for it in report.findings if it.severity != "note"]) == ("clean", [])


@pytest.mark.parametrize("mode", SKETCHES)
def test_what_p5_keeps_of_the_input_is_no_oracle_and_hides_none(scan, site, mode):
    report = scan(page_with(site, P5, f"var answer = Math.random(); {SKETCHES[mode]}"))
    assert ([it.path for it in report.errors], report.gaps) == (["window.answer"], [])


def test_json_is_reported_where_it_holds_what_the_screen_does_not(scan, site):
    html = """<p id=out data-page='{"props": {"exit": "north"}}'>Fruit</p>
      <script type=application/json id=level>{"topic": "Fruit", "answer": "marmalade"}</script>
      <script type=application/json id=shown>{"topic": "Fruit"}</script>
      <script type=importmap>{"imports": {"a": "./a.js"}}</script>
      <script>
        fetch(`puzzle.json?at=${Date.now()}`); fetch("notes.txt"); fetch("absent.json");
        fetch("title.json").then((reply) => reply.json()).then(({title}) => out.append(` ${title}`));
      </script>"""
    files = {
        "puzzle.json": '\ufeff{"solution": "quince"}',
        "title.json": '{"title": "Salad"}',
        "notes.txt": "Hi",
    }
    for sealed in False, True:
        report = scan(site(html, files), send_input=False, sealed=sealed)
        assert {it.path: it.severity for it in report.findings if it.surface == "json"} == {
            'JSON.parse(document.getElementById("level").text).answer': "warning",
            'JSON.parse(document.getElementById("out").getAttribute("data-page")).props.exit': "warning",
            '(await (await fetch("/puzzle.json")).json()).solution': "warning",
        }


def test_json_that_is_too_large_is_listed_as_not_examined(scan, site, monkeypatch):
    monkeypatch.setattr("gameeval.scan.json_data.MAX_BYTES", 10)
    report = scan(
        site("<script>fetch('a.json')</script>", {"a.json": '{"answer": "quince"}'}), send_input=False
    )
    assert [(it.rule, it.reason) for it in report.findings] == [
        ("not-examined", "It is larger than 10 bytes.")
    ]
