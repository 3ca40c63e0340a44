"""A page loads the same however late the browser gets the blank document that it is written into."""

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
