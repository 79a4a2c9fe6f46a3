"""A line for something scarce, in which callers take turns."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Sequence

Fits = Callable[[Sequence[int], int], bool]
"""Whether a ticket may go, given what all hold together, then what each group of its place holds, and its amount."""


class _Group:
    __slots__ = ("held", "members", "name", "ready", "tickets")

    def __init__(self, name: str) -> None:
        self.name = name
        self.held = self.tickets = 0
        self.members: dict[str, _Group] = {}
        self.ready: OrderedDict[_Group | Ticket, None] = OrderedDict()
        """The members that have a ticket waiting, the one whose last turn is longest ago first."""

    def next(self) -> "Ticket":
        """Only those that hold something are passed over, so the length of the line costs nothing."""
        least = None
        for member in self.ready:
            if least is None or member.held < least.held:
                least = member
            if not member.held:
                break
        assert least
        return least.next() if isinstance(least, _Group) else least


class Ticket:
    __slots__ = ("amount", "groups", "held", "on_turn")

    def __init__(self, groups: list[_Group], amount: int, on_turn: Callable[["Ticket"], object]) -> None:
        self.groups = groups
        self.amount = amount
        self.on_turn = on_turn
        self.held = 0

    async def turn(self) -> None:
        """Waits for it, in place of `on_turn`. Whoever gives up has still to leave the line."""
        if not self.held:
            come = asyncio.Event()
            self.on_turn = lambda _: come.set()
            await come.wait()


class Line:
    """A place is a path of groups, such as a key and then a user. At each level the group that holds least goes
    next, and equals go in turn. Nobody overtakes a ticket that does not fit yet."""

    def __init__(self, fits: Fits) -> None:
        self._fits = fits
        self._all = _Group("")

    @classmethod
    def of(cls, total: int) -> "Line":
        """A ticket for more than the total goes alone."""
        return cls(lambda held, amount: not held[0] or held[0] + amount <= total)

    @property
    def held(self) -> int:
        return self._all.held

    def join(self, place: Sequence[str], amount: int, on_turn: Callable[[Ticket], object]) -> Ticket:
        """`on_turn` may be called before this returns. It must not use the line."""
        groups = [self._all]
        for name in place:
            members = groups[-1].members
            groups.append(members.get(name) or members.setdefault(name, _Group(name)))
        member: _Group | Ticket
        member = ticket = Ticket(groups, amount, on_turn)
        if not self._all.ready and self._fits([group.held for group in groups], amount):  # as it mostly does
            ticket.held = amount
            for group in groups:
                group.tickets += 1
                group.held += amount
            on_turn(ticket)
            return ticket
        for group in reversed(groups):
            group.tickets += 1
            group.ready[member] = None
            member = group
        self._serve()
        return ticket

    async def wait(self, place: Sequence[str], amount: int = 1) -> Ticket:
        ticket = self.join(place, amount, id)
        try:
            await ticket.turn()
        except asyncio.CancelledError:
            self.leave(ticket)
            raise
        return ticket

    def resize(self, ticket: Ticket, amount: int) -> None:
        """At once, whether or not it fits. That is no new turn, so its groups keep their places."""
        self._settle(ticket, held=amount, to_back=False)
        self._serve()

    def leave(self, ticket: Ticket) -> None:
        """Gives back what the ticket holds, or gives up its wait."""
        self._settle(ticket, held=0, leaving=True)
        self._serve()

    def _serve(self) -> None:
        while self._all.ready:
            ticket = self._all.next()
            if not self._fits([group.held for group in ticket.groups], ticket.amount):
                return
            self._settle(ticket, held=ticket.amount)
            ticket.on_turn(ticket)

    @staticmethod
    def _settle(ticket: Ticket, held: int, leaving: bool = False, to_back: bool = True) -> None:
        """A turn sends its groups to the back when it ends too, so that whoever came during it goes first."""
        change, ticket.held = held - ticket.held, held
        member: _Group | None = None
        for group in reversed(ticket.groups):
            group.held += change
            group.tickets -= leaving
            if member is None:
                group.ready.pop(ticket, None)
            elif not member.ready:
                group.ready.pop(member, None)
                if not member.tickets:
                    del group.members[member.name]
            elif change and to_back:
                group.ready.move_to_end(member)
            member = group
