"""An engine that is reached over TLS or SSH. Both lead, on loopback, to the usual one."""

import asyncio
import getpass
import json
import os
import ssl
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from proxy.sandbox.docker import address_of
from tests.support.judge0 import code, run
from tests.support.ports import free_port
from tests.support.server import Server, eventually

AS_FROM_PYTHON_3_13 = """
import ssl
from proxy.cli import main

def strict(*given, usual=ssl.create_default_context, **named):
    context = usual(*given, **named)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context

ssl.create_default_context = strict
main()
"""
# As in Docker's guide, the authority has no key usage.
CERTIFICATES = """
openssl req -x509 -newkey rsa:2048 -nodes -keyout ca-key.pem -out ca.pem -subj /CN=authority
for side in server client; do
    printf 'subjectAltName = IP:127.0.0.1\\nextendedKeyUsage = %sAuth\\n' $side >extensions
    openssl req -newkey rsa:2048 -nodes -keyout $side-key.pem -subj /CN=$side |
        openssl x509 -req -CA ca.pem -CAkey ca-key.pem -CAcreateserial -extfile extensions -out $side.pem
done
mv client.pem cert.pem; mv client-key.pem key.pem
"""


@pytest.fixture
async def over_tls(docker, tmp_path):
    subprocess.run(["sh", "-ec", CERTIFICATES], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem", tmp_path / "server-key.pem")
    context.load_verify_locations(tmp_path / "ca.pem")
    context.verify_mode = ssl.CERT_REQUIRED

    async def copy(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def relay(reader, writer):
        from_engine, to_engine = await asyncio.open_unix_connection(address_of(docker).removeprefix("unix://"))
        await asyncio.gather(copy(reader, to_engine), copy(from_engine, writer), return_exceptions=True)

    listener = await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
    yield f"tcp://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    listener.close()


@pytest.mark.deployment
@pytest.mark.parametrize("given_by", ["variables", "a context"])
async def test_certificates_made_as_in_dockers_guide_work(over_tls, tmp_path, given_by):
    values = {"DOCKER_CONFIG": tmp_path, "DOCKER_HOST": over_tls, "DOCKER_TLS_VERIFY": "1"}
    if given_by == "a context":
        meta, tls = (tmp_path / ".docker/contexts" / part / sha256(b"far").hexdigest() for part in ("meta", "tls"))
        for folder in (meta, tls):
            folder.mkdir(parents=True)
        (meta / "meta.json").write_text(json.dumps({"Name": "far", "Endpoints": {"docker": {"Host": over_tls}}}))
        (tls / "docker").symlink_to(tmp_path)
        values = {"HOME": tmp_path, "DOCKER_HOST": "", "DOCKER_CONTEXT": "far"}
    server = Server(tmp_path, command=(sys.executable, "-c", AS_FROM_PYTHON_3_13, "serve"), **values)
    try:
        assert (await run(await server.start(), code("echo 42")))["stdout"] == "42\n"
    finally:
        await server.stop()


@pytest.fixture
async def over_ssh(docker, tmp_path):
    """Settings that lead through an sshd with its default limits. `ssh` reads only the test's configuration."""
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    port = free_port()
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub\n"
        f"StrictModes no\nPidFile none\nSetEnv DOCKER_HOST={address_of(docker)}\n"
    )
    (tmp_path / "known_hosts").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    (tmp_path / "config").write_text(
        f"Host far\nHostName 127.0.0.1\nIdentityFile {tmp_path}/user\nUserKnownHostsFile {tmp_path}/known_hosts\n"
    )
    (tmp_path / "ssh").write_text(f'#!/bin/sh\nexec /usr/bin/ssh -F {tmp_path}/config "$@"\n')
    (tmp_path / "ssh").chmod(0o755)
    if not os.geteuid():
        Path("/run/sshd").mkdir(exist_ok=True)
    log = tmp_path / "sshd.log"
    sshd = await asyncio.create_subprocess_exec("/usr/sbin/sshd", "-D", "-E", log, "-f", tmp_path / "sshd_config")

    async def listens():
        return log.exists() and "Server listening" in log.read_text()

    try:
        await eventually(listens)
        yield {"DOCKER_HOST": f"ssh://{getpass.getuser()}@far:{port}", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    finally:
        sshd.terminate()
        await sshd.wait()


@pytest.mark.deployment
async def test_more_containers_than_one_ssh_login_allows_run_at_once(over_ssh, serve):
    limits = {"MAX_CONCURRENCY": 12, "MAX_PARALLEL_TASKS": 12, "WALL_TIMEOUT_MS": 60_000, "OVERALL_TIMEOUT_MS": 180_000}
    server = await serve(SANDBOX_MODE="container", **limits, **over_ssh)
    (results,) = await server.execute([{"cmd": "sh", "args": ["-c", f"sleep 5; echo {n}"]} for n in range(12)])
    assert [each["stdout"] for each in results] == [f"{n}\n" for n in range(12)]
    assert not server.events("plan_rerun")


@pytest.mark.deployment
async def test_a_login_that_fails_is_explained(over_ssh, serve, tmp_path):
    (tmp_path / "known_hosts").write_text("")
    with pytest.raises(AssertionError, match=r"Host key verification failed.*has to work for this user"):
        await serve(**over_ssh)
