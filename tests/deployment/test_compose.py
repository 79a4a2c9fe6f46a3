"""compose.yaml, brought up as docs/compose.md says. Only the images that it would pull are replaced."""

import asyncio
import json
import re
import secrets
import shutil
import ssl
import subprocess
from pathlib import Path

import aiohttp
import pytest
import yaml

from proxy.sandbox.docker import address_of
from proxy.sandbox.images import base_image
from tests.support.ports import free_port
from tests.support.server import environment, eventually

pytestmark = pytest.mark.deployment

ROOT = Path(__file__).parents[2]
NAME = f"test-judgeport-compose-{secrets.token_hex(4)}"
ANSWER = {"language_id": 71, "source_code": "print(6*7)"}


class Project:
    def __init__(self, folder, address):
        self.folder, self.address, self.env_file = folder, address, folder / ".env"
        self.socket = Path(address.removeprefix("unix://"))
        # Where the plugin is missing or too old, scripts/test installs the other.
        plugin = subprocess.run(["docker", "compose", "config"], cwd=folder, capture_output=True)
        self.command = ["docker-compose"] if plugin.returncode else ["docker", "compose"]

    async def run(self, *command, succeeds=True):
        values = environment(DOCKER_HOST=self.address, DATABASE_URL="postgresql://of-another-program")
        ended = await asyncio.to_thread(
            subprocess.run, command, cwd=self.folder, env=values, input="", capture_output=True, text=True, timeout=900
        )
        assert (ended.returncode == 0) == succeeds, ended.stdout[-3000:] + ended.stderr[-3000:]
        return ended.stdout if succeeds else ended.stderr

    async def compose(self, *arguments, **options):
        return await self.run(*self.command, *arguments, **options)

    async def up(self):
        try:
            await self.compose("up", "--detach", "--wait", "--wait-timeout=300")
        except AssertionError as error:
            error.add_note(await self.compose("logs", "--tail=20"))
            raise

    async def events(self, service, name):
        lines = re.findall(r'\{".*\}', await self.compose("logs", service))
        return [each for each in map(json.loads, lines) if each["event"] == name]

    async def identity(self, service):
        """The user, the groups and the capabilities of the service's process."""
        status = await self.compose("exec", "-T", service, "cat", "/proc/1/status")
        fields = {name: value.split() for name, value in (line.split(":", 1) for line in status.splitlines())}
        return {*fields["Uid"], *fields["Gid"]}, fields["Groups"], int(fields["CapPrm"][0], 16)

    def override(self, **services):
        build = {"build": {"network": "host", "args": {"BASE_IMAGE": base_image.TAG}}}
        stand_ins = {"database": {"image": f"{NAME}:database"}, "setup": {"image": base_image.TAG}}
        ours = stand_ins | {name: build | services.get(name, {}) for name in ("server", "worker")}
        (self.folder / "compose.override.yaml").write_text(json.dumps({"services": ours}))


@pytest.fixture(scope="module")
async def clone(docker, tmp_path_factory):
    ignored = shutil.ignore_patterns(".venv", ".git", ".*_cache", ".env", "compose.override.yaml")
    project = Project(
        shutil.copytree(ROOT, tmp_path_factory.mktemp("clone") / NAME, ignore=ignored), address_of(docker)
    )
    if bundle := ssl.get_default_verify_paths().cafile:
        shutil.copy(bundle, project.folder / "ca.pem")
    for name in ("compose.yaml", "Dockerfile", "deploy/entrypoint.py"):  # as Git for Windows checks them out
        (project.folder / name).write_text((ROOT / name).read_text(), newline="\r\n")
    # With a tag, these stay in the cache for Compose's builds, and none is left behind.
    builds = {"build": ["--target=build", "."], "server": ["."], "database": ["tests/deployment/postgres_stand_in"]}
    try:
        for tag, arguments in builds.items():
            options = "--network=host", "--force-rm", f"--build-arg=BASE_IMAGE={base_image.TAG}", f"--tag={NAME}:{tag}"
            await project.run("docker", "build", *options, *arguments)
        yield project
    finally:
        await project.run("docker", "rmi", "--force", *(f"{NAME}:{tag}" for tag in builds))


@pytest.fixture
async def project(clone):
    clone.override()
    yield clone
    await clone.compose("--profile=postgresql", "down", "--volumes", "--rmi=local")
    clone.env_file.unlink(missing_ok=True)


@pytest.fixture
async def socket_of_group_0(project, tmp_path):
    """It leads to the engine, and has the owner and mode that a container finds on Docker Desktop."""

    async def copy(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def relay(reader, writer):
        from_engine, to_engine = await asyncio.open_unix_connection(project.socket)
        await asyncio.gather(copy(reader, to_engine), copy(from_engine, writer), return_exceptions=True)

    listener = await asyncio.start_unix_server(relay, path := tmp_path / "socket")
    path.chmod(0o660)
    await project.run("docker", "run", "--rm", f"--volume={path}:/socket", base_image.TAG, "chown", "0:0", "/socket")
    yield path
    listener.close()


async def call(port, key, path="/submissions?wait=true", body=ANSWER, expect=201):
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers={"X-Auth-Token": key}) as http:
        reply = await http.request("POST" if body else "GET", path, json=body)
        assert reply.status == expect, await reply.text()
        return await reply.json(content_type=None)


