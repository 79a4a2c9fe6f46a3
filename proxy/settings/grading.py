"""Settings of the grading API."""

from typing import Annotated

from msgspec import Meta, Struct

from contracts.plan import MIB
from proxy.settings.kinds import LARGEST, Count, Size


class GradingSettings(Struct, frozen=True, kw_only=True):
    grade_timeout_ms: Count = 300_000
    grade_queue_size: Annotated[int, Meta(ge=0, le=LARGEST)] = 1000
    grade_body_limit_bytes: Size = 64 * MIB
