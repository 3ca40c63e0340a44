"""Runs an agent's program, and ends it and all that it started when the runner lets go or dies.

    python -I -S supervisor.py LIFELINE_FD PROGRAM [ARGUMENT...]

The runner holds the other end of the lifeline, a pipe, so even a SIGKILL of the runner closes it. This runs
once an episode, and so imports as little as it can.
"""

import os
import select
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_RUN = 127


def _adopt_orphans() -> None:
    """Become the parent of any helper that leaves the agent's process group and outlives its own parent."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else []):  # noqa: PTH208
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    children.append(int(name))
        except (OSError, IndexError):
            continue
    return children


def _kill(pid: int) -> None:
    try:  # noqa: SIM105
        os.kill(pid, signal.SIGKILL)
    except OSError:
        pass


def _wait(agent: int, lifeline: int, signals: int) -> int | None:
    """The agent's wait status, or None if we are told to stop first."""
    while lifeline not in select.select([lifeline, signals], [], [])[0]:
        if set(os.read(signals, 256)) != {signal.SIGCHLD}:
            break
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == agent:
                return ended[1]
    return None


def main(lifeline: int, arguments: list[str]) -> int:
    os.set_inheritable(lifeline, False)
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
        signal.signal(number, lambda *_: None)
    _adopt_orphans()
    try:
        agent = os.posix_spawnp(
            arguments[0], arguments, os.environ, setpgroup=0, setsigdef=[signal.SIGPIPE, signal.SIGXFSZ]
        )
    except OSError as error:
        print(f"{arguments[0]!r} cannot be run: {error.strerror}.", file=sys.stderr)
        return _CANNOT_RUN
    # The runner must see the pipes close when the agent closes them.
    for pipe in 0, 1:
        os.dup2(os.open(os.devnull, os.O_RDWR), pipe)
    status = _wait(agent, lifeline, signals)
    _kill(-agent)
    while children := _children():
        for child in children:
            _kill(child)
        os.wait()
    code = -signal.SIGKILL if status is None else os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
