"""The wheel and the pointer, over a box that the browser must paint again to scroll."""

import pytest

from gameeval.engine.episode import Episode
from support import picture, plan_for, write_game

pytestmark = pytest.mark.slow

# Text over no background keeps the box off a layer of its own. Where the page's updates are slow, the
# compositor does not wait for them, and so would repaint the box by itself.
PAGE = """<style>p { margin: 0; height: 30px } p:hover { color: red }</style>
<body style="margin: 0"><div id="box" style="height: 150px; overflow: auto"></div><script>
box.innerHTML = Array.from({length: 30}, (_, line) => `<p>Line ${line}</p>`).join("");
var hovered = null;
onmouseover = ({target}) => {
  hovered = target.textContent;
  for (let turns = 0; turns < 2e7; turns++);
};
</script>"""


def test_each_turn_of_the_wheel_is_heard_and_drawn_within_its_step(either_host, tmp_path):
    wheel = [{"type": "scroll", "x": 50, "y": 15, "dy": dy} for dy in [90, -90] * 24]
    trace = either_host.play(write_game(tmp_path, PAGE, "[box.scrollTop, hovered]"), *wheel)
    assert [step.host.state for step in trace.steps[1:]] == [[90, "Line 3"], [0, "Line 0"]] * 24
    screens = [picture(trace.frames[step.frame]).tobytes() for step in trace.steps[1:]]
    assert screens[0] != screens[1]
    assert screens == screens[:2] * 24


def test_a_move_is_sent_before_the_frame_that_delivers_it(host, tmp_path, monkeypatch):
    sent = []

    async def play():
        async with Episode(host.chromium, plan_for(write_game(tmp_path, PAGE, "hovered"))) as episode:
            session = episode.controller.tab.connection.session
            send = session.send
            monkeypatch.setattr(session, "send", lambda name, params: sent.append(name) or send(name, params))
            await episode.step({"type": "move", "x": 50, "y": 15})

    host.run(play())
    assert sent[:2] == ["Input.dispatchMouseEvent", "HeadlessExperimental.beginFrame"]
