"""An assertions problem as one source, and the way back from a line of it to the part that it came from."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import msgspec

from contracts.errors import InputError
from contracts.grading import AssertionsRequest, LocatedError
from contracts.languages import Language
from contracts.plan import File
from proxy.grading import harnesses
from proxy.grading.assertions import java_tests, learner
from proxy.grading.harnesses import Harness
from proxy.programs.program import Program

NAME = re.compile(r"(?<![\w$])assertEquals(?![\w$])")
CALL_OR_PUNCTUATION = re.compile(rf"{NAME.pattern}\s*+\(|[(),\[\]{{}}]")
ANOTHER = re.compile(
    rf"\b(?:def|function|const|let|var|void|boolean|import|as)\s++{NAME.pattern}"
    rf"|^[ \t]*+{NAME.pattern}\s*+=(?!=)|(?<!\bthis)(?<!\.)\.{NAME.pattern}",
    re.MULTILINE,
)
"""An assertEquals that is not the boilerplate's."""
SPREAD_OR_NAMED = re.compile(r"\s*+(?:(?P<spread>\*|\.\.\.)|\w++\s*+=(?!=))")

PartName = Literal["boilerplate", "pre_code", "learner", "post_code", "tests"]


class AssertionsHarness(Harness, frozen=True, kw_only=True):
    """assertions.toml; resolvers/assertions.md describes it."""

    boilerplate: str
    before_tests: str
    after_test: str
    after_tests: str = ""
    wrap: tuple[str, str] | None = None
    wrap_unless: str = "(?!)"
    index_by_name: str = ""
    hoist: str = "(?!)"
    rewrite: dict[str, str] = msgspec.field(default_factory=dict)
    frame: str
    innermost_frame: Literal["first", "last"]
    error_name: str
    missing_name: str = ""
    untraced: str = "(?!)"
    stand_ins: tuple[str, ...] = ()
    parse_options: tuple[str, ...] = ()
    check_options: tuple[str, ...] = ()
    authors_error: str = "(?!)"
    too_large: str = "(?!)"

    def masked(self, text: str) -> str:
        """Comments become blanks, and strings quotes."""
        return re.sub(self.not_code, lambda match: (" " if match["comment"] else '"') * len(match[0]), text)


class Pieces(msgspec.Struct, frozen=True, kw_only=True):
    """What a source is made of, in whole lines, and how."""

    pre_code: str = ""
    learner: str = ""
    post_code: str = ""
    tests: tuple[str, ...] = ()
    only_parse: bool = False
    """The program ends as it starts."""
    traced: bool = False
    """The program reports where any value was thrown, at a cost in speed."""
    unwrapped: bool = False
    spread: bool = False
    """Java's tests are in many classes."""


class Part(NamedTuple):
    name: PartName
    text: str
    """As it is in the source."""
    written: str = ""
    """As its author wrote it, line for line."""
    test: int | None = None


@dataclass
class Call:
    """An assertEquals, from its opening bracket to its closing one."""

    argument_starts: list[int]
    end: int = 0


def _calls(code: str) -> Iterator[Call]:
    opened: list[Call | None] = []
    for mark in CALL_OR_PUNCTUATION.finditer(code):
        if mark[0] == ",":
            if opened and opened[-1]:
                opened[-1].argument_starts.append(mark.end())
        elif mark[0] not in (")", "]", "}"):
            opened.append(Call([mark.end()]) if len(mark[0]) > 1 else None)
        elif opened and (call := opened.pop()):
            call.end = mark.start()
            yield call


def _is_blank(code: str, start: int, end: int) -> bool:
    return not re.compile(r"\S").search(code, start, end)


def _index_arguments(harness: AssertionsHarness, code: str, index: int) -> Iterator[tuple[int, str]]:
    for call in _calls(code):
        has_comma = _is_blank(code, call.argument_starts[-1], call.end)
        unusual = [match for start in call.argument_starts if (match := SPREAD_OR_NAMED.match(code, start))]
        if len(call.argument_starts) - has_comma < 2 and not any(match["spread"] for match in unusual):
            raise InputError(f"`tests[{index}].code`: assertEquals takes the actual value and the expected one")
        yield call.end, f"{'' if has_comma else ','} {harness.index_by_name if unusual else ''}{index}"


def _with_insertions(text: str, insertions: list[tuple[int, str]]) -> str:
    pieces, copied = [], 0
    for at, inserted in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += [text[copied:at], inserted]
        copied = at
    return "".join([*pieces, text[copied:]])


def _authors_code(harness: AssertionsHarness, text: str, field: str) -> str:
    if ANOTHER.search(code := harness.masked(text)):
        raise InputError(
            f"`{field}` defines or uses an assertEquals of its own, which would record nothing. "
            "Call the plain assertEquals, which is provided, or give a helper that calls it another name."
        )
    return code


def _pieces_of(request: AssertionsRequest, harness: AssertionsHarness) -> Pieces:
    learner.check_length(sum(len(test.code) for test in request.tests))
    pieces = Pieces(
        pre_code=learner.whole_lines(request.pre_code),
        learner=learner.whole_lines(learner.code_of(request.learner)),
        post_code=learner.whole_lines(request.post_code),
        tests=tuple(learner.whole_lines(test.code) for test in request.tests),
    )
    around = [_authors_code(harness, getattr(pieces, field), field) for field in ("pre_code", "post_code")]
    has_helpers = any(map(NAME.search, around))
    for index, test in enumerate(request.tests):
        if not test.public:
            raise InputError(f"`tests[{index}].public`: tests share a file with the learner's code, so none is private")
        code = _authors_code(harness, pieces.tests[index], f"tests[{index}].code")
        if not (code.strip() if has_helpers else any(_calls(code))):
            raise InputError(f"`tests[{index}].code` has no call of assertEquals")
    return pieces


