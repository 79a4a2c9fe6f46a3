"""Which file a Java source must be in, and which of its classes to run."""

import re

DEFAULT_CLASS = "Main"
SEARCHED_BYTES = 2**20
"""A search holds up every other thread, so it stops here."""
# Each alternative also ends at the end of the text or line, so an open comment costs one pass.
NOT_CODE = re.compile(
    r"""//[^\n]*+
    | /\*.*?(?:\*/|\Z)
    | "{3} (?:[^"\\]++|\\.|""?(?!"))*+ (?:"{3})?
    | "(?:[^"\\\n]++|\\.)*+"?
    | '(?:[^'\\\n]++|\\.)*+'?""",
    re.VERBOSE | re.DOTALL,
)
NAME = r"[\w$]{1,60}+(?![\w$])"
TOKEN = re.compile(
    rf"""(?P<brace>[{{}}]) | (?<![\w$.]) (?:
        package \s++ (?P<package>{NAME} (?: \s*+ \. \s*+ {NAME} ){{0,15}}+ )
        | (?P<public>public) \b
        | (?:class|interface|enum|record) \s++ (?P<type>{NAME})
        | (?P<main> void \s++ main \s*+ \( ) )""",
    re.VERBOSE,
)


def names_of(source: bytes) -> tuple[str, str]:
    """The source's file name and its main class. `Main` wins if it can be run, as it does in Judge0."""
    package, public, current, runnable = "", None, DEFAULT_CLASS, []
    depth, is_public = 0, False
    for token in TOKEN.finditer(NOT_CODE.sub(" ", source[:SEARCHED_BYTES].decode(errors="replace"))):
        if token["brace"]:
            depth += 1 if token["brace"] == "{" else -1
        elif token["main"] and depth <= 1:
            if depth == 0:  # a compact source file, whose class is named after the file
                return f"{DEFAULT_CLASS}.java", DEFAULT_CLASS
            runnable.append(current)
        elif depth == 0 and token["package"]:
            package = "".join(token["package"].split()) + "."
        elif depth == 0 and token["public"]:
            is_public = True
        elif depth == 0 and token["type"]:
            current = token["type"]
            public, is_public = public or (current if is_public else None), False
    preferred = [name for name in (DEFAULT_CLASS, public) if name and name in runnable]
    main = [*preferred, *runnable, public or DEFAULT_CLASS][0]
    return f"{public or DEFAULT_CLASS}.java", package + main
