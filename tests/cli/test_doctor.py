import asyncio
import re

import pytest
from aiohttp import web

from proxy.sandbox.docker import connect

LIMITS = {"memory", "processes", "CPU time", "wall time", "output", "workspace size", "system calls", "network"}


def test_doctor_reports_the_engine_and_each_limit(judgeport):
    status, text = judgeport("doctor")
    assert (status, "FAIL" in text) == (0, False), text
    assert re.search(r"ok +Docker \d+.*ok +cgroup v[12]", text, re.DOTALL)
    assert set(re.findall(r"ok +The limit on (.+) holds", text)) >= LIMITS


def test_doctor_names_a_limit_that_does_not_hold_and_the_remedy(judgeport):
    status, text = judgeport("doctor", memory_limit_works=False)
    (failure,) = [line for line in text.splitlines() if line.startswith("FAIL")]
    assert status == 1
    assert re.search("limit on memory does not hold.*Enable the cgroup memory controller", failure)


def test_doctor_says_what_to_do_when_there_is_no_engine(judgeport, no_engine):
    status, text = judgeport("doctor", **no_engine)
    assert status == 1
    assert re.search("FAIL +No Docker engine answers.*Start Docker", text)


async def engine_that_says(aiohttp_server, version, info):
    async def answer(request):
        return web.json_response(info if request.path.endswith("/info") else version)

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    return f"tcp://127.0.0.1:{(await aiohttp_server(app)).port}"


@pytest.mark.all
@pytest.mark.parametrize(
    ("version", "info", "remedy"),
    [
        ({}, {"DockerRootDir": "/var/snap/docker/common/var-lib-docker"}, "as a snap.*snap remove docker"),
        ({}, {"SecurityOptions": ["name=seccomp,profile=builtin", "name=rootless"]}, "rootless.*context use default"),
        ({}, {"SecurityOptions": ["name=userns"]}, "Remove userns-remap"),
        ({}, {"OSType": "windows"}, "Switch to Linux containers"),
        ({"ApiVersion": "1.40"}, {"ServerVersion": "19.03.15"}, "19.03.15 is too old"),
    ],
)
async def test_doctor_names_an_engine_that_cannot_serve(judgeport, docker, aiohttp_server, version, info, remedy):
    url = await engine_that_says(aiohttp_server, await docker.version() | version, await docker.system.info() | info)
    status, text = await asyncio.to_thread(judgeport, "doctor", DOCKER_HOST=url)
    assert (status, bool(re.search(f"FAIL .*{remedy}", text))) == (1, True), text


@pytest.mark.all
@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ({"SANDBOX_RUNTIME": "absent"}, "Set SANDBOX_RUNTIME to a runtime that"),
        ({"SANDBOX_FOLDERS": "/no/such/folder:/files"}, "/no/such/folder.*has to exist on the engine's machine"),
    ],
)
def test_doctor_names_a_setting_that_the_engine_refuses(judgeport, setting, remedy):
    status, text = judgeport("doctor", **setting)
    assert (status, bool(re.search(f"FAIL .*{remedy}", text))) == (1, True), text


@pytest.mark.parametrize(
    ("oldest", "newest", "agreed"), [("1.12", "1.41", "v1.41"), ("1.44", "1.55", "v1.51"), ("1.52", "1.60", "v1.52")]
)
async def test_a_newer_engine_is_spoken_to_in_a_tested_version(aiohttp_server, monkeypatch, oldest, newest, agreed):
    url = await engine_that_says(aiohttp_server, {"MinAPIVersion": oldest, "ApiVersion": newest}, {})
    monkeypatch.setenv("DOCKER_HOST", url)
    async with connect() as client:
        assert client.api_version == agreed


async def test_an_env_file_may_name_the_engine(judgeport, docker, aiohttp_server, tmp_path):
    url = await engine_that_says(
        aiohttp_server, await docker.version(), await docker.system.info() | {"OSType": "windows"}
    )
    (tmp_path / "env").write_text(f"DOCKER_HOST={url}")
    status, text = await asyncio.to_thread(judgeport, "doctor", "--env-file", str(tmp_path / "env"), DOCKER_HOST="")
    assert (status, "Switch to Linux containers" in text, "Ignoring" in text) == (1, True, False), text