class Assembly:
    def __init__(self, given: AssertionsRequest | Pieces, language: Language) -> None:
        self.language = language
        self.harness = harness = harnesses.load(language, "assertions", AssertionsHarness)
        self.pieces = pieces = given if isinstance(given, Pieces) else _pieces_of(given, harness)
        # The author's assertEquals gets a name that the learner's code cannot hold, as it comes from that code.
        self._prefix = f"_{hashlib.sha256(pieces.learner.encode()).hexdigest()[:8]}_"
        self._hoisted: list[str] = []
        parts = [
            self._part("pre_code", pieces.pre_code),
            self._part("learner", pieces.learner),
            self._part("post_code", pieces.post_code),
            self._own(harness.before_tests),
            *self._tests(),
            self._own(harness.after_tests),
        ]
        self.wrapped = False
        if harness.wrap and not pieces.unwrapped:
            self.wrapped = not any(re.search(harness.wrap_unless, harness.masked(part.written)) for part in parts)
        opening, closing = harness.wrap if harness.wrap and self.wrapped else ("\n" * bool(harness.wrap), "")
        context = {
            "hoisted": self._hoisted,
            "prefix": self._prefix,
            "only_parse": pieces.only_parse,
            "traced": pieces.traced,
        }
        boilerplate = harnesses.render(language, harness.boilerplate, context) + opening
        self._parts = [Part("boilerplate", boilerplate), *parts, Part("boilerplate", closing)]
        self.source = "".join(part.text for part in self._parts)
        self._lines_before = [0, *accumulate(part.text.count("\n") for part in self._parts[:-1])]
        if pieces is not given:
            learner.check_length(len(self.source))

    def changed(self, **changes: Any) -> "Assembly":
        return Assembly(msgspec.structs.replace(self.pieces, **changes), self.language)

    def program(self, options: tuple[str, ...] = ()) -> Program:
        code = self.harness.program(self.language, [File(self.harness.source_file, self.source.encode())])
        return msgspec.structs.replace(code, options=options)

    def _own(self, text: str, next_test: int = 0) -> Part:
        return Part("boilerplate", text.replace("{prefix}", self._prefix).replace("{next}", str(next_test)))

    def _tracked(self, text: str, test: int | None = None) -> str:
        """The author's code with assertEquals renamed and, in a test, given the test's index as a last argument."""
        code = self.harness.masked(text)
        insertions = [(name.start(), self._prefix) for name in NAME.finditer(code)]
        if test is not None:
            insertions += _index_arguments(self.harness, code, test)
        return _with_insertions(text, insertions)

    def _tests(self) -> list[Part]:
        parts = []
        for index, written in enumerate(self.pieces.tests):
            test = Part("tests", self._tracked(written, index), written, index)
            parts += [test, self._own(self.harness.after_test, index + 1)]
        if self.language.kind != "java":
            return parts
        code = "".join(self.harness.masked(part.text) for part in parts)
        text = _with_insertions("".join(part.text for part in parts), java_tests.insertions(code, self.pieces.spread))
        lines = iter(text.split("\n"))
        return [part._replace(text="".join(f"{next(lines)}\n" for _ in range(part.text.count("\n")))) for part in parts]

    def _part(self, name: PartName, written: str) -> Part:
        """Lines that must come first in a file move into the boilerplate, and leave a blank line."""
        self._hoisted += re.findall(self.harness.hoist, written, re.MULTILINE)
        text = re.sub(self.harness.hoist, "", written, flags=re.MULTILINE)
        for pattern, replacement in self.harness.rewrite.items():
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
        return Part(name, text if name == "learner" else self._tracked(text), written)

    def _place(self, line: int) -> tuple[Part, int]:
        index = bisect_left(self._lines_before, line) - 1
        return self._parts[index], line - self._lines_before[index]

    def locate(self, report: str, default_name: str) -> tuple[LocatedError, int | None]:
        """The error in a traceback or a compiler's output, and the test that it is in, if any."""
        lines = [int(line) for line in re.findall(self.harness.frame, report, re.MULTILINE)]
        lines = lines[::-1] if self.harness.innermost_frame == "last" else lines
        places = [place for line in dict.fromkeys(lines) if (place := self._place(max(line, 1)))[0].written]
        names = re.findall(self.harness.error_name, report, re.MULTILINE)
        name = names[-1 if self.harness.innermost_frame == "last" else 0] if names else default_name
        if not places:
            # An error in the lines around the tests, or past the end, comes of a bracket that was left open.
            unclosed = any(line > self._lines_before[1] for line in lines)
            where: PartName | None = "learner" if unclosed else "boilerplate" if lines else None
            return LocatedError(name=name, traceback=report, part=where), None
        part, line = places[0]
        code = part.written.split("\n")[line - 1].strip()
        return LocatedError(name=name, traceback=report, part=part.name, line=line, code=code), part.test
