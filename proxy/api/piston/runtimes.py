"""Our languages under Piston's names."""

import re

from contracts.errors import InputError
from contracts.languages import Language
from contracts.piston import Runtime
from proxy.languages.catalogue import Catalogue

NAMES = {
    "cpp": "c++",
    "csharp-mono": "csharp",
    "csharp": "csharp.net",
    "fsharp": "fsharp.net",
    "vbnet": "basic.net",
    "assembly": "nasm64",
    "r": "rscript",
    "sql": "sqlite3",
    "executable": "file",
}
"""Where Piston's is not our key."""


def runtime_of(language: Language, catalogue: Catalogue) -> Runtime:
    found = re.search(r"\d+(\.\d+)*", catalogue.name(language).partition("(")[2])
    version = ".".join([*(found[0] if found else "0").split("."), "0", "0"][:3])
    name = NAMES.get(language.key, language.key)
    return Runtime(name, version, [alias for alias in (language.key, *language.aliases) if alias != name])


def installed(catalogue: Catalogue) -> list[Language]:
    return [each for each in catalogue.by_key.values() if each.kind != "project" and catalogue.is_installed(each, True)]


def language_of(name: str, version: str, catalogue: Catalogue) -> Language:
    """Any version will do, but for C#, where it tells Mono from .NET."""
    if not (language := catalogue.named(name)) or language.kind == "project":
        raise InputError(f"{name[:100]}-{version[:100]} runtime is unknown")
    mono = catalogue.by_key.get("csharp-mono")
    if language.key == "csharp" and "net" not in name.lower() and mono and catalogue.is_installed(mono, here=True):
        is_monos = version.partition(".")[0] == runtime_of(mono, catalogue).version.partition(".")[0]
        language = mono if is_monos or not catalogue.is_installed(language, here=True) else language
    catalogue.check_installed(language, here=True)
    return language
