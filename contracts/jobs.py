"""A job: what one caller asked for, whatever the dialect."""

from enum import StrEnum

from msgspec import Struct

MAX_USER_LENGTH = 200


class Verdict(StrEnum):
    """What results mean. Each dialect has its own words for these."""

    ACCEPTED = "accepted"
    WRONG_ANSWER = "wrong_answer"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    OUTPUT_LIMIT = "output_limit"
    RESTRICTED_FUNCTION = "restricted_function"
    RUNTIME_ERROR = "runtime_error"
    COMPILE_ERROR = "compile_error"
    JUDGE_ERROR = "judge_error"
    SKIPPED = "skipped"


class Caller(Struct, frozen=True):
    key: str = ""
    """A digest that stands for the key. Callers share compiles and uploads only if they share this."""
    label: str = ""
    """What the log and the metrics call the key."""
    client: str = ""
    is_author: bool = False


class Lane(StrEnum):
    """How a job waits. An owner's lanes take turns."""

    PROMPT = "prompt"
    """It waits only for slots that other lanes hold, and is refused if its own lane has them all."""
    AWAITED = "awaited"
    BACKGROUND = "background"
    SPARE = "spare"
    """It begins only when no other stored job waits, and takes no room in the queue."""


class Job(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    caller: Caller
    user: str = ""
    """Whom the caller says that it acts for. The key and this are the job's owner."""
    lane: Lane
    request: str
    """Jobs that came together share this, and take one turn between them."""
    language: str = ""
    created_at: float

    @property
    def owner(self) -> tuple[str, ...]:
        return self.caller.key, self.user

    @property
    def place(self) -> tuple[str, ...]:
        """Those that take turns, from the outermost."""
        return self.caller.key, self.user, self.lane, self.request
