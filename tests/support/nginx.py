"""An nginx of the tests' own, on loopback, with the site in deploy/."""

import asyncio
import re
import ssl
import subprocess
from contextlib import asynccontextmanager

import aiohttp

from tests.support.ports import free_port
from tests.support.programs import deployed, running
from tests.support.server import Server

TEMPORARY = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=judge.test"
    " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
)


class Front:
    """It is called as a server is."""

    call = Server.call

    def __init__(self, port, tls, http):
        self.port, self.tls, self.http = port, tls, http
        self.url = f"https://127.0.0.1:{port}"


@asynccontextmanager
async def nginx(directory, upstream, instead=None):
    """`instead` takes the place of all the directives beside `proxy_pass`, for a proxy that is set up badly."""
    port = free_port()
    places = {
        "127.0.0.1:2358": upstream.removeprefix("http://"),
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen [::]:443": "#",
        "/etc/judgeport/tls": str(directory),
        "/var/log/nginx": str(directory),
    }
    site = deployed("nginx.conf", places)
    if instead is not None:
        site = re.sub(r"proxy_pass [^}]*", f"proxy_pass {upstream}; {instead}", site)
    (directory / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; user root root; error_log error.log; events {{}}
        http {{ access_log access.log; {TEMPORARY}\n{site} }}""")
    await asyncio.to_thread(subprocess.run, CERTIFY.split(), cwd=directory, check=True, capture_output=True)
    url, tls = f"https://127.0.0.1:{port}", ssl.create_default_context(cafile=directory / "fullchain.pem")
    async with (
        running(port, "nginx", "-e", "stderr", "-p", directory, "-c", "nginx.conf"),
        aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(ssl=tls)) as http,
    ):
        yield Front(port, tls, http)
