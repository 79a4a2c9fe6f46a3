"""SandboxFusion's languages as our programs."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import File
from contracts.problems import Sources
from proxy.grading.unit_tests.frameworks import framework_of
from proxy.languages.catalogue import Catalogue
from proxy.programs import java
from proxy.programs.program import Program, clean, program_of
from proxy.programs.sources import program_of_sources

KEYS = {"nodejs": "javascript", "D_ut": "d", "kotlin_script": "kotlin", "pytest": "python"}
"""Where its name is none of ours."""
NOT_SERVED = "julia racket lean verilog cuda python_gpu go_test jest".split()
NO_COMPILE_STAGE = ("typescript", "csharp", "kotlin_script")
"""There, a source that does not compile is a run that fails."""
OPTIONS = {"typescript": ["--noCheck"], "D_ut": ["-unittest"]}
OF_THE_ML_IMAGE = re.compile(r"\b(?:numpy|pandas|scipy|sklearn|matplotlib)\b")
KOTLIN_HEADER = re.compile(r"(?:[ \t]*+(?:(?:import|package)\b|@file|//|#!)[^\n]*+\n|[ \t\r]*+\n)*+")


class NotServedError(Exception):
    """The request is valid, and cannot be run here."""


def language_of(name: str, source: str, catalogue: Catalogue) -> Language:
    if name in NOT_SERVED:
        raise NotServedError(f"The language {name} is not served")
    language = catalogue.asked_for(KEYS.get(name, name))
    if name == "pytest":
        language = replace(framework_of(name, catalogue).language, run="python3 -m pytest script.py")
    for_ml = catalogue.by_key.get("python-ml")
    if name == "python" and for_ml and catalogue.is_installed(for_ml, here=True) and OF_THE_ML_IMAGE.search(source):
        return for_ml
    try:
        catalogue.check_installed(language, here=True)
    except InputError as error:
        raise NotServedError(str(error)) from None
    return language


def _as_ours(name: str, source: str) -> str:
    """A script's statements become the body of `main`, with every line where it was."""
    if name == "php":
        return source.lstrip() if source.lstrip().startswith("<?php") else f"<?php {source.lstrip()}"
    if name == "kotlin_script" and (header := KOTLIN_HEADER.match(source)):
        return f"{header[0]}fun main() {{ {source[header.end() :]}\n}}"
    return source


def _junit(language: Language, source: bytes, files: Sequence[File]) -> Program:
    """Every source of the top folder is compiled, and JUnit looks for the tests among the classes."""
    by_path = {file.path: file for file in files}
    if source:
        path = java.names_of(source)[0]
        by_path[path] = File(path, clean(source))
    sources = tuple(f"./{path}" for path in by_path if path.endswith(".java") and "/" not in path)
    code = program_of(language, b"")
    *launcher, _, _ = code.run
    run = (launcher[0], "-ea", *launcher[1:], "--scan-class-path")
    return replace(code, files=tuple(by_path.values()), run=run, words={code.names["source_file"]: sources})


def program_for(name: str, language: Language, source: str, files: Sequence[File]) -> Program:
    """The files are only put beside the source."""
    text = _as_ours(name, source).encode()
    if name == "junit":
        return _junit(language, text, files)
    if language.key == "scala":  # whose object may have any name
        code = program_of_sources(language, Sources(languages=(), files={"Main.scala": text}))
        return replace(code, files=(*files, *code.files))
    code = program_of(language, text, files, OPTIONS.get(name, ()))
    if language.key == "java":
        class_path = ":".join([".", *(file.path for file in files if file.path.endswith(".jar"))])
        code = replace(code, run=(code.run[0], "-ea", *code.run[1:]))
        return replace(code, language=replace(language, env=language.env | {"CLASSPATH": class_path}))
    return code
