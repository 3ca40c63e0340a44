"""HTML drag and drop."""

import pytest

from support import WAIT, write_game

TABLE = """<style>body { margin: 0 } div { position: absolute; width: 60px; height: 60px }</style>
<div id=card draggable=true>card</div><div id=pile style="left: 130px"></div><script>var state = [];
for (const type of "dragstart dragenter dragover drop dragend mouseup click".split(" "))
  addEventListener(type, e => state.push(`${type} ${e.target.id}`.trim()));
card.ondragstart = e => e.dataTransfer.setData("text/plain", "seven");
pile.ondragover = e => e.preventDefault();
pile.ondrop = e => { e.preventDefault(); state.push(`${e.dataTransfer.getData("text/plain")} ${e.shiftKey}`) }
</script>"""
DRAG = {"type": "drag", "x": 30, "y": 40, "toX": 140, "toY": 40}
PICK_UP = [{"type": "mouse_down", "x": 30, "y": 40}, {"type": "move", "x": 140, "y": 40}]
LET_GO = {"type": "mouse_up", "x": 140, "y": 40}
DROPPED = ["seven false", "drop pile", "dragend card"]


@pytest.mark.parametrize(
    "actions",
    [[DRAG], [DRAG | {"ticks": 1}], [*PICK_UP, WAIT, LET_GO], [PICK_UP[0], LET_GO]],
    ids=["drag", "one tick", "across steps", "no move"],
)
def test_a_drop_arrives_within_its_step_the_same_each_time(either_host, tmp_path, actions):
    game = write_game(tmp_path, TABLE)
    first, *others = (either_host.state_after(game, *actions) for _ in range(3))
    assert (first[0], first[-3:]) == ("dragstart card", DROPPED)
    assert others == [first] * 2


def test_a_drop_has_its_keys_and_the_mouse_works_after_it(host, tmp_path):
    actions = [DRAG | {"keys": ["Shift"]}, {"type": "click", "x": 140, "y": 40}]
    state = host.state_after(write_game(tmp_path, TABLE), *actions)
    assert state[-5:] == ["seven true", *DROPPED[1:], "mouseup pile", "click pile"]


@pytest.mark.parametrize(
    "actions",
    [[DRAG | {"toY": 120}], [*PICK_UP, {"type": "key", "keys": ["Escape"]}, LET_GO]],
    ids=["elsewhere", "escape"],
)
def test_a_drag_may_end_with_no_drop(host, tmp_path, actions):
    state = host.state_after(write_game(tmp_path, TABLE), *actions)
    assert "dragend card" in state
    assert not [event for event in state if event.startswith(("drop", "click"))]


def test_a_drag_does_not_outlive_its_page(host, tmp_path):
    game = write_game(tmp_path, TABLE + "<script>pile.ondragenter = () => location.reload()</script>")
    state = host.state_after(game, *PICK_UP, WAIT, LET_GO)
    assert state == ["mouseup pile"]
