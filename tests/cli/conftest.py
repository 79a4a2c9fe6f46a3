import subprocess
import sys

import pytest

from tests.support.server import JUDGEPORT, environment

WITHOUT_A_MEMORY_LIMIT = """
from msgspec.structs import replace
from proxy.cli import main
from proxy.sandbox.warm.sandbox import WarmSandbox

def loosened(task):
    return replace(task, limits=replace(task.limits, memory_bytes=2**30))

run = WarmSandbox.run
WarmSandbox.run = lambda sandbox, tasks, *rest: run(sandbox, list(map(loosened, tasks)), *rest)
main()
"""


@pytest.fixture
def judgeport(tmp_path):
    """Runs the command to its end: `judgeport("doctor", PIDS_MAX=8)`. Gives its status and all that it wrote."""

    def run(*arguments, memory_limit_works=True, **values):
        command = [JUDGEPORT] if memory_limit_works else [sys.executable, "-c", WITHOUT_A_MEMORY_LIMIT]
        variables = environment(**{"DATA_DIR": tmp_path / "data", "PORT": 0} | values)
        ended = subprocess.run(
            [*command, *map(str, arguments)], env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert "Traceback" not in ended.stderr, ended.stderr
        return ended.returncode, ended.stdout + ended.stderr

    return run


@pytest.fixture
def no_engine(tmp_path):
    return {"DOCKER_HOST": f"unix://{tmp_path}/none.sock"}
