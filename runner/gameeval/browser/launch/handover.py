"""Playwright starts this in the browser's place: SOCKET BROWSER ARGUMENTS. It then becomes the browser."""

import os
import socket
import sys

# Chromium reads commands from the first, and writes to the second.
PIPE = (3, 4)


def main(address: str, *command: str) -> None:
    with socket.socket(socket.AF_UNIX) as host:
        host.connect(address)
        socket.send_fds(host, [b"\0"], PIPE)
        for descriptor in PIPE:
            os.dup2(host.fileno(), descriptor)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
