"""The same workloads on criyle/go-judge, with its file cache for a compiled program."""

import asyncio
from typing import Any

import aiohttp

from scripts.benchmarks.measure import expect, fresh
from scripts.benchmarks.workloads import CPP, CPP_CASES, PYTHON


class GoJudge:
    def __init__(self, http: aiohttp.ClientSession) -> None:
        self._http = http

    async def _run(self, argv: list[str], stdin: str = "", stdout: str = "", **fields: object) -> Any:
        command = {
            "args": argv,
            "env": ["PATH=/usr/bin:/bin", "HOME=/tmp", "LANG=C.UTF-8"],
            "files": [{"content": stdin}, {"name": "stdout", "max": 2**20}, {"name": "stderr", "max": 2**20}],
            "cpuLimit": 15 * 10**9,
            "memoryLimit": 500 * 2**20,
            "procLimit": 64,
            **fields,
        }
        async with self._http.post("/run", json={"cmd": [command]}) as reply:
            (result,) = await reply.json()
        expect((result["status"] == "Accepted" and result["files"]["stdout"] == stdout) or result, True)
        return result

    async def true(self) -> None:
        await self._run(["/bin/true"])

    async def python(self) -> None:
        await self._run(["/usr/bin/python3", "script.py"], stdout="42\n", copyIn={"script.py": {"content": PYTHON}})

    async def contest(self) -> None:
        source = {"main.cpp": {"content": fresh(CPP)}}
        file_id = (await self._run(["/usr/bin/g++", "main.cpp"], copyIn=source, copyOutCached=["a.out"]))["fileIds"][
            "a.out"
        ]
        await asyncio.gather(
            *(self._run(["a.out"], *case, copyIn={"a.out": {"fileId": file_id}}) for case in CPP_CASES)
        )
        async with self._http.delete(f"/file/{file_id}"):
            pass
