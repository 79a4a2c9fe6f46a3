"""Reading image recipes."""

from pathlib import Path

import msgspec

from contracts.images import Recipe


def load_recipes() -> dict[str, Recipe]:
    return {
        path.stem: msgspec.toml.decode(path.read_bytes(), type=Recipe)
        for path in sorted(Path(__file__).parent.glob("images/*.toml"))
    }
