"""The operations routes on the wire."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType, field

from contracts.plan import Profile


class Health(Struct, frozen=True):
    status: Literal["ok", "shutting_down", "unavailable"]
    version: str
    error: str | UnsetType = UNSET


class Profiles(Struct, frozen=True):
    default: Profile
    allowed: list[Profile]


class CacheUse(Struct, frozen=True):
    enabled: bool
    entries: int
    bytes: int
    hits: int


class SlotUse(Struct, frozen=True):
    total: int
    in_use: int


class Info(Struct, frozen=True, kw_only=True):
    """`limits` is keyed by the settings' names in lower case, with sizes in bytes."""

    version: str
    limit_class: str = field(name="class")
    classes: list[str]
    limits: dict[str, float | str | list[str]]
    profiles: Profiles
    cache: CacheUse
    slots: SlotUse
