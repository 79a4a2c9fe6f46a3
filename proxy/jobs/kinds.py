"""What the queue needs to know of a kind of job that outlives its request."""

from typing import Protocol

from contracts.jobs import Job
from proxy.engine.cache import Hold
from proxy.jobs.execution import Execution
from proxy.store.jobs import Ending


class Kind(Protocol):
    """`work` is what was asked for, in the kind's own encoding."""

    is_long: bool
    """Whether a job runs many plans, between which others should get their turns."""

    async def perform(self, work: bytes, execution: Execution, hold: Hold | None) -> Ending:
        """Sets the execution's verdict. `hold` is shared with the jobs of its batch that have the same program."""

    def failed(self, job: Job, message: str) -> Ending:
        """The ending after a fault of ours."""

    async def image_of(self, work: bytes) -> str | None:
        """The image that a worker must have. None for work that no worker can do, so that any may fail it."""

    async def notice(self, token: str) -> bytes | None:
        """The body of a finished job's callback, or None if the job is gone."""
