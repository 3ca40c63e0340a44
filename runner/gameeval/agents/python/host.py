"""The program of an `AgentProcess`. Its stdin is a socket to the worker."""

import os
import socket
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from gameeval._util.framing import framed, receive
from gameeval._util.streams import outlast_readers
from gameeval.agents.loading import check_no_arguments, load_class
from gameeval.agents.neighbours import imported_neighbours
from gameeval.agents.python.answers import plain_answer
from gameeval.agents.python.instance import AgentInstance
from gameeval_projections.errors import InputError

_BEAT_SECONDS = 0.2


class _Host:
    """Makes the calls that the worker sends. Each message back is a kind, an episode's number and a value."""

    def __init__(self, line: socket.socket) -> None:
        self._line, self._inbox, self._sending = line, line.makefile("rb"), threading.Lock()

    def serve(self) -> None:
        if (opening := receive(self._inbox)) is None:
            return
        sys.path[:], file, name = opening
        try:
            make = load_class(Path(file), name)
            check_no_arguments(f"{file}:{name}", make)
        except InputError as error:
            self._send("loaded", None, InputError(str(error)))
            return
        self._send("loaded", None, imported_neighbours(Path(file)))
        threading.Thread(target=self._beat, daemon=True).start()
        instances: dict[int, AgentInstance] = {}
        while request := receive(self._inbox):
            number, method, message = request
            if method == "make":
                instances[number] = AgentInstance(make)
            if method == "close":
                instances.pop(number).close()
            else:
                tell = partial(self._send, "began", number)
                call = instances[number].submit(method, message, tell, plain_answer)
                call.add_done_callback(partial(self._answer, number))

    def _answer(self, number: int, call: Future[Any]) -> None:
        self._send("ended", number, call.exception() or call.result())

    def _beat(self) -> None:
        """Show that the interpreter runs. It does not while one call is stuck in C."""
        while True:
            time.sleep(_BEAT_SECONDS)
            self._send("beat", None)

    def _send(self, kind: str, number: int | None, value: object = None) -> None:
        with self._sending, suppress(OSError):
            self._line.sendall(framed((kind, number, value)))


if __name__ == "__main__":
    worker = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    outlast_readers(stdout_is_log=True)
    _Host(worker).serve()
