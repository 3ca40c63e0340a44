"""The program of a `PlayProcess`."""

import os
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection

from gameeval.gym.play import LocalPlay, Pending, PlayOptions, Reply
from gameeval_projections.errors import EnvError, GameevalError

# Each only waits for a reply, and one is started only when all the others are busy.
_MAX_THREADS = 1024


def _reply_to(pending: Pending) -> Reply:
    try:
        return pending.result()
    except GameevalError as error:
        return Reply(None, error=error)
    except Exception:
        return Reply(None, error=EnvError(f"An environment's process failed.\n{traceback.format_exc()}"))


def _serve(line: Connection) -> None:
    plays: dict[int, LocalPlay] = {}
    sending = threading.Lock()

    def answer(number: int, pending: Pending) -> None:
        reply = _reply_to(pending)
        with sending, suppress(OSError):
            line.send((number, reply))

    with ThreadPoolExecutor(_MAX_THREADS) as threads, suppress(EOFError, OSError):
        while True:
            number, play, message = line.recv()
            if isinstance(message, PlayOptions):
                plays[number] = LocalPlay(message)
            else:
                threads.submit(answer, number, plays[play].submit(message))


if __name__ == "__main__":
    os.set_inheritable(descriptor := int(sys.argv.pop()), False)
    _serve(Connection(descriptor))