async def test_one_server_takes_an_env_file_that_was_written_for_a_plain_one(project, socket_of_group_0, tmp_path):
    port, key, inputs = free_port(), "a$bcdef", tmp_path / "inputs"
    inputs.mkdir()
    (inputs / "1.in").write_text("shared")
    project.env_file.write_text(
        f'AUTHN_TOKEN={key}\nexport HOST="127.0.0.1"\nPORT={port}\nDATA_DIR=/var/lib/judgeport # not mounted\n'
        f"DOCKER_GID=999\nDOCKER_SOCKET={socket_of_group_0}\nSHUTDOWN_TIMEOUT_MS=60000\nDISALLOW_IP=127.0.0.1\n"
        f"SANDBOX_FOLDERS={inputs}:/files\nLANGUAGES_DIR=/etc/judgeport/languages\n"
        "SECRET=teacher\nAUTHOR_KEY=${SECRET}\n",
        encoding="utf-8-sig",
        newline="\r\n",
    )
    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/compose.md").read_text(), re.DOTALL)
    project.override(**yaml.safe_load(example)["services"])
    (project.folder / "config/languages").mkdir(parents=True)
    (project.folder / "config/judgeport.toml").write_text('[classes.small]\nMEMORY_MAX = "64M"\n')
    await project.up()

    assert await project.identity("server") == ({"2358"}, ["0"], 0)
    assert await project.compose("port", "server", "2358") == f"127.0.0.1:{port}\n"
    await call(port, "a", expect=401)
    await call(port, "${SECRET}", expect=401)
    await call(port, "teacher")
    first = await call(port, key, body={"language_id": 46, "source_code": "cat /files/1.in"})
    assert first["stdout"] == "shared"
    assert (await call(port, key, "/classes/small/config_info", None, 200))["max_memory_limit"] == 65536
    container = (await project.compose("ps", "--quiet")).strip()
    assert await project.run("docker", "inspect", "--format={{.Config.StopTimeout}}", container) == "75\n"

    await project.compose("exec", "-T", "server", "judgeport", "backup", "/data/monday.db")
    assert await project.compose("exec", "-T", "server", "stat", "--format=%u", "/data/monday.db") == "2358\n"
    await project.compose("down")
    await project.up()
    assert (await call(port, key, f"/submissions/{first['token']}", None, 200))["stdout"] == "shared"


async def test_setup_leads_to_a_server_with_postgresql_and_two_workers(project):
    printed = await project.compose("run", "--rm", "setup")
    (key,), written = re.findall(r"API_KEY=([0-9a-f]{48})\b", printed), project.env_file.read_text()
    assert (project.env_file.stat().st_mode & 0o777, project.env_file.owner()) == (0o600, project.folder.owner())
    assert written.count(key) == 1
    await project.compose("run", "--rm", "setup")
    assert project.env_file.read_text() == written

    port, written = free_port(), re.sub(r"#(?=\w)", "", written)
    project.env_file.write_text(f"{written}PORT={port}\nDOCKER_SOCKET={project.socket}\nCOUNT=1\n")
    project.override(server={"environment": {"COUNT": "0"}})
    await project.up()

    async def both_work():
        return len(await project.events("worker", "working")) == 2

    await eventually(both_work, 300)
    for service in ("server", "worker"):
        assert await project.identity(service) == ({"2358"}, [str(project.socket.stat().st_gid)], 0)
    first = await call(port, key)
    assert first["stdout"] == "42\n"
    assert (await call(port, key, "/workers", None, 200))[0]["available"] == 2
    assert [each["id"] for each in await project.events("worker", "job")] == [first["token"]]

    # The same database, as one from elsewhere would be given.
    password = re.findall("POSTGRES_PASSWORD=(.*)", written)[0]
    url = f"postgresql://judgeport:{password}@database/judgeport"
    project.env_file.write_text(f"API_KEY={key}\nPORT={port}\nDOCKER_SOCKET={project.socket}\nDATABASE_URL={url}\n")
    await project.up()
    assert (await call(port, key, f"/submissions/{first['token']}", None, 200))["stdout"] == "42\n"
    assert {*(await project.compose("--profile=workers", "config", "--services")).split()} == {"server", "worker"}


@pytest.mark.parametrize(
    ("lines", "remedy"),
    [("", "Set API_KEY or AUTHN_TOKEN"), ("API_KEY=key\nDOCKER_HOST=unix:///not/mounted.sock", "as DOCKER_SOCKET")],
)
async def test_what_cannot_work_is_refused_with_its_remedy(project, lines, remedy):
    project.env_file.write_text(f"DOCKER_SOCKET={project.socket}\n{lines}")
    assert remedy in await project.compose("run", "--rm", "server", succeeds=False)
