"""INFLIGHT_MAX_BYTES: room for the bodies, their decoded forms and the replies that the process holds.

Small bodies, large bodies and replies each have a part, so that none waits behind another. A request waits for
room for its body, and then for its reply, and for neither while it holds a slot, so nothing can deadlock.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from contracts.plan import KIB, MIB
from proxy.api.replies import RefusedError
from proxy.concurrency.line import Line, Ticket
from proxy.jobs.drain import Drain

T = TypeVar("T")

SMALL_BYTES = 128 * KIB
"""A body or a reply of no more than this costs about what its connection's buffers do."""
RESULT_BYTES = 32 * KIB
"""Reserved with each body, for its job and a usual result."""
WAITER_BYTES = 512 * KIB
"""What has been read of a large body by the time that it waits."""
POLL_BYTES = 3 * MIB
"""A read that holds no more than this goes with the small bodies, and so never waits behind a download."""


class _Part(Line):
    def __init__(self, total: int) -> None:
        super().__init__(self._may_enter)
        self.total = total

    def _may_enter(self, held: Sequence[int], amount: int) -> bool:
        """One request may overdraw the part, if its owner has nothing in it. So no owner can shut out another."""
        of_all, of_owner, _ = held
        return of_all + amount <= self.total or (not of_owner and of_all <= self.total)

    def ask(self, owner: str, size: int) -> Ticket:
        """An owner's requests of like sizes take one turn between them. One that is too large takes the whole part."""
        return self.join((owner, str(size.bit_length() // 2)), min(size, self.total), lambda _: None)


class Budget:
    def __init__(self, total: int, wait_seconds: float) -> None:
        self.total = total
        self.wait_seconds = wait_seconds
        self.small, self.large, self.replies = _Part(total // 4), _Part(total // 2), _Part(total // 4)
        self.waiting: Counter[str] = Counter()
        """The bytes that requests which wait have in their buffers, by owner."""

    def held(self) -> int:
        return self.small.held + self.large.held + self.replies.held

    def exhausted(self) -> RefusedError:
        message = f"The server holds all that it may of other requests: INFLIGHT_MAX_BYTES is {self.total}"
        return RefusedError(503, "memory_exhausted", message)


class Room:
    """What one request holds, until its reply is sent."""

    __slots__ = ("_budget", "_drain", "_owner", "_tickets")

    def __init__(self, budget: Budget, owner: str, drain: Drain) -> None:
        self._budget = budget
        self._owner = owner
        self._drain = drain
        self._tickets: dict[_Part, Ticket] = {}

    def leave(self) -> None:
        for part, ticket in self._tickets.items():
            part.leave(ticket)

    async def for_body(self, size: int, weight: int) -> None:
        """`weight` is the most bytes that the route holds for each byte of body. A second call corrects the size."""
        budget, amount = self._budget, RESULT_BYTES + size * weight
        part = budget.small if size <= SMALL_BYTES else budget.large
        await self._take(part, amount, min(size, WAITER_BYTES))

    async def load(self, fetch: Callable[[], Awaitable[T]], size_of: Callable[[T], int]) -> T:
        """Stored data that comes in one read. If it proves large and there is no room, it is dropped, and fetched
        again in its turn."""
        found = await fetch()
        size = size_of(found)
        if not (part := self._part_for(size)) or self._ask(part, size):
            return found
        del found
        await self._wait(part)
        return await fetch()

    async def for_stored(self, size: int) -> None:
        """Before data that comes in pieces, which any number of requests would otherwise gather side by side."""
        if part := self._part_for(size):
            await self._take(part, size)

    async def for_loads(self, size: int) -> None:
        """For a reply that is yet to be gathered, or is sent in pieces of this size and so cannot be refused later."""
        await self._take(self._budget.replies, size)

    def for_reply(self, size: int) -> None:
        """One that outgrew its room is in memory already, so it cannot wait. It is counted, and is refused only if
        replies that are still unread, its owner's among them, take the whole budget."""
        budget, part = self._budget, self._budget.replies
        if size <= SMALL_BYTES or size <= sum(ticket.held for ticket in self._tickets.values()):
            return
        if part not in self._tickets:
            self._ask(part, size)
        ticket = self._tickets[part]
        if part.held + size > budget.total and ticket.groups[1].held > ticket.held:
            raise budget.exhausted()
        part.resize(ticket, size)

    def _part_for(self, stored_bytes: int) -> _Part | None:
        if stored_bytes <= SMALL_BYTES:
            return None
        return self._budget.small if stored_bytes <= POLL_BYTES and not self._tickets else self._budget.replies

    def _ask(self, part: _Part, amount: int) -> bool:
        """Whether it has the room at once, as it does if it held some of that part already."""
        if ticket := self._tickets.get(part):
            part.resize(ticket, min(amount, part.total))
        else:
            self._tickets[part] = ticket = part.ask(self._owner, amount)
        return bool(ticket.held)

    async def _take(self, part: _Part, amount: int, buffered: int = 0) -> None:
        if not self._ask(part, amount):
            await self._wait(part, buffered)

    async def _wait(self, part: _Part, buffered: int = 0) -> None:
        budget = self._budget
        if budget.waiting[self._owner] and budget.waiting.total() + buffered > budget.total:
            raise budget.exhausted()
        budget.waiting[self._owner] += RESULT_BYTES + buffered
        try:
            async with self._drain.work(), asyncio.timeout(budget.wait_seconds):
                await self._tickets[part].turn()
        except TimeoutError:
            raise budget.exhausted() from None
        finally:
            budget.waiting -= Counter({self._owner: RESULT_BYTES + buffered})
