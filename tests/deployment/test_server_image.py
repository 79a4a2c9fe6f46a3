"""The Dockerfile: built, started with the engine's socket, and sent a submission."""

import asyncio
import secrets
import shutil
import ssl
import subprocess
from pathlib import Path

import aiohttp
import pytest

from proxy.sandbox.docker import address_of, connect
from proxy.sandbox.images import base_image
from tests.support.ports import free_port
from tests.support.server import environment, eventually

ROOT = Path(__file__).parents[2]


@pytest.mark.all
async def test_the_image_serves_a_submission_as_a_user_that_is_not_root(tmp_path):
    async with connect() as client:
        address = address_of(client)

    async def docker(*arguments):
        command = ["docker", "--host", address, *map(str, arguments)]
        ended = await asyncio.to_thread(subprocess.run, command, env=environment(), capture_output=True, text=True)
        assert ended.returncode == 0, ended.stdout[-3000:] + ended.stderr[-3000:]
        return ended.stdout.strip()

    context = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache"))
    if bundle := ssl.get_default_verify_paths().cafile:
        shutil.copy(bundle, context / "ca.pem")
    name, engine = f"test-judgeport-server-{secrets.token_hex(4)}", Path(address.removeprefix("unix://"))
    port = free_port()

    await docker("build", "--network=host", f"--build-arg=BASE_IMAGE={base_image.TAG}", "--tag", name, context)
    try:
        await docker(
            *("run", "--detach", "--name", name, "--network=host", "--cap-drop=ALL", "--health-interval=1s"),
            *("--volume", f"{engine}:/var/run/docker.sock", "--group-add", engine.stat().st_gid),
            *("--env", "HOST=127.0.0.1", "--env", f"PORT={port}", "--env", "API_KEY=secret", name),
        )

        async def healthy():
            state = await docker("inspect", "--format={{.State.Status}} {{.State.Health.Status}}", name)
            assert state.startswith("running"), state
            return state.endswith(" healthy")

        await eventually(healthy, 300)
        assert await docker("exec", name, "id", "-u") == "2358"
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers={"X-Auth-Token": "secret"}) as http:
            reply = await http.post("/submissions?wait=true", json={"language_id": 71, "source_code": "print(6*7)"})
            assert (await reply.json())["stdout"] == "42\n"
    finally:
        await docker("rm", "--force", "--volumes", name)
        await docker("rmi", name)
