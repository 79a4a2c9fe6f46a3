"""Which file a Java source must be in, and which class of a Java, Kotlin or Scala source to run."""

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
KOTLIN_TOKEN = re.compile(
    rf"""(?P<brace>[{{}}]) | (?<![\w$.:]) (?:
        package [ \t]++ (?P<package>{NAME} (?: \. {NAME} ){{0,15}}+ )
        | (?:class|object) \s++ (?P<type>{NAME})
        | (?P<main> fun \s++ main \s*+ \( ) )""",
    re.VERBOSE,
)
SCALA_TOKEN = re.compile(
    rf"""(?P<brace>[{{}}]) | @main \s++ def \s++ (?P<method>{NAME}) | (?<![\w$.]) (?:
        package [ \t]++ (?!object\b) (?P<package>{NAME} (?: \. {NAME} ){{0,15}}+ )
        | (?P<indented> (?<=[ \t][ \t]) | (?<=\t) )? object \s++ (?P<type>{NAME})
        | (?P<main> def \s++ main \s*+ \( | (?:extends|with) \s++ App \b ) )""",
    re.VERBOSE,
)
JVM_NAME = re.compile(rf'^@file:[ \t]*+JvmName\("({NAME})"\)', re.MULTILINE)


def _text(source: bytes) -> str:
    return source[:SEARCHED_BYTES].decode(errors="replace")


def code_of(source: bytes) -> str:
    """Without comments and strings, as C and its descendants write them."""
    return NOT_CODE.sub(" ", _text(source))


def names_of(source: bytes, stem: str = DEFAULT_CLASS) -> tuple[str, str]:
    """The source's file name and its main class. That of the stem wins if it can be run, as `Main` does in Judge0."""
    package, public, current, runnable = "", None, stem, []
    depth, is_public = 0, False
    for token in TOKEN.finditer(code_of(source)):
        if token["brace"]:
            depth += 1 if token["brace"] == "{" else -1
        elif token["main"] and depth <= 1:
            if depth == 0:  # a compact source file, whose class is named after the file
                return f"{stem}.java", stem
            runnable.append(current)
        elif depth == 0 and token["package"]:
            package = "".join(token["package"].split()) + "."
        elif depth == 0 and token["public"]:
            is_public = True
        elif depth == 0 and token["type"]:
            current = token["type"]
            public, is_public = public or (current if is_public else None), False
    preferred = [name for name in (stem, public) if name and name in runnable]
    main = [*preferred, *runnable, public or stem][0]
    return f"{public or stem}.java", package + main


def kotlin_class(source: bytes, stem: str) -> str:
    """A `main` outside any class is in one that is named after its file."""
    named = JVM_NAME.search(_text(source))
    plain = re.sub(r"^(?=\d)|\W", "_", stem)
    of_file = named[1] if named else f"{plain[:1].upper() if plain[:1].isascii() else plain[:1]}{plain[1:]}Kt"
    package, current, depth, runnable = "", of_file, 0, []
    for token in KOTLIN_TOKEN.finditer(code_of(source).replace("`", "")):
        if token["brace"]:
            depth += 1 if token["brace"] == "{" else -1
        elif token["main"]:
            runnable.append(current if depth else of_file)
        elif depth == 0 and token["package"]:
            package = token["package"] + "."
        elif depth == 0:
            current = token["type"]
    return package + (runnable[0] if runnable and of_file not in runnable else of_file)


def scala_class(source: bytes) -> str:
    """`Main` wins if it can be run. Where there are no braces, an object that is indented is within another."""
    package, current, depth, runnable = "", "", 0, []
    for token in SCALA_TOKEN.finditer(code_of(source)):
        if token["brace"]:
            depth += 1 if token["brace"] == "{" else -1
        elif token["main"] or token["method"]:
            runnable.append(token["method"] or current)
        elif depth == 0 and token["package"]:
            package += token["package"] + "."
        elif depth == 0 and (token["indented"] is None or (not runnable and not current)):
            current = token["type"]
    return package + (runnable[0] if any(runnable[:1]) and DEFAULT_CLASS not in runnable else DEFAULT_CLASS)
