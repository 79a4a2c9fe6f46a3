"""How a sandbox image is made."""

from msgspec import Struct


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    apt: tuple[str, ...] = ()
    prepare: str = ""
    """A bash script, run as root after the packages are installed."""
    files: dict[str, str] = {}
    """Text files by absolute path, written before `prepare` runs."""
