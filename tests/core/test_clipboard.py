"""The clipboard works within an episode, and belongs to it alone."""

import pytest

from gameeval.engine.episode import Episode
from support import plan_for, write_game

FIELDS = """<input id=source value=secret autofocus><input id=target><script>var log = [];
target.onpaste = e => { log.push(e.clipboardData.getData("text/plain")) };
target.oninput = e => log.push(e.inputType);
onkeydown = async e => { if (e.key === "F2") await act() }</script>"""
STATE = "[source.value, target.value, log, Object.keys(sessionStorage)]"


def press(*chords):
    return [{"type": "key", "keys": [chord]} for chord in chords]


COPY, PASTE = press("ctrl+a", "ctrl+c"), press("Tab", "ctrl+v")


@pytest.fixture
def game(tmp_path):
    return lambda act="": write_game(
        tmp_path, f"{FIELDS}<script>async function act() {{ {act} }}</script>", STATE
    )


@pytest.mark.parametrize(
    ("act", "actions", "left", "pasted"),
    [
        ("", COPY, "secret", "secret"),
        ("", press("ctrl+a", "ctrl+x"), "", "secret"),
        ("source.select(); document.execCommand('copy')", press("F2"), "secret", "secret"),
        ("source.setSelectionRange(0, 3); document.execCommand('cut')", press("F2"), "ret", "sec"),
        ("await navigator.clipboard.writeText('written')", press("F2"), "secret", "written"),
        ("await navigator.clipboard.write([new ClipboardItem({'text/plain': 'it'})])", press("F2"), "secret", "it"),
        ("source.oncopy = e => { e.clipboardData.setData('text', 'own'); return false }", press("F2") + COPY, "secret", "own"),
        ("source.setSelectionRange(0, 0)", COPY + press("F2", "ctrl+c"), "secret", "secret"),
        ("location.reload()", COPY + press("F2"), "secret", "secret"),
    ],
)  # fmt: skip
def test_what_is_copied_is_pasted(host, game, act, actions, left, pasted):
    assert host.state_after(game(act), *actions, *PASTE) == [left, pasted, [pasted, "insertFromPaste"], []]


def test_a_script_reads_what_keys_have_copied(host, game):
    act = """const [item] = await navigator.clipboard.read(), blob = await item.getType("text/plain");
    log.push(await navigator.clipboard.readText(), await blob.text())"""
    assert host.state_after(game(act), *COPY, *press("F2"))[2] == ["secret", "secret"]


def test_a_game_can_refuse_a_paste(host, game):
    assert host.state_after(game("document.onpaste = () => false"), *press("F2"), *COPY, *PASTE)[1] == ""


def test_it_is_empty_in_the_next_episode(host, game):
    played = game("log.push(await navigator.clipboard.readText())")
    assert host.state_after(played, *COPY, *PASTE)[1] == "secret"
    middle_click = {"type": "click", "x": 30, "y": 40, "button": "middle"}
    assert host.state_after(played, *PASTE, *press("F2"), middle_click) == ["secret", "", ["", ""], []]


def test_episodes_at_the_same_time_do_not_share_it(host, game):
    async def play(plan):
        async with Episode(host.chromium, plan) as one, Episode(host.chromium, plan) as other:
            for episode, actions in (one, COPY), (other, PASTE), (one, PASTE):
                for action in actions:
                    await episode.step(action)
            return one.state[1], other.state[1]

    assert host.run(play(plan_for(game()))) == ("secret", "")
