"""Ten times the usual input costs about ten times as much. A quadratic cost would be a hundred times."""

from functools import partial
from pathlib import Path
from typing import Any

from scripts.benchmarks.measure import expect, medians, timed
from scripts.soaks.census import status_mb
from scripts.soaks.trial import Trial, serving
from tests.support import judge0 as j
from tests.support.faber import EXECUTE
from tests.support.server import Server

MOST_TIME, MOST_MEMORY = 11, 15
LEAST_MB = 1
"""A smaller rise says little, as it may fit in memory that the server has already."""


async def _task(server: Server, stdout: str, script: str, **fields: Any) -> None:
    (result,) = await server.call("POST", EXECUTE, **j.json_body([{"cmd": "sh", "args": ["-c", script], **fields}]))
    expect((result.get("exit_code"), result.get("stdout")) == (0, stdout) or result, True)


async def _stdin(server: Server, size: int) -> None:
    await _task(server, f"{size}\n", "cat | wc -c", stdin="x" * size)


async def _output(server: Server, size: int) -> None:
    await _task(server, "123456789\n" * (size // 10), f"yes 123456789 | head -c {size}")


async def _files(server: Server, size: int) -> None:
    await _task(server, f"{size}\n", "ls d | wc -l", files={f"d/{number}": "x" * 1000 for number in range(size)})


async def _batch(server: Server, size: int) -> None:
    tokens = await j.submit_batch(server, [j.code(str(number), j.TEXT) for number in range(size)])
    await j.until(server, tokens[-1], "status_id", j.ACCEPTED)
    expect(await j.finished(server, tokens, "stdout"), [{"stdout": str(number)} for number in range(size)])


USUAL = {"bytes of stdin": (_stdin, 2_000_000), "bytes of output": (_output, 1_000_000)}
USUAL |= {"files": (_files, 500), "submissions in a batch": (_batch, 50)}


async def soak(trial: Trial) -> None:
    for name, (work, usual) in USUAL.items():
        what = f"{10 * usual:,} {name}"
        trial.show(what)
        async with serving(OUTPUT_LIMIT_BYTES="10M") as server:  # a new one, which has no freed memory to use again
            await work(server, 10)
            idle_mb, rises = status_mb(server, "VmRSS"), []
            Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # resets the peak
            for size in (usual, 10 * usual):
                await work(server, size)
                rises.append(status_mb(server, "VmHWM") - idle_mb)
            small, large = (timed(partial(work, server, size)) for size in (usual, 10 * usual))
            took = await medians(3, small=small, large=large)
        ratio = took["large"] / took["small"]
        figures = f"{ratio:.1f} times: {took['large'] * 1000:.0f} ms against {took['small'] * 1000:.0f}"
        trial.promise(f"{what}: time, at most {MOST_TIME} times a tenth's", ratio <= MOST_TIME, figures)
        ratio = rises[1] / max(rises[0], LEAST_MB)
        figures = f"{ratio:.1f} times: {rises[1]:.1f} MB against {rises[0]:.1f}"
        trial.promise(f"{what}: memory, at most {MOST_MEMORY} times a tenth's", ratio <= MOST_MEMORY, figures)
