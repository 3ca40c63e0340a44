"""Handles that must tell the game's state from what only looks like it."""

import pytest

from gameeval_projections.errors import EnvError, InputError
from support import NODE_MODULES, write_game

pytestmark = pytest.mark.slow

KEY = {"type": "key", "keys": ["Space"]}
GAME = "(() => { let score = 0; onkeydown = () => { Tools.use(); score++ } })()"
TOOLS = "(() => { let score = 'theirs'; window.Tools = {use: () => { score += '' }} })()"
MODULE = '<script type="module" src="main.js"></script>'
MAIN = 'import {{ use }} from "./{}"; let score = 0; onkeydown = () => {{ use(); ++score }}'
CONSTANT = "let score = 'theirs'; export const use = () => score"
CHANGING = "let score = 70; export const use = () => score++"
SCORE = 'closure = "score"'


def scripts(*names):
    return "".join(f'<script src="{name}"></script>' for name in names)


@pytest.fixture
def states(host, tmp_path):
    def states(html, handle, state="it", files=None, presses=1):
        game = write_game(tmp_path, html, state, oracle=f"handles.it = {{ {handle} }}", files=files)
        return [step.host.state for step in host.play(game, *[KEY] * presses).steps]

    return states


@pytest.mark.parametrize(
    ("html", "files"),
    [
        (scripts("tools.js", "play.js"), {"tools.js": TOOLS, "play.js": GAME}),
        (scripts("play.js", "tools.js"), {"tools.js": TOOLS, "play.js": GAME}),
        (MODULE, {"main.js": MAIN.format("tools.js"), "tools.js": CONSTANT}),
        (MODULE, {"main.js": MAIN.format("vendor/tools.js"), "vendor/tools.js": CHANGING}),
        (MODULE, {"main.js": MAIN.format("lib.js"), "lib.js": CHANGING}),
    ],
)
def test_a_closure_is_the_games_and_not_a_librarys(states, html, files):
    assert states(html, SCORE, files=files) == [0, 1]


def test_a_librarys_variable_is_not_taken_for_want_of_another(states):
    with pytest.raises(EnvError, match=r'only a library has a variable score: "theirs" in vendor/tools\.js'):
        states(scripts("vendor/tools.js"), SCORE, files={"vendor/tools.js": TOOLS})


def test_an_ambiguous_closure_is_refused_with_a_way_to_choose(states):
    files = {"main.js": MAIN.format("tools.js"), "tools.js": CHANGING}
    with pytest.raises(
        EnvError, match=r'0 in main\.js, seen by .*70 in tools\.js, seen by "\(\) => score\+\+"'
    ):
        states(MODULE, SCORE, files=files)
    assert states(MODULE, f'{SCORE}, scope = "() => score++"', files=files) == [70, 71]


def test_two_closures_in_one_bundle_are_ambiguous(states):
    with pytest.raises(EnvError, match="several closures each have a variable score"):
        states(f"<script>{TOOLS};{GAME}</script>", SCORE)


def test_a_parameter_of_the_same_name_is_not_the_variable(states):
    html = "<script>(() => { let n = 5; window.f = (n) => n; onkeydown = () => { n += 1 } })()</script>"
    assert states(html, 'closure = "n"') == [5, 6]


MINIFIED = "<script>(()=>{let a=0,b=[7];onkeydown=e=>{a++,b=[a]};onkeyup=e=>{b.push(9)}})()</script>"
TWO = "<script>class Pad { constructor(side) { this.side = side; this.hits = 0 } }; var pads = [new Pad(1), new Pad(2)]</script>"


def test_a_scope_has_every_variable_that_a_function_sees(states):
    assert states(MINIFIED, 'scope = "e=>{a++"', "[it.a, it.b]") == [[0, [7]], [1, [1, 9]]]


def test_a_function_that_takes_its_parameters_apart_can_be_entered(states):
    html = "<script>(() => { let n = 0; onkeydown = ({target: {style}}, [a] = []) => n++ })()</script>"
    assert states(html, 'closure = "n"') == [0, 1]


@pytest.mark.parametrize(
    ("handle", "state"),
    [
        ('closure = "moves"', "it"),
        ('scope = "() => { moves++"', "it.moves"),
        ('instance_of = "Board"', "it.turns"),
        ('keys = ["turns"]', "it.turns"),
    ],
)
def test_a_handle_reaches_into_a_frame(states, handle, state):
    inner = """<script>(() => {
    class Board { turns = 0 }
    let moves = 0, board = new Board();
    onkeydown = () => { moves++; board.turns++ };
    })(); focus()</script>"""
    assert states("<iframe src=in.html></iframe>", handle, state, files={"in.html": inner}) == [0, 1]


def test_an_object_is_found_by_its_keys(states):
    html = "<script>(() => { const a = new class { hits = 0; lives = 3 }; onkeydown = () => a.hits++ })()</script>"
    assert states(html, 'keys = ["hits", "lives"]', "it.hits") == [0, 1]


@pytest.mark.parametrize(
    ("html", "handle", "said"),
    [
        (MINIFIED, 'scope = "e=>{"', r"several functions start like that: .*a\+\+"),
        (MINIFIED, 'scope = "q=>{"', "no function's source starts with"),
        ("<script>var all = [1, 2].map((n) => () => n++)</script>", 'scope = "() => n++"', "has 2 closures"),
        (TWO, 'instance_of = "Pad"', "2 instances, and not one: {side: 1, hits: 0}, {side: 2, hits: 0}"),
        (TWO, 'keys = ["side", "hits"]', "2 instances, and not one: {side: 1"),
        (TWO, 'react = "App"', "no such React component is mounted"),
    ],
)
def test_a_handle_that_names_none_or_several_is_refused(states, html, handle, said):
    with pytest.raises(EnvError, match=said):
        states(html, handle)


@pytest.mark.parametrize(
    "handle", ['keys = ["a"], react = "A"', 'scope = "a", closure = "a", of = "f"', "keys = []"]
)
def test_a_handle_has_one_kind(states, handle):
    with pytest.raises(InputError, match="handles"):
        states("", handle)


REACT = (
    "<div id=app></div>"
    + scripts("react.js", "react-dom.js")
    + """<script>
const Cell = () => React.useState("cell")[0];
function Round() {
  const [hits, setHits] = React.useState(0);
  React.useEffect(() => { addEventListener("keydown", () => setHits((n) => n + 1)) }, []);
  React.useRef("kept");
  return [React.createElement(Cell, {key: 1}), React.createElement(Cell, {key: 2})];
}
class App extends React.Component {
  state = {presses: 0};
  componentDidMount() { onkeydown = () => this.setState({presses: this.state.presses + 1}) }
  render() { return this.state.presses < 2 && React.createElement(Round) }
}
ReactDOM.createRoot(app).render(React.createElement(App));
</script>"""
)


@pytest.fixture
def react():
    names = ("react", "react-dom")
    return {
        f"{name}.js": (NODE_MODULES / name / f"umd/{name}.production.min.js").read_bytes() for name in names
    }


def test_a_react_handle_follows_renders(states, react):
    assert states(REACT, 'react = "App"', "it.state.presses", react) == [0, 1]
    first, second, gone = states(REACT, 'react = "function Round("', files=react, presses=2)
    assert (first, second[0], gone) == ([0, {"current": "kept"}], 1, None)


@pytest.mark.parametrize(("name", "said"), [("Cell", "2 such components"), ("Rond", "are App, Round, Cell")])
def test_a_react_handle_names_one_component(states, react, name, said):
    with pytest.raises(EnvError, match=said):
        states(REACT, f'react = "{name}"', files=react)
