"""Seeded property tests of the action parser, field paths and the splitting of HTML at its scripts."""

import json
import random
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gameeval.browser.inputs import Inputs
from gameeval_projections.actions import ACTION_TYPES, ActionSpace, InvalidAction, Press
from gameeval_projections.errors import InputError
from gameeval_projections.gate import ERROR_MESSAGES
from gameeval_projections.paths import find, format_path, leaves, parse_path, place
from support import write_game

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
SPACE = ActionSpace((200, 150), controls={"up": Press(keys=["Up"])})
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6)
documents = st.recursive(
    scalars, lambda it: st.lists(it, max_size=3) | st.dictionaries(st.text(max_size=4), it), max_leaves=8
)
pixel = st.integers(0, 149)
chord = st.lists(st.sampled_from(["a", "A", "CTRL", "shift+b", "Up", "+", "é"]), min_size=1)
point = {"x": pixel, "y": pixel, "keys": st.just([]) | chord}
FIELDS = {
    "wait": {},
    **{kind: {"keys": chord} for kind in ("key", "key_down", "key_up")},
    "type": {"text": st.text("aZ !\né", max_size=20)},
    "click": {**point, "count": st.integers(1, 3)},
    **dict.fromkeys(("move", "mouse_down", "mouse_up"), point),
    "drag": {**point, "toX": pixel, "toY": pixel, "path": st.lists(st.tuples(pixel, pixel), max_size=5)},
    "scroll": {**point, "dy": st.integers(-999, 999)},
    "control": {"name": st.just("up")},
}
actions = st.one_of(
    st.fixed_dictionaries({"type": st.just(kind), "ticks": st.integers(1, 12), **FIELDS[kind]})
    for kind in ACTION_TYPES
).filter(lambda action: len(action.get("keys", [])) <= 8)


@seeded
@given(
    st.binary()
    | documents
    | st.builds(
        lambda action, name, value: action | {name: value},
        actions,
        st.sampled_from(["x", "keys", "path", "ticks", "text", "type"]),
        documents,
    )
)
def test_anything_is_an_action_that_repeats_or_gets_a_fixed_code(answer):
    try:
        action = SPACE.resolve(answer)
    except InvalidAction as error:
        assert error.code in ERROR_MESSAGES
    else:
        assert SPACE.resolve(action.model_dump_json()) == action


@seeded
@given(actions, st.sampled_from(["{}", "\ufeff{}\r\n", "  {} \n"]))
def test_a_valid_action_is_read_however_it_was_saved(raw, form):
    assert SPACE.resolve(form.format(json.dumps(raw, ensure_ascii=False)).encode()) == SPACE.resolve(raw)


@seeded
@given(st.lists(actions, max_size=5), st.booleans(), st.booleans(), st.booleans())
def test_input_keeps_to_its_ticks_and_all_that_goes_down_comes_up(answers, hold_keys, key_repeat, touch):
    inputs, kinds = Inputs(hold_keys, key_repeat, touch), Counter()

    def count(events):
        kinds.update(event.kind for event in events if not event.params.get("autoRepeat"))
        downs = kinds["keyDown"] + kinds["rawKeyDown"], kinds["mousePressed"], kinds["touchStart"]
        assert inputs.all_released == (downs == (kinds["keyUp"], kinds["mouseReleased"], kinds["touchEnd"]))

    for raw in answers:
        events = inputs.events(SPACE.resolve(raw))
        ticks = [0, *(event.tick for event in events), raw["ticks"]]
        assert ticks == sorted(ticks)
        count(events)
    assert inputs.all_released or hold_keys or any(raw["type"].endswith("_down") for raw in answers)
    count(inputs.release_all())
    assert inputs.all_released


@seeded
@given(st.dictionaries(st.text(max_size=4), documents, max_size=3))
def test_each_leaf_has_a_path_that_finds_it_and_it_alone(document):
    for location, value in leaves(document):
        path = format_path(location)
        assert parse_path(path) == location
        assert [(match.location, match.value) for match in find(path, document)] == [(location, value)]
        assert find(path, place(None, location, "placed"))[0].value == "placed"


@seeded
@given(st.text('ab.[]*"\\0 ', max_size=10))
def test_any_text_is_a_path_or_a_clear_error(text):
    with suppress(InputError):
        assert parse_path(format_path(parse_path(text))) == parse_path(text)


SEEN = "log.push(document.querySelectorAll('*').length)"
PIECES = [
    *[f"<script>{SEEN}</script>"] * 4, f"<SCRIPT type=' text/JavaScript'>{SEEN}</ScRiPt\n>", "<script src=a.js></script>",
    "<script defer src=a.js></script>", f"<script>'</scr' + 'ipt>'; {SEEN}</script>", f"<script><!--\n{SEEN}\n--></script>",
    f"<script>/* <!-- <script></script> --> */ {SEEN}</script>", "<script>document.write('<b>w')</script>",
    "<script>document.write('<script src=a.js><\\/script><i>')</script>", f"<script type=text/plain>{SEEN}</script>",
    f"<!-- <script>{SEEN}</script> -->", f"<p title='<script>{'1'}</script>'>", "</script>", "<style>/*</script>*/</style>",
    "<link rel=stylesheet href=a.css>", "<textarea>", "</textarea>", "<template>", "</template>", "<table><tr>", "<td>",
    "</table>", "<noscript>", "</noscript>", "<title>", "</title>", "<p>text &amp", "<div>", "</div>", "é\r\n",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(20))
def test_sealed_html_is_parsed_and_run_as_the_browser_would(host, page, tmp_path, seed):
    html = "<!doctype html><meta charset=utf-8><script>var log = []</script>"
    html += "".join(random.Random(seed).choices(PIECES, k=16))
    state = "[log, document.documentElement.outerHTML]"
    game = write_game(tmp_path, html, state, files={"a.js": SEEN, "a.css": "p {}"})
    page.goto((tmp_path / "index.html").as_uri())
    assert host.state_after(game) == page.evaluate(state)
