"""Settings of live runs."""

from typing import Annotated

from msgspec import Meta, Struct

from proxy.settings.kinds import Count


class LiveSettings(Struct, frozen=True, kw_only=True):
    live_max_runs: Annotated[int, Meta(ge=0, le=2000)] = 128
    live_idle_timeout_ms: Count = 600_000
    live_timeout_ms: Count = 3_600_000
