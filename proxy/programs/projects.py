"""Which language's image a multi-file program runs in."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import msgspec

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import File
from proxy.programs.program import clean, scripts_of
from proxy.programs.shell import commands_in

MOST_BYTES = 64_000
"""Of all of a project's scripts together. What is beyond is not read."""
SHELLS = {"bash", "sh", "source", "."}
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
MAKE_VARIABLE = re.compile(r"^(\w+)[ \t]*[:?]?=[ \t]*([^\n'#]*)", re.MULTILINE)
RECIPE = re.compile(r"^\t[@+-]*(.*)", re.MULTILINE)
IMPORT = re.compile(rb"^[ \t]*(?:import|from)[ \t]+(\w+)", re.MULTILINE)
TOOLCHAIN_FOLDER = re.compile(r"/usr/(?:local|include)/[\w.+-]+")
NOT_SERVED = {"fbc": "FreeBASIC"}


class Names(msgspec.Struct, frozen=True):
    """Commands and toolchains' folders."""

    certain: frozenset[str]
    likely: frozenset[str]
    """Those, what a makefile has in any of its targets, and `import NAME` for Python's modules."""


def _commands(scripts: list[bytes], files: Mapping[str, bytes]) -> Iterator[list[str]]:
    """With those of the scripts that these start."""
    unread, left = dict(files), MOST_BYTES
    while scripts and left > 0:
        script = clean(scripts.pop()[:left])
        left -= len(script)
        for command, *arguments in commands_in(script.decode(errors="replace")):
            yield [command, *arguments]
            in_shell = command.rpartition("/")[2] in SHELLS
            operand = next((word for word in arguments if not word.startswith("-")), "") if in_shell else command
            started = unread.pop(operand.removeprefix("/box/").removeprefix("./"), b"")
            if in_shell and any(re.fullmatch("-[a-z]*", word) and "c" in word for word in arguments[:2]):
                scripts.append(operand.encode())
            elif in_shell or operand.endswith(".sh") or re.match(rb"#!\S*(env +|/)(ba)?sh\b", started[:80]):
                scripts.append(started)
            elif started.startswith(b"#!"):
                scripts.append(started[2:200].partition(b"\n")[0])


def _names(commands: Iterator[list[str]]) -> set[str]:
    names = set()
    for words in commands:
        folder, _, name = words[0].rpartition("/")
        if not folder or folder.startswith(("/usr/", "/bin", "/opt/")):
            names.add(name)
        if name not in ("echo", "printf"):
            names.update(TOOLCHAIN_FOLDER.findall(" ".join(words)))
    return names


def _as_script(makefile: bytes) -> bytes:
    text = clean(makefile[:MOST_BYTES]).decode(errors="replace")
    variables = [f"{name}='{value}'" for name, value in MAKE_VARIABLE.findall(text)]
    return re.sub(r"\$\((\w+)\)", r"${\1}", "\n".join(variables + RECIPE.findall(text))).encode()


def names_in(files: Sequence[File]) -> Names:
    contents = {file.path: file.content for file in files}
    certain = _names(_commands([contents[path] for path in scripts_of(contents) if path], contents))
    likely = set(certain)
    if "make" in certain:
        likely |= _names(_commands([_as_script(contents[name]) for name in MAKEFILES if name in contents], contents))
    if any(name.startswith("python") for name in likely):
        modules = {name for path in contents if path.endswith(".py") for name in IMPORT.findall(contents[path])}
        own = {path.partition("/")[0].removesuffix(".py").encode() for path in contents}
        likely |= {f"import {name.decode()}" for name in modules - own}
    return Names(frozenset(certain), frozenset(likely))


def _with_all(names: frozenset[str], languages: Collection[Language]) -> Language | None:
    """The plainest language that has each of the names that any language has. None if there are no such names."""
    owners = {
        name: language
        for language in sorted(languages, key=lambda language: len(language.commands), reverse=True)
        for name in names.intersection(language.commands)
    }
    if not owners:
        return None
    if able := [language for language in languages if owners.keys() <= {*language.commands}]:
        return min(able, key=lambda language: len(language.commands))
    named = " and ".join(f"{name} (in the {language.image} image)" for name, language in sorted(owners.items()))
    raise InputError(
        f"its scripts use {named}, but a program runs in one image. Keep to one of them, beside C, C++, Python 3, "
        "JavaScript, Java and Bash, or add a language that has them all in its `commands`"
    )


def needed(names: Names, languages: Collection[Language]) -> Language | None:
    """The language that the scripts cannot do without. Raises InputError if no one language will do."""
    for name in names.certain & NOT_SERVED.keys() - {name for language in languages for name in language.commands}:
        raise InputError(f"its scripts use {name}, and {NOT_SERVED[name]} is not served")
    return _with_all(names.certain, languages)


def placed(
    project: Language, files: Sequence[File], languages: Collection[Language], is_installed: Callable[[Language], bool]
) -> Language:
    """`project` in the image, and with the environment, of the language that it needs or else is better off with."""
    names = names_in(files)
    try:
        host = needed(names, languages)
    except InputError:
        return project  # it was accepted before the languages changed
    if not host:
        likely = {each.key: len(names.likely & {*each.commands, *each.better_for}) for each in languages}
        helpful = [language for language in languages if likely[language.key] and is_installed(language)]
        host = max(helpful, key=lambda language: (likely[language.key], -len(language.commands)), default=project)
    return msgspec.structs.replace(
        project,
        image=host.image,
        env=project.env | host.env,
        out_of_memory=host.out_of_memory,
        max_stack_kb=host.max_stack_kb,
    )
