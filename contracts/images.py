"""How a sandbox image is made. docs/languages.md describes each field."""

from msgspec import Struct


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    base: str | None = None
    """The recipe to build on. Without it or `docker_image`, core."""
    docker_image: str | None = None
    architectures: tuple[str, ...] = ("amd64", "arm64")
    apt: tuple[str, ...] = ()
    conda: dict[str, tuple[str, ...]] = {}
    """conda-forge packages, by the folder to install them in."""
    conda_dependencies: bool = True
    npm: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    files: dict[str, str] = {}
    """Text files by absolute path, written before anything runs."""
    prepare: str = ""
    """A bash script, run as root after the packages are installed."""
    versions: dict[str, str] = {}
    """Commands that print a version, by the placeholder that it fills in a language's name."""

    def __post_init__(self) -> None:
        if self.base and self.docker_image:
            raise ValueError("Expected `base` or `docker_image`, not both")
