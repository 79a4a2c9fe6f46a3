"""judgeport installed as a user would, with nothing of the checkout in reach."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from proxy.api.playground.routes import FILES
from proxy.api.reference.script import SCRIPT
from tests.problems.client import Problem
from tests.support.faber import shell, upload
from tests.support.server import Server

pytestmark = pytest.mark.all

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def run(*command, cwd):
    ended = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


def wheel(source):
    run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", source.parent, cwd=source)
    (path,) = source.parent.glob("judgeport-*-py3-none-any.whl")
    return path


def git_url(source):
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "--all"], [*identity, "commit", "--message", "All"]):
        run("git", *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
async def test_an_installed_judgeport_serves_its_pages_and_grades_an_example(tmp_path, package):
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    run(UV, "venv", "--python", sys.executable, "environment", cwd=tmp_path)
    pins = ("--constraints", ROOT / "requirements.txt")
    run(UV, "pip", "install", "--python", "environment", *pins, package(source), cwd=tmp_path)
    shutil.rmtree(source)

    server = Server(tmp_path, command=(str(tmp_path / "environment/bin/judgeport"), "serve"), PYTHONPATH="")
    try:
        await server.start()
        program = {"file_id": (await upload(server, b"int main() { return 42; }"))["file_id"]}
        (result,) = await server.execute(shell("gcc main.c && ./a.out", files={"main.c": program}))
        for name in FILES:
            await server.call("GET", f"/playground/{name}")
        assert "playground/main.js" in await server.call("GET", "/")
        assert SCRIPT in await server.call("GET", "/docs")
        example = json.loads((ROOT / "examples/function/problem.json").read_text())
        made = Problem(server)
        await made.put(example)
        assert (await made.as_author("POST", "/verify"))["ok"]
    finally:
        await server.stop()
    assert result["exit_code"] == 42
