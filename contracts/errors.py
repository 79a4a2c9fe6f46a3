"""Failures that cross layers. Each message is written for the person who will read it."""

from collections.abc import Iterator
from contextlib import contextmanager


class SetupError(Exception):
    """The operator has to fix something before a command can go on."""


class SandboxUnavailableError(Exception):
    """No sandbox could be had, or one was lost. It says nothing about the code that was to run."""


class StoreUnavailableError(Exception):
    """The database could not do the work: a full disk, for one."""


class InputError(Exception):
    """A value in a request is not acceptable."""


class ProfileNotAllowedError(InputError):
    """Faber has a code of its own for this."""


class NoSuchProblemError(Exception):
    def __init__(self) -> None:
        super().__init__("No problem has this id")


class QueueFullError(Exception):
    def __init__(self) -> None:
        super().__init__("queue is full")


class CapacityError(Exception):
    """Work that is never queued found too few slots free."""


@contextmanager
def naming(field: str) -> Iterator[None]:
    """An InputError from the block says which field of the request it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"`{field}`: {error}") from None
