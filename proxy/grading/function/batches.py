"""Private cases, many to a process. Such a run can only accept a case: any other is then run alone."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from contracts.plan import MIB
from proxy.grading.function.function_cases import Case
from proxy.grading.function.judging import Judged

MOST_BYTES = MIB
"""Of one batch's arguments and answers. Cases that are larger spend little of their time starting."""


class Early(NamedTuple):
    """What a case got in its batch."""

    judged: Judged
    cpu_ms: int
    memory_bytes: int


class Batch:
    def __init__(self) -> None:
        self.indexes: list[int] = []
        self.size_bytes = 0
        self.running = asyncio.Lock()
        self.results: dict[int, Early] | None = None


class Batches:
    """Each group has its own, so that a hard one's timeout does not undo an easy one's."""

    def __init__(
        self,
        cases: Sequence[Case],
        groups: Sequence[str | None],
        run: Callable[[list[Case]], Awaitable[list[Early]]],
    ) -> None:
        self._cases, self._run = cases, run
        self._of_case: dict[int, Batch] = {}
        filling: dict[str | None, Batch] = defaultdict(Batch)
        # Authors put the hardest last, and a memo that easier ones have warmed must not carry it.
        for index, case in reversed([*enumerate(cases)]):
            if case.public:
                continue
            size_bytes = len(case.stdin) + len(case.expected)
            if filling[groups[index]].size_bytes + size_bytes > MOST_BYTES:
                del filling[groups[index]]
            self._of_case[index] = batch = filling[groups[index]]
            batch.indexes.append(index)
            batch.size_bytes += size_bytes

    async def early(self, index: int) -> Early | None:
        """A batch is run when the first of its cases is due."""
        if not (batch := self._of_case.get(index)) or len(batch.indexes) == 1:
            return None
        async with batch.running:
            if batch.results is None:
                batch.results = {}
                results = await self._run([self._cases[at] for at in batch.indexes])
                batch.results.update(zip(batch.indexes, results, strict=False))
        return batch.results.pop(index, None)
