"""Limit classes: a TOML file with the environment's names, and a table for each class."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from contracts.errors import SetupError
from proxy.settings import NAMES, Settings, load
from proxy.settings.limits import CEILINGS
from proxy.settings.server import ServerSettings
from proxy.settings.toml_files import read_toml

DEFAULT_CLASS = "default"
"""The one that is served at the root."""
CLASS_NAME = re.compile(r"[\w-]{1,24}", re.ASCII)
KEYS = ("API_KEY", "AUTHN_TOKEN")
OF_THE_PROCESS = frozenset(map(str.upper, ServerSettings.__struct_fields__))

Classes = dict[str, Settings]
"""By name, the default first."""


class Config(NamedTuple):
    shared: dict[str, str]
    classes: dict[str, dict[str, str]]


def _text(name: str, value: object) -> str:
    if name == "TRUSTED_PROXIES" and value == []:
        return "none"
    if isinstance(value, list):
        return ("," if name in ("API_KEY", "AUTHOR_KEY", "SANDBOX_FOLDERS") else " ").join(map(str, value))
    return str(value)


def _texts(table: Mapping[str, Any], place: str) -> dict[str, str]:
    for key, value in table.items():
        if key.upper() not in NAMES:
            nearest = difflib.get_close_matches(key.upper(), [*NAMES, "CLASSES"], n=1, cutoff=0)[0]
            raise SetupError(
                f"{place}: there is no setting {key}. Did you mean {nearest.replace('CLASSES', 'classes')}?"
            )
        if isinstance(value, dict):
            raise SetupError(f"{place}: {key} must be a value, not a table")
    return {key.upper(): _text(key.upper(), value) for key, value in table.items()}


def read_config(path: Path) -> Config:
    document = read_toml(path)
    tables: object = next((document.pop(key) for key in list(document) if key.lower() == "classes"), {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise SetupError(f"{path}: each class is a table, as in [classes.small]")
    classes = {}
    for name, table in tables.items():
        place = f"{path}, [classes.{name}]"
        if name == DEFAULT_CLASS or not CLASS_NAME.fullmatch(name):
            raise SetupError(f"{place}: a name is up to 24 letters, digits, - and _, and is not {DEFAULT_CLASS}")
        classes[name] = _texts(table, place)
        if misplaced := sorted(OF_THE_PROCESS.intersection(classes[name])):
            raise SetupError(f"{place}: {misplaced[0]} is for the whole process. Set it at the top of the file.")
    return Config(_texts(document, str(path)), classes)


def load_classes(config: Config, *layers: Mapping[str, str]) -> Classes:
    """A class's own values win over all else. One with a students' key of its own inherits no kind of key, and
    one with a ceiling of its own does not inherit Judge0's maximum for the same."""
    shared = {name: text for layer in (config.shared, *layers) for name, text in layer.items() if text.strip()}
    classes = {DEFAULT_CLASS: load(shared)}
    for name, own in config.classes.items():
        stated = {key for key, text in own.items() if text.strip()}
        overruled = {each.judge0_maximum.upper() for each in CEILINGS.values() if each.setting in stated}
        overruled.update((*KEYS, "AUTHOR_KEY") if stated.intersection(KEYS) else ())
        try:
            classes[name] = load({key: text for key, text in shared.items() if key not in overruled}, own)
        except SetupError as error:
            raise SetupError(f"In the class {name}: {error}") from None
    for name, settings in classes.items():
        if not settings.judge0.count and not settings.server.database_url:
            raise SetupError(f"In the class {name}: COUNT=0 leaves the work to others, and so needs a DATABASE_URL")
    return classes
