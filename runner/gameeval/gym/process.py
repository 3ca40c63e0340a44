"""Another process in which environments are played, with a browser of its own. It ends when this one does."""

import itertools
import weakref
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

from gameeval._util.children import start_child, wait_or_kill
from gameeval.gym.play import EnvCall, PlayOptions, Reply
from gameeval_projections.errors import EnvError

_EXIT_SECONDS = 30


class PlayProcess:
    """The line to a child that runs gym/child.py. Replies come in any order, and are kept until wanted."""

    def __init__(self) -> None:
        self._child, ours = start_child("gameeval.gym.child")
        self._line = Connection(ours.detach())
        self._numbers = itertools.count()
        self._replies: dict[int, Reply] = {}
        self._stop = weakref.finalize(self, self._line.close)

    def adopt(self, options: PlayOptions) -> "RemotePlay":
        return RemotePlay(self, self.send(None, options))

    def send(self, play: int | None, message: PlayOptions | EnvCall) -> int:
        number = next(self._numbers)
        # If the child has gone, waiting for the reply says so.
        with suppress(OSError):
            self._line.send((number, play, message))
        return number

    def receive(self, number: int) -> Reply:
        try:
            while number not in self._replies:
                self._replies.update([self._line.recv()])
        except (EOFError, OSError):
            return Reply(None, error=EnvError("The process that played this environment has ended."))
        return self._replies.pop(number)

    def close(self) -> None:
        self._stop()
        wait_or_kill(self._child, _EXIT_SECONDS)


@dataclass(frozen=True)
class RemotePlay:
    """One environment's episodes in a `PlayProcess`."""

    process: PlayProcess
    number: int

    def submit(self, request: EnvCall) -> "_Sent":
        return _Sent(self.process, self.process.send(self.number, request))


@dataclass(frozen=True)
class _Sent:
    process: PlayProcess
    number: int

    def result(self) -> Reply:
        return self.process.receive(self.number)
