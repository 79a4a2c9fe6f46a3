"""What is measured. Every answer is checked."""

import asyncio
import re
import string
import time
from functools import partial
from pathlib import Path
from typing import Any

from aiodocker import Docker
from aiohttp import ClientSession

from contracts.languages import Language
from proxy.languages.loader import load_toolchains
from proxy.sandbox.images.inventory import Image, Images
from proxy.settings.kinds import CORES
from scripts.benchmarks import workloads
from scripts.benchmarks.bare import Bare, bare
from scripts.benchmarks.ceiling import ceiling
from scripts.benchmarks.go_judge import GoJudge
from scripts.benchmarks.measure import Samples, expect, fresh, medians, report, saturated, timed
from scripts.benchmarks.waits import waits
from scripts.benchmarks.workloads import CPP, CPP_CASES, PYTHON, TOTAL, TOTALS
from tests.grading.client import post, stdio
from tests.support.live import live
from tests.support.server import Server

CLIENTS = 2 * CORES
BARE_PYTHON = ["python3", "script.py"]


class Sections:
    def __init__(
        self,
        server: Server,
        docker: Docker,
        images: Images,
        core: Bare,
        peer: GoJudge | None,
        other: ClientSession | None,
    ) -> None:
        self._server = server
        self._docker = docker
        self._images = images
        self._core = core
        self._peer = peer
        self._other = other

    async def _task(self, stdout: str, **task: Any) -> None:
        expect([(each["exit_code"], each["stdout"]) for each in await self._server.execute(task)], [(0, stdout)])

    async def _wait(self, stdout: str, base: str = "", **submission: Any) -> None:
        reply = await self._server.call("POST", f"{base}/submissions?wait=true", 201, json=submission)
        expect((reply["status"]["id"], reply["stdout"]) == (3, stdout) or reply, True)

    async def _batch(self, submissions: list[dict[str, Any]], pause: float) -> None:
        created = await self._server.call("POST", "/submissions/batch", 201, json={"submissions": submissions})
        tokens = [each["token"] for each in created]
        while tokens:
            await asyncio.sleep(pause)
            polled = await self._server.call("GET", f"/submissions/batch?fields=status_id&tokens={','.join(tokens)}")
            states = [each["status_id"] for each in polled["submissions"]]
            expect(max(states) <= 3 or states, True)
            tokens = [token for token, state in zip(tokens, states, strict=True) if state < 3]

    async def _grade(self, language: str, arguments: list[list[int]], source: str = "", **fields: Any) -> None:
        cases = [{"input": {"nums": nums}, "expected": {"result": sum(nums)}, "public": False} for nums in arguments]
        body = {"language": language, "source": source or fresh(TOTALS[language]), "function": TOTAL, "cases": cases}
        reply = await self._server.call("POST", "/api/v1/grade/function", json=body | fields)
        expect(reply["verdict"] == "accepted" or reply, True)

    def _on_other(self, path: str, body: object, part: bytes, count: int) -> dict[str, Samples]:
        """A contender if there is another server. Its reply has to have this part."""

        async def post(http: ClientSession) -> None:
            async with http.post(path, json=body) as reply:
                expect(part in await reply.read() or reply.status, True)

        return {"other": timed(partial(post, self._other), count)} if self._other else {}

    async def _plain_compile(self) -> Samples:
        await self._core.write("main.cpp", CPP)
        expect(await self._core.execute("sh", "-c", workloads.WITHOUT_PCH), b"")
        return self._core.timed(workloads.PLAIN_COMPILE)

    async def execute(self) -> None:
        status = Path(f"/proc/{self._server.process.pid}/status").read_text()
        resident_kb = int(re.findall(r"VmRSS:\s+(\d+)", status)[0])
        print(f"The idle server's resident memory: {resident_kb * 1024 / 1e6:.0f} MB, target 120")
        work = "/bin/true through /execute"
        took = await medians(
            10,
            ours=timed(partial(self._task, "", cmd="/bin/true"), 100),
            bare=self._core.timed(["/bin/true"], 100),
            exec=timed(partial(self._core.execute, "/bin/true"), 3),
            container=timed(partial(self._core.in_new_container, "/bin/true"), 2),
            **self._on_other("/api/v1/execute", [{"cmd": "/bin/true"}], b'"exit_code":0', 100),
            **({"peer": timed(self._peer.true, 100)} if self._peer else {}),
        )
        report(work, took["ours"], "bare", took["bare"], 3.5)
        report(work, took["ours"], "docker exec", took["exec"], 1 / 10)
        report(work, took["ours"], "a container", took["container"], 1 / 25)
        if self._other:
            report(work, took["ours"], "the other server", took["other"])
        if self._peer:
            report(work, took["ours"], "go-judge", took["peer"])
            python = partial(self._task, "42\n", cmd="python3", args=["script.py"], files={"script.py": PYTHON})
            took = await medians(
                6, ours=saturated(python, 200, CLIENTS), peer=saturated(self._peer.python, 200, CLIENTS)
            )
            report("Python through /execute, at saturation", took["ours"], "go-judge", took["peer"], 1)

    async def judge0(self) -> None:
        await self._core.write("script.py", PYTHON)
        python = partial(self._wait, "42\n", language_id=71, source_code=PYTHON)
        took = await medians(10, ours=timed(python, 30), bare=self._core.timed(BARE_PYTHON, 30))
        report("Python, wait=true", took["ours"], "bare", took["bare"], 1.15)

        batch = [{"language_id": 71, "source_code": PYTHON, "expected_output": "42"}] * 20
        took = await medians(
            5,
            waited=saturated(python, 200, CLIENTS),
            polled=saturated(partial(self._batch, batch, 0.1), 10, CLIENTS),
            bare=self._core.timed(BARE_PYTHON, 200, CORES),
        )
        report("Python, wait=true, at saturation", took["waited"], "bare", took["bare"], 1 / 0.8)
        report("Python, queued and polled in batches", took["polled"] / len(batch), "bare", took["bare"], 1 / 0.65)

        async def contest() -> None:
            source = {"language_id": 54, "source_code": fresh(CPP)}
            await self._batch([source | {"stdin": stdin, "expected_output": out} for stdin, out in CPP_CASES], 0.02)

        peer = {"peer": timed(self._peer.contest)} if self._peer else {}
        took = await medians(5, ours=timed(contest), plain=await self._plain_compile(), **peer)
        report("A new C++ source, batch of 20", took["ours"], "one plain compile", took["plain"], 0.4)
        if peer:
            report("A new C++ source, batch of 20", took["ours"], "go-judge", took["peer"], 1)

    async def grading(self) -> None:
        took = await medians(
            3,
            hundred=timed(partial(self._grade, "cpp", [[number, 1] for number in range(100)])),
            thousand=timed(partial(self._grade, "cpp", [[number, 1] for number in range(1000)])),
            plain=await self._plain_compile(),
        )
        report("A new C++ function, 100 cases", took["hundred"], "one plain compile", took["plain"], 1)
        report("A new C++ function, 1,000 cases", took["thousand"], "100 cases", took["hundred"], 11)
        for language in TOTALS:
            sizes = {f"n{size}": timed(partial(self._grade, language, [list(range(size))])) for size in (10**5, 10**6)}
            took = await medians(1, **sizes)
            report(f"A million integers, {language}", took["n1000000"], "a tenth as many", took["n100000"], 11)

    async def batches(self) -> None:
        """A cached compile leaves only the cases' own time, so both are shown."""
        cases = {f"n{count}": [[number, 1] for number in range(count)] for count in (10, 1000)}
        for language, source in TOTALS.items():
            for name, text, most in (("a new source", "", 3), ("compile cached", source, None)):
                grade = partial(self._grade, language, source=text, batch=True)
                took = await medians(5, **{size: timed(partial(grade, each)) for size, each in cases.items()})
                report(f"1,000 batched cases, {language}, {name}", took["n1000"], "10 cases", took["n10"], most)

    async def exchanges(self) -> None:
        """A case with a single exchange has the same request, sandboxes and starts, so it is shown too."""
        count = workloads.EXCHANGES
        for name, source in {"asker": workloads.ASKER, "answerer": workloads.ANSWERER}.items():
            await self._core.write(f"{name}.c", source)
            expect(await self._core.execute("gcc", "-O2", "-o", name, f"{name}.c"), b"")
        await self._core.write("count", str(count))
        await self._core.write("joined.sh", workloads.OVER_BARE_PIPES)
        expect(await self._core.execute("mkfifo", "back"), b"")
        took = await medians(
            5,
            ours=timed(partial(self._interact, count)),
            one=timed(partial(self._interact, 1)),
            bare=self._core.timed(["sh", "joined.sh"]),
        )
        report(f"{count:,} exchanges in a private case", took["ours"], "bare pipes", took["bare"], 2)
        print(f"{'The same case with one exchange':<44}{took['one'] * 1000:>9.2f} ms", flush=True)

    async def _interact(self, count: int) -> None:
        interactor = {"language": "c", "source": workloads.ASKER, "convention": "kattis"}
        cases = [{"stdin": str(count), "public": False}]
        fields = {"language": "c", "interactor": interactor, "limits": {"cpu_ms": 15_000}}
        reply = await stdio(self._server, workloads.ANSWERER, *cases, **fields)
        expect(reply["verdict"] == "accepted" or reply, True)

    async def resolver(self) -> None:
        files = {"_resolve.py": workloads.RESOLVER}

        async def apart() -> None:
            reply = await post(self._server, "grade/resolver", language="python", source=workloads.ADDS, files=files)
            expect(reply, workloads.CALLS)

        async def in_one_process() -> None:
            task = {"cmd": "python3", "args": ["_resolve.py"], "files": files | {"userCode.py": workloads.ADDS}}
            expect((await self._server.execute(task))[0]["exit_code"], 0)

        took = await medians(9, ours=timed(apart), one=timed(in_one_process))
        report("A custom resolver's 1,000 calls", took["ours"], "one process", took["one"], 1 + 0.3 / took["one"])

    async def echo(self) -> None:
        async with live(self._server, workloads.ECHOER, "bash", tty=True) as run:
            await run.until("ready")

            async def keystrokes() -> list[float]:
                seconds = []
                for key in string.ascii_letters:
                    await asyncio.sleep(workloads.KEY_SECONDS)
                    started = time.perf_counter()
                    await run.type(key)
                    echoed = await run.socket.receive_json(timeout=60)
                    seconds.append(time.perf_counter() - started)
                    expect(echoed.get("data", echoed), key)
                return seconds

            took = (await medians(4, ours=keystrokes))["ours"] * 1000
        print(
            f"{'A keystroke to its echo':<44}{took:>9.2f} ms  target 10 ms: {'met' if took < 10 else 'MISSED'}",
            flush=True,
        )

    async def waits(self) -> None:
        await waits(self._server.http, self._other)

    async def ceiling(self) -> None:
        await ceiling()

    async def languages(self) -> None:
        """Each self-test as a new source, through wait=true: once to warm up, and once timed."""
        for key, language in sorted(load_toolchains().languages.items()):
            if (image := self._images.installed.get(language.image)) and language.kind in ("source", "java"):
                await self._language(key, language, image)

    async def _language(self, key: str, language: Language, image: Image) -> None:
        test, base = language.self_test, "" if language.ids else "/extra"
        fields = {"language_id": (language.ids or language.extra_ids)[0], "stdin": test.stdin}
        ours = timed(lambda: self._wait(test.stdout, base, source_code=fresh(test.source), **fields))
        if key not in workloads.PLAIN_COMMANDS:
            print(f"{key:<44}{(await medians(1, ours=ours))['ours'] * 1000:>9.2f} ms", flush=True)
            return
        command, most = workloads.PLAIN_COMMANDS[key]
        async with bare(self._docker, image.toolchain_tag) as plain:
            await plain.write(language.source_file or "", test.source)
            await plain.write("stdin", test.stdin)
            took = await medians(1, ours=ours, plain=plain.timed(["sh", "-c", command]))
        report(key, took["ours"], "its plain commands", took["plain"], most)
