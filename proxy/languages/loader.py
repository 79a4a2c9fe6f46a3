"""Reading language files and image recipes: the built-in ones, then the operator's."""

import re
import shlex
from pathlib import Path
from typing import Any, TypeVar

import msgspec

import resolvers
from contracts.errors import SetupError
from contracts.images import Recipe
from contracts.languages import Language
from contracts.plan import CORE_IMAGE
from proxy.settings.toml_files import read_toml

T = TypeVar("T")
BUILT_IN = Path(__file__).parent
CORE_ENVIRONMENT = {"LANG": "en_US.UTF-8", "LANGUAGE": "en_US:en", "LC_ALL": "en_US.UTF-8", "USER": "sandbox"}
"""The locale is that of Judge0's image. Another Docker image may not have it."""


class Toolchains(msgspec.Struct, frozen=True):
    languages: dict[str, Language]
    """In the order of their files, so that a later one takes over an id."""
    recipes: dict[str, Recipe]


def _convert(fields: dict[str, Any], kind: type[T], path: Path) -> T:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise SetupError(f"{path}: {error}") from None


class Commands(msgspec.Struct, frozen=True):
    """The fields of an image that are short for `files` and lines of `prepare`."""

    scripts: dict[str, str] = {}
    links: dict[str, str] = {}


def _recipe_of(fields: dict[str, Any], path: Path) -> Recipe:
    commands = _convert(fields, Commands, path)
    recipe = _convert({name: fields[name] for name in fields.keys() - {*Commands.__struct_fields__}}, Recipe, path)
    lines = [["chmod", "+x", script] for script in commands.scripts]
    for link, target in commands.links.items():
        lines += [["mkdir", "-p", link.rpartition("/")[0]], ["ln", "-sfT", target, link]]
    return msgspec.structs.replace(
        recipe,
        files=recipe.files | {script: f"#!/bin/sh\n{text}" for script, text in commands.scripts.items()},
        prepare="".join(f"{shlex.join(line)}\n" for line in lines) + recipe.prepare,
    )


def _add_language(toolchains: Toolchains, path: Path) -> None:
    """A file with the name of an earlier one changes that language, and its image builds on that one's."""
    key = path.stem.lower()
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", key):
        raise SetupError(f"{path}: the file's name must be letters and digits, with single - or _ between")
    earlier = toolchains.languages.pop(key, None)
    fields = (msgspec.to_builtins(earlier) if earlier else {}) | read_toml(path) | {"key": key}
    for name in ("compile", "run"):
        if "\N{NO-BREAK SPACE}" in str(fields.get(name)):
            raise SetupError(f"{path}: `{name}` has a no-break space, which does not separate words. Retype it.")
    if isinstance(recipe := fields.get("image"), dict):
        if earlier and "docker_image" not in recipe:
            recipe.setdefault("base", earlier.image)
        fields["image"] = f"{key}-custom" if earlier or key in toolchains.recipes else key
        toolchains.recipes[fields["image"]] = _recipe_of(recipe, path)
    toolchains.languages[key] = _convert(fields, Language, path)


def _builds_on_core(toolchains: Toolchains, language: Language) -> bool:
    chain = [language.image]
    while chain[-1] != CORE_IMAGE:
        if chain[-1] not in toolchains.recipes or chain[-1] in chain[:-1]:
            raise SetupError(f"{language.key}.toml: the image {chain[-1]} does not exist, or builds on itself")
        chain.append(toolchains.recipes[chain[-1]].base or CORE_IMAGE)
    return not any(toolchains.recipes[name].docker_image for name in chain)


def _recipe(path: Path) -> Recipe:
    """With the files of the folder that has its name, and those of resolvers/ that it lists as `adapters`."""
    fields, beside = read_toml(path), sorted(filter(Path.is_file, path.with_suffix("").glob("*")))
    beside += [Path(resolvers.__file__).parent / name for name in fields.pop("adapters", ())]
    recipe = _recipe_of(fields, path)
    files = {f"/opt/judgeport/{file.name}": file.read_text(encoding="utf-8") for file in beside}
    return msgspec.structs.replace(recipe, files=recipe.files | files)


def load_toolchains(operators_folder: str = "") -> Toolchains:
    toolchains = Toolchains({}, {path.stem: _recipe(path) for path in sorted(BUILT_IN.glob("images/*.toml"))})
    paths = sorted(BUILT_IN.glob("data/*.toml"))
    if operators_folder:
        if not Path(operators_folder).is_dir():
            raise SetupError(f"LANGUAGES_DIR={operators_folder} is not a folder")
        paths += sorted(Path(operators_folder).glob("[!.]*.[tT][oO][mM][lL]"))
    for path in paths:
        _add_language(toolchains, path)
    for key, language in toolchains.languages.items():
        if _builds_on_core(toolchains, language):
            toolchains.languages[key] = msgspec.structs.replace(language, env=CORE_ENVIRONMENT | language.env)
    return toolchains
