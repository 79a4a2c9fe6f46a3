"""An assertions problem as one source, and the way back from a line of it to the part that it came from."""

import re
from bisect import bisect_left
from itertools import accumulate
from typing import Literal, NamedTuple

import msgspec

from contracts.errors import InputError
from contracts.grading import AssertionsRequest, Block, Learner, LocatedError
from contracts.languages import Language
from proxy.grading import harnesses
from proxy.grading.harnesses import Harness

INDENT = "    "
MAX_SOURCE_LENGTH = 2_000_000
CALL_OR_BRACKET = re.compile(r"\bassertEquals\s*\(|[()]")

PartName = Literal["boilerplate", "pre_code", "learner", "post_code", "tests"]


class AssertionsHarness(Harness, frozen=True, kw_only=True):
    """assertions.toml; resolvers/README.md describes it."""

    boilerplate: str
    before_tests: str = ""
    after_test: str = ""
    after_tests: str = ""
    hoist: str = "(?!)"
    rewrite: dict[str, str] = msgspec.field(default_factory=dict)
    frame: str
    innermost_frame: Literal["first", "last"]
    error_name: str


class Part(NamedTuple):
    name: PartName
    text: str
    """As it is in the source."""
    written: str = ""
    """As its author wrote it, line for line."""
    test: int | None = None


def _check_length(length: int) -> None:
    if length > MAX_SOURCE_LENGTH:
        raise InputError(f"The assembled source has more than {MAX_SOURCE_LENGTH} characters")


def _filled_in(block: Block, at: str) -> str:
    """The blank is where `faded` first stands apart from other words: the n of `return n` is its last letter."""
    text, faded = harnesses.clean(block.text), harnesses.clean(block.faded or "")
    if not faded:
        return text
    if faded not in text:
        raise InputError(f"`{at}.faded` is not in its `text`")
    apart = re.search(rf"(?!\B\w){re.escape(faded)}(?<!\w\B)", text)
    start = apart.start() if apart else text.index(faded)
    return text[:start] + harnesses.clean(block.entered or "") + text[start + len(faded) :]


def _learners_code(learner: Learner) -> str:
    if learner.type in ("write_code", "fix_code"):
        if learner.code is None:
            raise InputError(f"`learner.code` is needed for the type {learner.type}")
        return learner.code
    if learner.blocks is None:
        raise InputError(f"`learner.blocks` is needed for the type {learner.type}")
    pieces, length = [], 0
    for index, block in enumerate(learner.blocks):
        text = _filled_in(block, f"learner.blocks[{index}]") if learner.type == "faded_parsons" else block.text
        lines, indent = _lines(text or "\n").split("\n")[:-1], INDENT * block.indent
        _check_length(length := length + max(len(text), len(block.text)) + len(lines) * len(indent))
        pieces += [f"{indent}{line}\n" for line in lines]
    return "".join(pieces)


def _tracked(harness: AssertionsHarness, test: str, index: int) -> str:
    """The test with its index as a last argument of each assertEquals."""
    code = re.sub(harness.not_code, lambda match: (" " if match["comment"] else '"') * len(match[0]), test)
    pieces: list[str] = []
    opened: list[bool] = []
    copied = 0
    for bracket in CALL_OR_BRACKET.finditer(code):
        if bracket[0] != ")":
            opened.append(bracket[0] != "(")
        elif opened and opened.pop():
            has_comma = code[copied : bracket.start()].rstrip().endswith(",")
            pieces += test[copied : bracket.start()], f"{'' if has_comma else ','} {index}"
            copied = bracket.start()
    if not pieces:
        raise InputError(f"`tests[{index}].code` has no call of assertEquals")
    return "".join([*pieces, test[copied:]])


def _lines(text: str | None) -> str:
    text = harnesses.clean(text or "").replace("\r", "\n")
    return text if not text or text.endswith("\n") else text + "\n"


class Assembly:
    def __init__(self, request: AssertionsRequest, language: Language) -> None:
        self.harness = harness = harnesses.load(language, "assertions", AssertionsHarness)
        _check_length(sum(len(test.code) for test in request.tests))
        self._hoisted: list[str] = []
        middle = [
            self._part("pre_code", request.pre_code),
            self._part("learner", _learners_code(request.learner)),
            self._part("post_code", request.post_code),
            Part("boilerplate", harness.before_tests),
        ]
        for index, test in enumerate(request.tests):
            if not test.public:
                raise InputError(
                    f"`tests[{index}].public`: tests share a file with the learner's code, so none is private"
                )
            written = _lines(test.code)
            middle += (
                Part("tests", _tracked(harness, written, index), written, index),
                Part("boilerplate", harness.after_test),
            )
        boilerplate = harnesses.render(language, harness.boilerplate, {"hoisted": self._hoisted})
        self._parts = [Part("boilerplate", boilerplate), *middle, Part("boilerplate", harness.after_tests)]
        self.source = "".join(part.text for part in self._parts)
        self._lines_before = [0, *accumulate(part.text.count("\n") for part in self._parts[:-1])]
        _check_length(len(self.source))

    def _part(self, name: PartName, text: str | None) -> Part:
        """Lines that must come first in a file move into the boilerplate, and leave a blank line."""
        written = _lines(text)
        self._hoisted += re.findall(self.harness.hoist, written, re.MULTILINE)
        text = re.sub(self.harness.hoist, "", written, flags=re.MULTILINE)
        for pattern, replacement in self.harness.rewrite.items():
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
        return Part(name, text, written)

    def _place(self, line: int) -> tuple[Part, int]:
        index = bisect_left(self._lines_before, line) - 1
        return self._parts[index], line - self._lines_before[index]

    def locate(self, report: str, default_name: str) -> tuple[LocatedError, int | None]:
        """The error in a traceback or a compiler's output, and the test that was running, if it shows one."""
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
        (part, line), test = places[0], next((part.test for part, _ in places if part.test is not None), None)
        code = part.written.split("\n")[line - 1].strip()
        return LocatedError(name=name, traceback=report, part=part.name, line=line, code=code), test
