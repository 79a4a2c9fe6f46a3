"""Mixed requests in both dialects. Every task has an answer of its own, which is checked."""

import asyncio
import itertools
import random
from collections import Counter
from collections.abc import Callable
from typing import Any

from proxy.settings.kinds import CORES
from scripts.soaks.conducts import ABUSIVE, LIMITS, ORDINARY, SOURCE, Conduct
from tests.support import judge0 as j
from tests.support.faber import EXECUTE
from tests.support.server import Server

CLIENTS = min(6 * CORES, 64)
WIDTH = 4
SETTINGS = LIMITS | {
    "MAX_CONCURRENCY": 2 * WIDTH * CLIENTS,  # a client that has hung up is back before its slots are
    "COUNT": CLIENTS // 2,
    "STEP_CACHE_MAX_BYTES": "2M",  # soon full, so that it evicts
}
HANG_UP_SHARE = 0.03
COMPILE = {"cmd": "gcc", "args": ["-w", "-o", "conduct", "conduct.c"], "files": {"conduct.c": SOURCE}, "cache": True}
FIELDS = "status_id,message,stdout"

Fields = dict[str, Any]
Case = tuple[str, Fields, tuple[object, ...]]
"""Its kind, the task or submission, and what must come of it."""


def _brief(values: tuple[object, ...]) -> list[str]:
    return [f"{value!r:.80}" for value in values]


class Traffic:
    def __init__(self, server: Server) -> None:
        self.checked: Counter[str] = Counter()
        self.hang_ups = 0
        self.wrong: list[str] = []
        self.unserved: list[str] = []
        """Where the server said that the fault was its own."""
        self._server = server
        self._random = random.Random(0)
        self._numbers = itertools.count(1)
        self._abuses_owed = 0.0

    @property
    def abusive(self) -> int:
        return sum(self.checked[conduct.name] for conduct in ABUSIVE)

    def __str__(self) -> str:
        return f"{self.checked.total():,} tasks, {len(self.wrong)} wrong, {len(self.unserved)} not served"

    async def run(self, enough: Callable[[], bool], show: Callable[[str], None]) -> None:
        weights = {self._sequential: 30, self._parallel: 30, self._cached: 15, self._waited: 20, self._batch: 5}

        async def client() -> None:
            while not enough():
                (request,) = self._random.choices([*weights], [*weights.values()])
                patience = self._random.uniform(0, 0.1) if self._random.random() < HANG_UP_SHARE else None
                try:
                    async with asyncio.timeout(patience):
                        await request()
                except TimeoutError:
                    if patience is None:
                        raise
                    self.hang_ups += 1
                show(str(self))

        async with asyncio.TaskGroup() as group:
            for _ in range(CLIENTS):
                group.create_task(client())

    def _number(self) -> int:
        self._abuses_owed += 0.1
        return next(self._numbers)

    def _conduct(self) -> tuple[Conduct, int]:
        number, among = self._number(), ORDINARY
        if self._random.random() < self._abuses_owed / 4:
            self._abuses_owed -= 1
            among = ABUSIVE
        return self._random.choices(among, [conduct.weight for conduct in among])[0], number

    def _task(self) -> Case:
        conduct, number = self._conduct()
        task = {"cmd": "./conduct", "args": [conduct.name], "stdin": str(number)}
        if conduct in ORDINARY and number % 2:
            task["sandbox_profile"] = "native_v2"
        return conduct.name, task, (conduct.outcome, conduct.exit_code, conduct.stdout(number))

    def _submission(self) -> Case:
        if self._random.random() < 0.1:
            number, right = self._number(), self._random.random() < 0.7
            script = self._random.choice([(f"print({number} + 1)", j.PYTHON), (f"echo $(({number} + 1))", j.BASH)])
            submission = j.code(*script, expected_output=str(number + right))
            return "script", submission, (j.ACCEPTED if right else j.WRONG_ANSWER, None, f"{number + 1}\n")
        conduct, number = self._conduct()
        submission = j.code(SOURCE, j.C, command_line_arguments=conduct.name, stdin=str(number))
        return conduct.name, submission, (conduct.status, conduct.message, conduct.stdout(number))

    def _check(self, case: Case, got: tuple[object, ...], result: Fields) -> None:
        kind, _, owed = case
        self.checked[kind] += 1
        if got != owed:
            self.wrong.append(f"{kind}: wanted {_brief(owed)}, got {_brief(got)} in {result | {'stdout': ...}}")

    async def _execute(self, steps: list[Any], cases: list[Case]) -> None:
        """The cases are the last of the steps' tasks."""
        async with self._server.http.post(EXECUTE, json=steps) as reply:
            body = await reply.json()
        if reply.status != 200:
            (self.unserved if body["code"] == "sandbox_unavailable" else self.wrong).append(f"{reply.status}: {body}")
            await asyncio.sleep(int(reply.headers.get("Retry-After", 0)))
            return
        results = [result for step in body for result in (step if isinstance(step, list) else [step])]
        self.wrong += [f"compile: {result}" for result in results[: -len(cases)] if result.get("exit_code") != 0]
        self.wrong += [f"not cleaned up: {each['stats']}" for each in results if not each["stats"]["cleanup_succeeded"]]
        for case, result in zip(cases, results[-len(cases) :], strict=True):
            self._check(case, (result["stats"]["outcome"], result.get("exit_code"), result.get("stdout")), result)

    async def _sequential(self) -> None:
        cases = [self._task() for _ in range(self._random.randint(1, 16))]
        await self._execute([COMPILE, *(task for _, task, _ in cases)], cases)

    async def _parallel(self) -> None:
        cases = [self._task() for _ in range(self._random.randint(2, WIDTH))]
        await self._execute([COMPILE, [task for _, task, _ in cases]], cases)

    async def _cached(self) -> None:
        """Hits, misses and evictions. The second task shows which workspace the first one left."""
        self._number()
        key, number = self._random.randrange(300), self._number()
        write = {"cmd": "sh", "args": ["-c", f"printf '%-20000s' {key} >kept; echo {key}"], "cache": True}
        read = {"cmd": "sh", "args": ["-c", f"read key <kept; echo $((key + {number}))"]}
        cases = [("cached", write, ("exited", 0, f"{key}\n")), ("restored", read, ("exited", 0, f"{key + number}\n"))]
        await self._execute([write, read], cases)

    def _judge(self, case: Case, result: Fields) -> None:
        if result["status_id"] == j.INTERNAL_ERROR:
            self.unserved.append(str(result))
        else:
            self._check(case, (result["status_id"], result["message"], result["stdout"]), result)

    async def _waited(self) -> None:
        case = self._submission()
        self._judge(case, await j.run(self._server, case[1], fields=FIELDS))

    async def _batch(self) -> None:
        cases = [self._submission() for _ in range(self._random.randint(2, 20))]
        tokens = await j.submit_batch(self._server, [submission for _, submission, _ in cases])
        for case, result in zip(cases, await j.finished(self._server, tokens, FIELDS), strict=True):
            self._judge(case, result)

    async def stored_statuses(self) -> Counter[int]:
        """Of every submission, those whose clients hung up too."""
        statuses = (await self._server.call("GET", "/statistics"))["statuses"]
        return Counter({each["status"]["id"]: each["count"] for each in statuses})
