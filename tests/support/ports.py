"""A port for a program that cannot pick its own."""

import secrets
import socket
from contextlib import suppress

BELOW_EPHEMERAL = range(20_000, 32_768)
"""The kernel gives these to no other test's server or connection, so one stays free until it is used."""


def free_port():
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", secrets.choice(BELOW_EPHEMERAL))) as free:
            return free.getsockname()[1]
