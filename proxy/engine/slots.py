"""Slots: how many tasks may run at once."""

from collections.abc import Iterator
from contextlib import contextmanager


class Slots:
    def __init__(self, total: int) -> None:
        self.total = total
        self.in_use = 0

    def has_room(self, count: int) -> bool:
        return self.in_use + count <= self.total

    @contextmanager
    def take(self, count: int) -> Iterator[None]:
        """For a caller that has just seen that there is room."""
        self.in_use += count
        try:
            yield
        finally:
            self.in_use -= count
