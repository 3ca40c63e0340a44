"""Starting and ending a child process that runs one of our modules."""

import socket
import subprocess
import sys


def start_child(module: str) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """The child, and our end of a socket pair. Its last argument is the descriptor of the other end."""
    ours, theirs = socket.socketpair()
    with theirs:
        # -P keeps a user's random.py from being imported. A session of its own spares it Ctrl-C.
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    return child, ours


def wait_or_kill(child: subprocess.Popen[bytes], seconds: float) -> None:
    try:
        child.wait(seconds)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
