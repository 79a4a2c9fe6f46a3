"""RATE_LIMIT_PER_MINUTE."""

import math
from collections import OrderedDict, deque
from ipaddress import IPv6Network

from contracts.jobs import Caller
from proxy.api.replies import RefusedError

MINUTE = 60
MAX_SENDERS = 20_000
"""Past this, the one that was counted longest ago is forgotten."""


def _sender(caller: Caller) -> object:
    """A machine may choose any IPv6 address in its /64."""
    if caller.label or ":" not in caller.client:
        return caller.label or caller.client
    return IPv6Network((caller.client, 64), strict=False)


class Rates:
    """For each sender, the times at which its latest requests stop counting."""

    def __init__(self, per_minute: int) -> None:
        self._most = per_minute
        self._ends: OrderedDict[object, deque[float]] = OrderedDict()

    def admit(self, caller: Caller, now: float) -> None:
        if not self._most:
            return
        ends = self._ends.get(_sender(caller))
        if ends and len(ends) == self._most and (seconds := math.ceil(ends[0] - now)) > 0:
            refusal = RefusedError(429, "rate_limited", f"Too many requests: RATE_LIMIT_PER_MINUTE is {self._most}")
            refusal.headers["Retry-After"] = str(seconds)
            raise refusal
        self.count(caller, now, 1)

    def count(self, caller: Caller, now: float, requests: int) -> None:
        """What this minute has no room for is taken from the next ones."""
        if not (self._most and requests):
            return
        sender = _sender(caller)
        self._ends[sender] = ends = self._ends.pop(sender, None) or deque()
        while ends and ends[0] <= now:
            ends.popleft()
        for _ in range(requests):
            ends.append((ends.popleft() if len(ends) == self._most else now) + MINUTE)
        while len(self._ends) > MAX_SENDERS or next(iter(self._ends.values()))[-1] <= now:
            self._ends.popitem(last=False)
