"""The largest plans pass through a sandbox whole, and the server makes no more copies of them than it must."""

import tracemalloc

import pytest

from contracts.plan import CORE_IMAGE, File, Task
from proxy.sandbox.container import WORKSPACE_FILES
from tests.sandbox.tasks import LIMITS, MIB

DEEP = "d/" * 60
SIZE = 15 * MIB


async def run(pool, *argv, **fields):
    async with pool.sandbox(CORE_IMAGE) as sandbox:
        (result,) = await sandbox.run([Task(argv=argv, limits=LIMITS, **fields)], 600_000, True)
    return result


async def test_a_workspace_takes_one_entry_less_than_it_has_inodes(unopened):
    files = tuple(File(f"{DEEP}{number}", b"") for number in range(WORKSPACE_FILES - 60))
    async with unopened as pool:
        full = await run(pool, "true", files=files[:-1], all_outputs=True)
        over = await run(pool, "true", files=files)
    assert (full.files, full.file_errors) == ({file.path: b"" for file in files[:-1]}, {})
    assert over.error == f"Cannot write the file {files[-1].path}: the workspace is full"


@pytest.mark.parametrize(
    ("script", "given", "copies"),
    [
        ("wc -c", "stdin", 0),
        ("wc -c <in", "files", 0),
        (f"head -c {SIZE} /dev/zero", None, 1),
        (f"truncate -s {SIZE} out", None, 2),  # the archive, and for a moment the file beside it
    ],
)
async def test_large_data_is_copied_no_more_than_it_must_be(unopened, script, given, copies):
    data = bytes(SIZE)
    fields = {given: data if given == "stdin" else (File("in", data),)} if given else {}
    async with unopened as pool:
        tracemalloc.start()
        try:
            result = await run(pool, "bash", "-c", script, outputs=("out",), **fields)
            peak_bytes = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert (result.files.get("out") or result.stdout) == (b"%d\n" % SIZE if given else data)
    assert peak_bytes < (copies + 0.4) * SIZE
