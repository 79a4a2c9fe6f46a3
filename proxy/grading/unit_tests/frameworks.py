"""A test framework, as resolvers/LANGUAGE/tests.toml describes it."""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath as Path

from msgspec import Struct
from msgspec.structs import replace

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import File
from proxy.grading import harnesses
from proxy.grading.feedback import NEVER
from proxy.languages.catalogue import Catalogue
from proxy.programs.program import Program, words_of

LANGUAGES = {"pytest": "python", "junit": "java", "googletest": "cpp", "node": "javascript"}
OURS = ".judgeport"
"""The folder of the workspace that has the adapter's files."""


class Adapter(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """resolvers/unit-tests.md describes it."""

    image: str
    files: tuple[str, ...] = ()
    list: str
    compile: str = ""
    run: str
    startup_ms: int
    numbered: str = "{name}[{number}]"
    has_ids: bool = False
    has_tests: str = ""
    loads: str = NEVER
    ignored: str
    own_tests: str = NEVER
    impostors: str = NEVER
    lacking: str = NEVER
    rewrites: dict[str, str] = {}
    listed_as: dict[str, str] = {}


class Framework(Struct, frozen=True):
    language: Language
    """In the framework's image."""
    adapter: Adapter

    def program(self, files: Mapping[str, bytes], compiling: str, **paths: Iterable[str]) -> Program:
        """Each of `paths` stands for the word of the commands that has its name in braces."""
        ours = {Path(name).name: harnesses.render(self.language, name, {}) for name in self.adapter.files}
        every = {**files, **{f"{OURS}/{name}": text.encode() for name, text in ours.items()}}
        return Program(
            self.language,
            tuple(File(path, content) for path, content in every.items()),
            words_of(compiling),
            words_of(self.adapter.run),
            names={"source_file": self.language.source_file or ""},
            words={f"{{{word}}}": tuple(f"./{path}" for path in each) for word, each in paths.items()},
        )


def check_language(name: str, language: Language) -> None:
    if language.key != LANGUAGES[name]:
        raise InputError(f"`language`: the framework {name} is for {LANGUAGES[name]}")


def framework_of(name: str, catalogue: Catalogue) -> Framework:
    language = catalogue.by_key[LANGUAGES[name]]
    adapter = harnesses.load(language, "tests", Adapter)
    return Framework(replace(language, image=adapter.image, title=f"The framework {name}"), adapter)
