"""The operator's settings: read once, from the environment and an env file, into typed values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
from dotenv.parser import parse_stream

from contracts.errors import SetupError
from proxy.settings.faber import FaberSettings
from proxy.settings.grading import GradingSettings
from proxy.settings.judge0 import ExtraSettings, Judge0Settings
from proxy.settings.limits import ClassLimits, SchedulerSettings, limits_of, under
from proxy.settings.live import LiveSettings
from proxy.settings.server import AccessSettings, IsolationSettings, ServerSettings
from proxy.settings.store import StoreSettings


class Settings(msgspec.Struct, frozen=True):
    server: ServerSettings
    access: AccessSettings
    isolation: IsolationSettings
    faber: FaberSettings
    judge0: Judge0Settings
    extra: ExtraSettings
    grading: GradingSettings
    live: LiveSettings
    scheduler: SchedulerSettings
    store: StoreSettings
    limits: ClassLimits
    """Follows from the others."""

    def of_judge0(self, extra: bool) -> Judge0Settings:
        return self.extra if extra else self.judge0


GROUPS: dict[str, type[msgspec.Struct]] = {
    name: kind for name, kind in get_type_hints(Settings).items() if name != "limits"
}
NAMES = frozenset(field.upper() for group in GROUPS.values() for field in group.__struct_fields__)


def read_env_file(path: Path) -> dict[str, str]:
    values = {}
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in parse_stream(file):
                if line.error or (line.key and line.value is None):
                    number = line.original.line + _leading_newlines(line.original.string)
                    raise SetupError(f"{path}, line {number}: expected NAME=value")
                if line.key:
                    values[line.key.upper()] = line.value or ""
    except UnicodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}") from error
    return values


def _leading_newlines(text: str) -> int:
    return text[: len(text) - len(text.lstrip())].count("\n")


def _value(name: str, text: str, kind: Any) -> Any:
    parse = next(filter(callable, getattr(kind, "__metadata__", ())), str)
    try:
        return msgspec.convert(parse(text), kind, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise SetupError(f"The setting {name}={text} is not valid: {error}") from None


def load(*layers: Mapping[str, str]) -> Settings:
    """A later layer wins. A blank value counts as not set, as in Judge0's own file."""
    texts = {name: text.strip() for layer in layers for name, text in layer.items() if text.strip()}
    groups: dict[str, Any] = {}
    for group_name, group in GROUPS.items():
        values = {
            field: _value(field.upper(), texts[field.upper()], kind)
            for field, kind in get_type_hints(group, include_extras=True).items()
            if field.upper() in texts
        }
        try:
            groups[group_name] = group(**values)
        except ValueError as error:
            raise SetupError(str(error)) from None
    limits = limits_of(groups["faber"], groups["judge0"], groups["scheduler"], groups["live"], stated=texts.keys())
    groups |= {name: under(limits.ceilings, groups[name]) for name in ("judge0", "extra")}
    return Settings(**groups, limits=limits)
