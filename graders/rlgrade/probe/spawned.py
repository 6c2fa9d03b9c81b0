"""A worker that was started as a new interpreter, and serves one submission."""

import os
import socket
import sys

from rlgrade.probe.preload import preload
from rlgrade.probe.spawning import READY


def connect(port: str, token: str) -> socket.socket:
    sock = socket.create_connection(("127.0.0.1", int(port)))
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    sock.sendall(token.encode())
    return sock


def main() -> None:
    port, token, scratch, preloaded = sys.argv[1:]
    sock = connect(port, token)
    preload(preloaded)
    os.dup2(1, 2)  # The errors so far are the grader's to read, but not those to come.
    sock.sendall(READY)
    sys.modules["rlgrade.probe.worker"].serve(sock, scratch)
