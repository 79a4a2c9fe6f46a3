"""What goes between the statements of Java tests, so that they compile. No line moves.

A method holds 64 KB of bytecode, and a class 65,535 constants. Tests that need more are spread over classes, each
of which extends the one before. There a declaration is a field, which later tests inherit, and any other statement
is an initializer. Both run in the order in which they are written.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(r'[\w$]++|"++|\S')
DECLARATION = re.compile(
    r"(?:(?:final|abstract|@ \S+) )*+"
    r"(?:(?:class|interface|enum|record) [\w$]"
    r"|(?!(?:assert|do|new|return|throw) )[\w$]++ (?:\. [\w$]++ )*+"
    r"(?:< [\w$<>,.?&\[\] ]*> )?(?:\[ \] )*+[\w$]++ [=;,\[])"
)
PLAIN_VAR = re.compile(r"var \S+ = (?:(?:- )?\d+|new (?P<item>\w+) (?P<dimensions>(?:\[ \] )++)\{ .*\}) ;")
GOES_ON = ("else", "catch", "finally", "instanceof")
MAY_NOT_END = ("return", "throw", "while", "for", "do")
CLASS_TOKENS = 6000
"""No token takes more than about 8 bytes."""
MAX_NESTING = 16

Insertion = tuple[int, str]


class Statement(NamedTuple):
    start: int
    end: int
    tokens: list[str]

    @property
    def declares(self) -> bool:
        return bool(DECLARATION.match(" ".join(self.tokens[:100])))

    @property
    def plain_type(self) -> str | None:
        """What its `var` stands for, where that is plain to see."""
        match = self.tokens[0] == "var" and PLAIN_VAR.fullmatch(" ".join(self.tokens))
        if not match:
            return None
        return match["item"] + match["dimensions"].replace(" ", "") if match["item"] else "int"

    @property
    def is_inferred(self) -> bool:
        """Whether it declares with a `var` that must stay, and so cannot be a field."""
        return self.tokens[self.tokens[0] == "final" :][:3:2] == ["var", "="] and not self.plain_type


def _statements(code: str) -> Iterator[Statement]:
    tokens: list[str] = []
    start = end = depth = open_dos = 0
    for match in TOKEN.finditer(code):
        token = match[0]
        if not depth:
            ends_do = token == "while" and open_dos > 0
            if tokens and token not in GOES_ON and not ends_do:
                starts_one = token[0].isalpha() or token[0] in "_${@+-"
                if tokens[-1] == ";" or (tokens[-1] == "}" and starts_one):
                    yield Statement(start, end, tokens)
                    tokens = []
            open_dos += (token == "do") - ends_do
        start, end = start if tokens else match.start(), match.end()
        tokens.append(token)
        depth += (token in "([{") - (token in ")]}")
    if tokens:
        yield Statement(start, end, tokens)


def _reaches(statements: list[Statement]) -> list[int]:
    """For each statement, the last that may need what it declares."""
    last_use = {token: index for index, statement in enumerate(statements) for token in statement.tokens}
    reaches = []
    for index, statement in enumerate(statements):
        tokens, depth, reach = statement.tokens, 0, index
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False) if statement.declares else ():
            depth += (before in "([{") - (before in ")]}")
            is_name = after in "=;,[" or before in ("class", "interface", "enum", "record")
            if not depth and is_name and token.replace("$", "_").isidentifier() and before not in ("=", "new", "."):
                reach = max(reach, last_use[token])
        reaches.append(reach)
    return reaches


def _spread(statements: list[Statement], reaches: list[int], index: int, stop: int, depth: int) -> Iterator[Insertion]:
    name, count, size = f"Tests{depth}_", 0, 0
    yield statements[index].start, f"class {name}0 {{ {name}0() throws Throwable {{}} "
    while index < stop:
        first, last = statements[index], index
        if first.is_inferred:  # it shares a block with all that needs it
            reach = reaches[index]
            while last < min(reach, stop - 1):
                last += 1
                reach = max(reach, reaches[last])
        tokens = sum(len(statement.tokens) for statement in statements[index : last + 1])
        if size + tokens > CLASS_TOKENS:
            count, size = count + 1, 0
            heading = f"class {name}{count} extends {name}{count - 1}"
            yield first.start, f"}} {heading} {{ {name}{count}() throws Throwable {{}} "
        size += tokens
        if first.is_inferred or not first.declares:
            yield first.start, "{ "
            rest = next((at for at in range(index, last + 1) if not statements[at].is_inferred), None)
            if tokens > CLASS_TOKENS and rest is not None and rest > index and depth < MAX_NESTING:
                yield from _spread(statements, reaches, rest, last + 1, depth + 1)
            yield statements[last].end, " }"
        elif kind := first.plain_type:
            yield from ((first.start, f"{kind} /*"), (first.start + len("var"), "*/"))
        index = last + 1
    # Left to load its ancestors by itself, the last class would overflow the stack.
    classes = ", ".join(f"{name}{each}.class" for each in range(count + 1))
    yield statements[stop - 1].end, f" }} java.util.Objects.hash({classes}); new {name}{count}();"


def insertions(code: str, spread: bool) -> list[Insertion]:
    """Places in the code, which has no comments or strings, and what to put there, in this order."""
    statements = list(_statements(code))
    classes = _spread(statements, _reaches(statements), 0, len(statements), 0) if spread else ()
    # The compiler refuses what follows a statement that never ends, and the mark of the test's end does.
    return [*classes, *((each.start, "if (true) ") for each in statements if each.tokens[0] in MAY_NOT_END)]
