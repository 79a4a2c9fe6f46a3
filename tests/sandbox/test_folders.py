"""The operator's read-only folders. They are made on the engine's machine, which may be another."""

import secrets

import pytest

from contracts.errors import SetupError
from proxy.settings import load
from tests.support.server import configured


@pytest.fixture
async def on_the_engine(docker, images):
    """Runs a script in a new folder of the engine's machine, whose path is its `folder`."""
    folder = f"/var/tmp/judgeport-test-{secrets.token_hex(4)}"

    async def run(script):
        host = {"Binds": ["/var/tmp:/var/tmp"], "LogConfig": {"Type": "none"}}
        command = {"Entrypoint": ["sh", "-ec"], "Cmd": [f"mkdir -p {folder}; cd {folder}; {script}"]}
        settings = {"Image": images.installed["core"].toolchain_tag, "NetworkDisabled": True, "HostConfig": host}
        container = await docker.containers.run(settings | command)
        try:
            assert (await container.wait())["StatusCode"] == 0
        finally:
            await container.delete(force=True)

    run.folder = folder
    yield run
    await run(f"rm -r {folder}")


@pytest.mark.all
async def test_a_class_reads_its_folders_as_they_are_now_and_no_other_class_does(on_the_engine, tmp_path, mode):
    await on_the_engine("mkdir -m 777 inputs 'my jars'; echo one >inputs/1.in; chmod 666 inputs/1.in")
    await on_the_engine("echo jar >'my jars/a.jar'")
    folders = [f"{on_the_engine.folder}/inputs:/dev/problems", f"{on_the_engine.folder}/my jars/ : /files/:ro"]
    config = f"SANDBOX_MODE = '{mode}'\nWALL_TIMEOUT_MS = 60000\n[classes.site]\nSANDBOX_FOLDERS = {folders}"
    async with configured(tmp_path, config) as server:

        async def said(script, base="/classes/site", **task):
            steps = [{"cmd": "sh", "args": ["-c", f"exec 2>&1; {script}"], **task}]
            return (await server.call("POST", f"{base}/api/v1/execute", json=steps))[0]["stdout"]

        read = "cat /dev/problems/1.in /files/a.jar"
        assert await said(read, cache=True) == "one\njar\n"
        writes = "echo x >/dev/problems/1.in; touch /files/new; rm /files/a.jar; true"
        assert (await said(writes)).count("Read-only file system") == 3
        await on_the_engine("echo two >inputs/1.in")
        assert await said(read, cache=True) == "two\njar\n"
        assert (await said(read, base="")).count("No such file") == 2


@pytest.mark.all
async def test_a_folder_that_tasks_cannot_read_stops_the_start(on_the_engine, serve, mode):
    await on_the_engine("mkdir -m 700 closed")
    with pytest.raises(AssertionError, match=r"reading and not writing /files does not hold.*chmod -R a\+rX"):
        await serve(SANDBOX_MODE=mode, SANDBOX_FOLDERS=f"{on_the_engine.folder}/closed:/files")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("inputs:/files", "two absolute paths"),
        ("/a:/files:rw", "always read-only"),
        ("/a:/", "/ overlaps /box"),
        ("/a:/dev", "overlaps /dev/shm"),
        ("/a://files/../box/in", "/box/in overlaps /box"),
        ("/a:/files, /b:/files/more", "overlaps /files"),
    ],
)
def test_a_place_that_cannot_have_a_folder_is_refused(text, cause):
    with pytest.raises(SetupError, match=cause):
        load({"SANDBOX_FOLDERS": text})
