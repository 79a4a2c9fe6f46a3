"""Piston's request as a program and its limits. The messages that Piston has are its own, in its order."""

import base64
import binascii
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import msgspec
from msgspec.structs import replace

from contracts.errors import InputError, naming
from contracts.languages import Language
from contracts.paths import workspace_path
from contracts.plan import MIB, Limits
from contracts.problems import Sources
from proxy.api.piston.runtimes import language_of
from proxy.api.single_runs import Run
from proxy.grading.limits import usual_stack_bytes
from proxy.languages.catalogue import Catalogue
from proxy.programs.program import run_task
from proxy.programs.sources import program_of_sources
from proxy.settings import Settings

MAX_FILES = MAX_WORDS = 1000
MAX_WORD_BYTES = 100_000
LIMITS = {"memory_limit": ("memory_bytes", 2 * MIB), "timeout": ("wall_ms", 1), "cpu_time": ("cpu_ms", 1)}
"""Our name for each, and its least value."""
DECODERS = {"base64": base64.b64decode, "hex": bytes.fromhex}
APPENDED = {"c": ".c", "cpp": ".cpp", "csharp": ".cs", "csharp-mono": ".cs", "typescript": ".ts"}
"""Piston adds these to every text's name, so its clients leave them off."""

Body = Mapping[str, Any]


def _required(body: object, name: str, kind: type, where: str = "") -> Any:
    if not (isinstance(body, Mapping) and isinstance(value := body.get(name), kind)):
        raise InputError(f"{where}{name} is required as {'a string' if kind is str else 'an array'}")
    return value


def text_of(value: object) -> str:
    """Piston does not check the types of `stdin` and `args`."""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _path(file: Body, index: int, suffix: str) -> str:
    path = workspace_path(str(file.get("name") or f"file{index}.code"))
    return path + suffix if PurePosixPath(path).suffix in ("", ".code") else path


def _content(file: Body, index: int) -> bytes:
    try:
        return DECODERS.get(str(file.get("encoding")), str.encode)(file["content"])
    except (binascii.Error, ValueError):
        raise InputError(f"files[{index}].content is not valid {file['encoding']}") from None


def _sources(files: list[Body], language: Language, names: Catalogue) -> Sources:
    """The first text is the main file. It keeps its name only where others may know it by that."""
    texts = [index for index, file in enumerate(files) if str(file.get("encoding")) not in DECODERS]
    if not (texts or (files and language.kind == "executable")):
        raise InputError("files must include at least one utf8 encoded file")
    if len(files) > MAX_FILES:
        raise InputError(f"files may have {MAX_FILES} entries at most")
    main = texts[0] if texts else 0
    if len(files) == 1:
        return Sources(languages=(), source=_content(files[main], main))
    with naming("files"):
        suffixes = dict.fromkeys(texts, APPENDED.get(language.key, ""))
        paths = [_path(file, index, suffixes.get(index, "")) for index, file in enumerate(files)]
    contents = {path: _content(files[index], index) for index, path in enumerate(paths)}
    if len(contents) < len(files):
        raise InputError("files has two entries of one name")
    if language in names.with_extension(PurePosixPath(paths[main]).suffix):
        return Sources(languages=(), files=contents, entry=paths[main])
    return Sources(languages=(), source=contents.pop(paths[main]), files=contents)


def _words(body: Body, name: str) -> list[str]:
    """Piston's gateway reads anything but an array as none."""
    values = given if isinstance(given := body.get(name), list) else []
    if len(values) > MAX_WORDS or (given and not values and name != "args"):
        raise InputError(f"If specified, {name} must be an array of at most {MAX_WORDS} strings")
    words = list(map(text_of, values))
    if any("\0" in word for word in words) or sum(len(word.encode()) for word in words) > MAX_WORD_BYTES:
        raise InputError(f"{name} may have {MAX_WORD_BYTES} bytes in all, and no NUL")
    return words


def _limits(body: Body, stage: str, most: Limits) -> Limits:
    """Clients send -1 or 0 for the default, and whatever suited another server. One that asks for a terminal was
    written for this one, and so can be told."""
    asked = {}
    for suffix, (name, least) in LIMITS.items():
        try:  # a form has it as text
            value = msgspec.convert(body.get(f"{stage}_{suffix}") or 0, float, strict=False)
        except msgspec.ValidationError:
            raise InputError(f"If specified, {stage}_{suffix} must be a number") from None
        if body.get("tty") and value > getattr(most, name):
            raise InputError(f"{stage}_{suffix} cannot exceed the configured limit of {getattr(most, name)}")
        if value > 0:
            asked[name] = int(min(max(value, least), getattr(most, name)))
    return replace(most, **asked)


def run_of(body: Body, catalogue: Catalogue, settings: Settings, most: Limits) -> Run:
    name, files = _required(body, "language", str), body.get("files")
    files = _required({"files": [files] if isinstance(files, str) else files}, "files", list)
    files = [{"content": file} if isinstance(file, str) else file for file in files]
    for index, file in enumerate(files):
        _required(file, "content", str, f"files[{index}].")
    language = language_of(name, str(body.get("version") or "*"), catalogue)
    if (options := _words(body, "compiler_options")) and not (
        language.compile and settings.judge0.allows_options(language.name)
    ):
        raise InputError(f"compiler_options cannot be given for {language.key}")
    code = program_of_sources(language, _sources(files, language, catalogue), options=options)
    compile_limits, limits = _limits(body, "compile", settings.limits.compile), _limits(body, "run", most)
    task = run_task(code, replace(limits, stack_bytes=usual_stack_bytes(limits.memory_bytes)), _words(body, "args"))
    return Run(code, compile_limits, replace(task, profile=settings.faber.default_sandbox_profile))
