"""A limit class's scheduler: which job begins, and whose plan gets the next slot and its memory."""

from collections import Counter
from collections.abc import Sequence

from contracts.errors import CapacityError, InputError, QueueFullError
from proxy.concurrency.line import Line
from proxy.jobs.live import LiveRuns
from proxy.settings import Settings

BEGUN_PER_SLOT, MOST_BEGUN_PER_SLOT = 2, 8


class Share:
    """The slots that one of the operator's settings allows, and the jobs that wait for them."""

    def __init__(self, slots: int, most_waiting: int, keys: int) -> None:
        self.total = slots
        self.slots = Line.of(slots)
        self.door = Line(self._may_begin)
        self.waiting: Counter[str] = Counter()
        """Jobs that have had no slot yet, by key."""
        self.most_waiting = most_waiting
        self.prompt_slots = 0
        """What jobs of the prompt lane hold or wait for."""
        self._keys = max(keys, 1)

    def _may_begin(self, begun: Sequence[int], _: int) -> bool:
        """Were all jobs to take turns, all would hold a compile and all would end late. So a few do, and beside
        them one of each owner who has none."""
        of_all, of_key, _, of_lane, _ = begun
        return not of_key or of_all < self.total * (BEGUN_PER_SLOT if of_lane else MOST_BEGUN_PER_SLOT)

    def has_room(self, key: str, count: int) -> bool:
        """A key that fills the queue does not shut out the others, each of which keeps its part of it."""
        most = self.most_waiting
        return self.waiting.total() + count <= most or self.waiting[key] + count <= most // self._keys

    def check_request(self, key: str) -> None:
        if self.slots.held >= self.total and not self.has_room(key, 1):
            raise QueueFullError

    def check_stored(self, key: str, count: int) -> None:
        if count > self.most_waiting:
            raise InputError(f"a batch of {count} can never fit the queue: MAX_QUEUE_SIZE is {self.most_waiting}")
        if not self.has_room(key, count):
            raise QueueFullError

    def check_prompt(self, width: int) -> None:
        if self.prompt_slots + width > self.total:
            message = f"This needs {width} slots, and {self.prompt_slots} are in use; MAX_CONCURRENCY is {self.total}"
            raise CapacityError(message)


class Scheduler:
    def __init__(self, settings: Settings) -> None:
        access, judge0 = settings.access, settings.judge0
        self.stored = Share(judge0.count, judge0.max_queue_size, len(access.judge0_keys))
        """For jobs that outlive their request."""
        self.in_request = Share(
            settings.faber.max_concurrency, settings.grading.grade_queue_size, len(access.faber_keys)
        )
        self.live = LiveRuns(settings)
        self.memory = Line(self._has_memory)
        self._memory_bytes = settings.limits.tasks_memory_bytes

    def _has_memory(self, held: Sequence[int], size_bytes: int) -> bool:
        """A plan that is too large to fit goes alone. It does not wait for live runs, which may take an hour."""
        live_bytes = self.live.memory_bytes if self.live.shares_memory else 0
        return held[0] <= live_bytes or held[0] + size_bytes <= self._memory_bytes
