"""An engine at ssh://, reached as the docker command reaches it: by one `ssh` for each connection.

aiodocker's own way puts all connections on one login, where OpenSSH allows ten, and each container holds one."""

import asyncio
import socket
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from yarl import URL

LOGINS_AT_ONCE = 8
"""By default, sshd begins to drop them at ten."""
READY = b"judgeport\n"
OPTIONS = ("BatchMode=yes", "ConnectTimeout=30", "ServerAliveInterval=15", "RequestTTY=no")


class SshConnector(aiohttp.BaseConnector):
    def __init__(self, url: str) -> None:
        address = URL(url)
        if address.password or address.path not in ("", "/") or not address.host:
            raise ValueError("it has to be ssh://[USER@]HOST[:PORT], with no password or path")
        super().__init__(keepalive_timeout=120)
        options = [f"-o{option}" for option in OPTIONS]
        self._command = ["ssh", *options, "--", str(address.origin().with_user(address.user))]
        self._logins = asyncio.Semaphore(LOGINS_AT_ONCE)

    async def _create_connection(self, *_: Any) -> ResponseHandler:
        """The process ends when our side of the socket is closed, however this one ends."""
        ours, theirs = socket.socketpair()
        ours.setblocking(False)
        try:
            async with self._logins:
                with theirs:
                    process = await asyncio.create_subprocess_exec(
                        *(*self._command, "echo judgeport && exec docker system dial-stdio"),
                        stdin=theirs.fileno(),
                        stdout=theirs.fileno(),
                        stderr=asyncio.subprocess.PIPE,
                        start_new_session=True,  # or a Ctrl+C would cut off the work that the server goes on to finish
                    )
                if await self._loop.sock_recv(ours, len(READY)) != READY:
                    ours.close()
                    complaint = (await process.communicate())[1]
                    raise ConnectionError(complaint.decode(errors="replace").strip() or "the login wrote to stdout")
            return (await self._loop.create_unix_connection(self._factory, sock=ours))[1]
        except BaseException:
            ours.close()
            raise
