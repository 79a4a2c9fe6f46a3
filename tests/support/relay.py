"""A relay to the tests' PostgreSQL, whose connections can fall silent as those to a lost machine do."""

import asyncio
import ctypes
import socket
import struct
from contextlib import asynccontextmanager, suppress

SO_ATTACH_FILTER = 26
DROP_ALL = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))
"""BPF's `ret 0`. With it the kernel neither acknowledges nor refuses what comes to a socket."""


class Relay:
    def __init__(self, database_port):
        self.port = None
        self.silent = set()
        self.listeners = []
        self._database_port = database_port
        self._writers = []
        self._clients = set()
        self._marker = None

    def fall_silent_before_the_commit_of(self, marker):
        """All the connections of that moment do, at both ends. Later ones work."""
        self._marker = marker

    def _fall_silent(self):
        self._marker, self.silent = None, set(self._clients)
        for client in self.silent:
            program = struct.pack("HP", 1, ctypes.addressof(DROP_ALL))
            client.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)

    async def _pass_on(self, reader, writer, client):
        marked = False
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                if writer is not client:
                    marked = self._marker and (marked or self._marker in data)
                    if marked and b"COMMIT" in data:
                        self._fall_silent()
                    if b"LISTEN" in data and client not in self.listeners:
                        self.listeners.append(client)
                if client not in self.silent:
                    writer.write(data)
        if client not in self.silent:
            self._clients.discard(client)
            writer.close()

    async def serve(self, from_client, client):
        from_database, database = await asyncio.open_connection("127.0.0.1", self._database_port)
        self._clients.add(client)
        self._writers += [client, database]
        await asyncio.gather(self._pass_on(from_client, database, client), self._pass_on(from_database, client, client))

    def close(self):
        for writer in self._writers:
            writer.transport.abort()


@asynccontextmanager
async def relay_to(database_port):
    relay = Relay(database_port)
    async with await asyncio.start_server(relay.serve, "127.0.0.1", 0) as server:
        relay.port = server.sockets[0].getsockname()[1]
        try:
            yield relay
        finally:
            relay.close()
