"""Attributes into a submission, or into Judge0's own messages on what is wrong with them."""

from collections.abc import Callable
from functools import cache
from typing import Any

from contracts.errors import InputError
from contracts.judge0 import LIMITS, Submission
from contracts.judge0_wire import FieldErrors
from contracts.languages import Language
from proxy.api.judge0 import attributes
from proxy.api.judge0.archived import ARCHIVED
from proxy.api.judge0.params import Params
from proxy.languages.catalogue import NOT_SERVED
from proxy.programs import archives, projects
from proxy.programs.program import program_of
from proxy.service.service import Service
from proxy.settings.judge0 import Judge0Settings

STOCK = Judge0Settings()
BLANK = "can't be blank"
PER_PROCESS = ("enable_per_process_and_thread_time_limit", "enable_per_process_and_thread_memory_limit")
SWITCHES = (*PER_PROCESS, "redirect_stderr_to_stdout", "enable_network")


@cache
def _usual_limits(settings: Judge0Settings, language_memory_kb: int | None) -> dict[str, float]:
    defaults = {name: getattr(settings, name) for name in LIMITS}
    defaults["memory_limit"] = max(settings.memory_limit, language_memory_kb or 0)
    return {name: LIMITS[name][0](min(value, getattr(settings, f"max_{name}"))) for name, value in defaults.items()}


def _joined(names: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


class Validation:
    def __init__(self, service: Service, extra: bool, attributes: Params, encoded: bool) -> None:
        self.errors: FieldErrors = {}
        self._service = service
        self._settings = service.settings.of_judge0(extra)
        self._attributes = attributes
        self._encoded = encoded
        self._values: dict[str, Any] = {"extra": extra}
        self._language: Language | None = None

        self._read("language_id", self._find_language)
        for name in ("source_code", "stdin", "expected_output"):
            self._read(name, self._content)
        self._values |= _usual_limits(self._settings, self._language.memory_limit_kb if self._language else None)
        for name in LIMITS:
            if name in attributes or name == "wall_time_limit":
                self._read(name, self._limit)
        for name in SWITCHES:
            if name in attributes or getattr(self._settings, name):
                self._read(name, self._switch)
        for name, read in (
            ("compiler_options", self._options),
            ("command_line_arguments", self._arguments),
            ("callback_url", self._callback),
            ("additional_files", self._files),
        ):
            if name in attributes or self._is_project:
                self._read(name, read)

    def submission(self, caller: str, keep_executables: bool) -> Submission:
        return Submission(**self._values, cache_scope=caller, keep_executables=keep_executables)

    def _read(self, name: str, read: Callable[[str, object], object]) -> None:
        try:
            self._values[name] = read(name, self._attributes.get(name))
        except InputError as error:
            self.errors[name] = list(error.args)

    def _find_language(self, _: str, value: object) -> int:
        if attributes.is_blank(value):
            raise InputError(BLANK, "language with id  doesn't exist")
        number, extra = int(attributes.number(value)), self._values["extra"]
        catalogue = self._service.catalogue
        self._language = catalogue.by_id(extra).get(number)
        if self._language:
            catalogue.check_installed(self._language)
            self._values["language_name"] = catalogue.name(self._language)
            return number
        if number in ARCHIVED and not extra:
            raise InputError(f"language with id {number} is archived and cannot be used anymore")
        if number in NOT_SERVED and not extra:
            raise InputError(NOT_SERVED[number])
        raise InputError(f"language with id {number} doesn't exist")

    @property
    def _is_project(self) -> bool:
        return self._language is not None and self._language.kind == "project"

    def _content(self, name: str, value: object) -> bytes | None:
        content = attributes.content(value, self._encoded)
        if name == "source_code" and attributes.is_blank(content) != self._is_project:
            raise InputError("must be blank" if self._is_project else BLANK)
        return content

    def _default(self, name: str) -> float:
        default: float = self._values[name]
        cpu_seconds = self._values["cpu_time_limit"] or self._settings.max_cpu_time_limit
        if name == "wall_time_limit" and cpu_seconds > min(self._settings.cpu_time_limit, STOCK.cpu_time_limit):
            return max(default, cpu_seconds + self._values["cpu_extra_time"] + 1)
        return default

    def _limit(self, name: str, value: object) -> float:
        kind, least = LIMITS[name]
        most: float = getattr(self._settings, f"max_{name}")
        if attributes.is_blank(value):
            return kind(min(self._default(name), most))
        number = kind(attributes.number(value))
        if number < least:
            is_count = kind is int and least == 1
            raise InputError("must be greater than 0" if is_count else f"must be greater than or equal to {least}")
        if number > most:
            raise InputError(f"must be less than or equal to {most}")
        return number

    def _switch(self, name: str, value: object) -> bool:
        on: bool = getattr(self._settings, name) if attributes.is_blank(value) else attributes.boolean(value)
        if on and name in PER_PROCESS and not getattr(self._settings, f"allow_{name}"):
            raise InputError("this option cannot be enabled")
        if on and name == "enable_network" and not self._settings.network_allowed:
            raise InputError("enabling network is not allowed")
        return on

    def _options(self, _: str, value: object) -> str | None:
        options, allowed = attributes.words(value), self._settings.allowed_languages_for_compiler_options
        if attributes.is_blank(options):
            return options
        if not self._settings.enable_compiler_options:
            raise InputError("setting compiler options is not allowed")
        if self._language and not self._language.compile:
            raise InputError("setting compiler options is only allowed for compiled languages")
        if self._language and not self._settings.allows_options(self._language.name):
            raise InputError(f"setting compiler options is only allowed for {_joined(allowed)}")
        return options

    def _arguments(self, _: str, value: object) -> str | None:
        arguments = attributes.words(value)
        if not attributes.is_blank(arguments) and not self._settings.enable_command_line_arguments:
            raise InputError("setting command line arguments is not allowed")
        return arguments

    def _callback(self, _: str, value: object) -> str | None:
        if attributes.is_blank(value):
            return "" if value in ("", b"") else None
        if not self._settings.enable_callbacks:
            raise InputError("setting callback is not allowed")
        url = attributes.text(value) or ""
        self._service.callbacks.targets.check_url(url)
        return url

    def _files(self, _: str, value: object) -> bytes | None:
        if attributes.is_blank(value):
            if self._is_project:
                raise InputError(BLANK)
            return b"" if value in ("", b"") else None
        if not self._settings.enable_additional_files:
            raise InputError("setting additional files is not allowed")
        uploaded = isinstance(value, bytes) and value.startswith(b"PK")  # base64 of a zip starts with UEs
        archive = attributes.content(value, encoded=not uploaded) or b""
        files = archives.unzip(archive, self._settings.max_extract_size)
        if self._language and self._is_project:
            program_of(self._language, b"", files)
            catalogue = self._service.catalogue
            if host := projects.needed(projects.names_in(files), catalogue.by_key.values()):
                catalogue.check_installed(host)
        return archive
