"""Where images come from: a registry on loopback that wants a password, or the engine's own store."""

import asyncio
import base64
import json
import secrets
import subprocess

import aiohttp
import pytest

from contracts.errors import SetupError
from proxy.sandbox.docker import FAILURES
from proxy.sandbox.images import base_image
from tests.support.ports import free_port
from tests.support.server import eventually

LOGIN = {"username": "ada", "password": "pass:wörd"}
HELPER = f"#!/bin/sh\nread -r _\necho '{json.dumps({'Username': 'ada', 'Secret': LOGIN['password']})}'\n"


@pytest.fixture(scope="module")
async def registry(tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("registry"), f"127.0.0.1:{free_port()}"
    subprocess.run(["htpasswd", "-Bbc", folder / "users", *LOGIN.values()], check=True)
    storage = {"filesystem": {"rootdirectory": str(folder)}}
    users = {"htpasswd": {"realm": "test", "path": str(folder / "users")}}
    config = {"version": "0.1", "http": {"addr": address}, "storage": storage, "auth": users}
    (folder / "config.yml").write_text(json.dumps(config))
    process = await asyncio.create_subprocess_exec("docker-registry", "serve", folder / "config.yml")

    async def answers():
        try:
            async with aiohttp.request("GET", f"http://{address}/v2/") as reply:
                return reply.status == 401
        except FAILURES:
            return False

    try:
        await eventually(answers)
        yield address
    finally:
        process.terminate()
        await process.wait()


@pytest.fixture
async def published(docker, registry, monkeypatch, tmp_path):
    """Puts our base in the registry, to stand for Debian's. Gives the tag that it is to get here."""
    name, repository = f"{registry}/library/debian:slim", f"test-base-{secrets.token_hex(4)}"
    await docker.images.tag(base_image.TAG, name.removesuffix(":slim"), tag="slim")
    await docker.images.push(name, auth=LOGIN)
    await docker.images.delete(name)
    monkeypatch.setattr(base_image, "PUBLISHED", name)
    monkeypatch.setattr(base_image, "REPOSITORY", repository)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}:/nowhere")  # with no mmdebstrap to fall back on
    yield f"{repository}:{base_image.SUITE}"
    for tag in (name, f"{repository}:{base_image.SUITE}"):
        if await docker.images.list(filters={"reference": [tag]}):
            await docker.images.delete(tag)


@pytest.mark.deployment
@pytest.mark.parametrize("kept_in", ["the file", "a helper"])
async def test_a_pull_uses_dockers_login_and_is_made_once(docker, registry, published, tmp_path, kept_in):
    said = []
    with pytest.raises(SetupError, match=r"Could not pull.*no basic auth credentials.*docker login"):
        await base_image.obtain(docker, "amd64", said.append)

    secret = base64.b64encode(":".join(LOGIN.values()).encode()).decode()
    config = {"auths": {registry: {"auth": secret}}} if kept_in == "the file" else {"credsStore": "test"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "docker-credential-test").write_text(HELPER)
    (tmp_path / "docker-credential-test").chmod(0o755)
    await base_image.obtain(docker, "amd64", said.append)
    assert (await docker.images.inspect(published))["RootFS"] == (await docker.images.inspect(base_image.TAG))["RootFS"]

    (tmp_path / "config.json").unlink()
    await docker.images.delete(published)
    await base_image.obtain(docker, "amd64", said.append)
    assert await docker.images.inspect(published)
    assert said == [f"Pulling {base_image.PUBLISHED}"] * 2


@pytest.mark.deployment
async def test_a_credential_helper_that_is_missing_does_not_prevent_the_pull(docker, published, tmp_path):
    (tmp_path / "config.json").write_text('{"credsStore": "desktop.exe"}')
    said = []
    with pytest.raises(SetupError, match=r"Could not pull.*no basic auth credentials"):  # so the registry was asked
        await base_image.obtain(docker, "amd64", said.append)
    assert "docker-credential-desktop.exe" in said[-1]
