"""A page loads the same however slow the browser is."""

import asyncio

from support import WAIT, write_game


def test_a_blank_document_that_arrives_late(host, tmp_path, monkeypatch):
    write, held = asyncio.StreamWriter.write, []

    def hold_the_last_byte(writer, data):
        if data.endswith(b"\r\n<!doctype html>"):
            held.append(asyncio.get_running_loop().call_later(1, write, writer, data[-1:]))
            data = data[:-1]
        write(writer, data)

    monkeypatch.setattr(asyncio.StreamWriter, "write", hold_the_last_byte)
    html = "<script>var state = []; onload = () => state.push(document.readyState)</script>"
    trace = host.play(write_game(tmp_path, html), WAIT)
    assert held
    assert [(step.host.state, step.notes) for step in trace.steps[:2]] == [(["complete"], [])] * 2


def test_a_module_is_bound_at_the_same_tick_on_a_busy_machine(host, tmp_path):
    chain = {f"m{depth}.js": f'export * from "./m{depth + 1}.js";' for depth in range(8)}
    chain["m8.js"] = "export const game = {frames: 0}; setInterval(() => game.frames++, 1);"
    # A broadcast is not on the clock, so each of the browser's own tasks must wait behind a long one.
    busy = """<script>const [ours, theirs] = [1, 2].map(() => new BroadcastChannel("busy")); var rounds = 0, sum = 0;
        function work() { for (let i = 0; i < 3e7; i++) sum += i % 7; if (++rounds < 30) ours.postMessage(0) }
        theirs.onmessage = work; onload = work</script>"""

    def frames(extra):
        html = f'<script type="module" src="m0.js"></script>{extra}'
        handle = '[oracle.handles]\nmain = { module = "m0.js" }'
        return host.state_after(write_game(tmp_path, html, "main.game.frames", oracle=handle, files=chain))

    assert frames(busy) == frames("")
