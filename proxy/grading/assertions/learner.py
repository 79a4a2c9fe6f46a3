"""The learner's code in an assertions problem, from its text or its blocks."""

import re
from collections.abc import Iterator

from contracts.errors import InputError
from contracts.grading import Block, Finding, Learner
from proxy.grading import harnesses

INDENT = "    "
MAX_SOURCE_LENGTH = 2_000_000
CODE_TYPES = ("write_code", "fix_code")


def check_length(length: int) -> None:
    if length > MAX_SOURCE_LENGTH:
        raise InputError(f"The assembled source has more than {MAX_SOURCE_LENGTH} characters")


def whole_lines(text: str | None) -> str:
    text = harnesses.clean(text or "").replace("\r", "\n")
    return text if not text or text.endswith("\n") else text + "\n"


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


def code_of(learner: Learner) -> str:
    if learner.type in CODE_TYPES:
        if learner.code is None:
            raise InputError(f"`learner.code` is needed for the type {learner.type}")
        return learner.code
    if learner.blocks is None:
        raise InputError(f"`learner.blocks` is needed for the type {learner.type}")
    pieces, length = [], 0
    for index, block in enumerate(learner.blocks):
        text = _filled_in(block, f"learner.blocks[{index}]") if learner.type == "faded_parsons" else block.text
        lines, indent = whole_lines(text or "\n").split("\n")[:-1], INDENT * block.indent
        check_length(length := length + max(len(text), len(block.text)) + len(lines) * len(indent))
        pieces += [f"{indent}{line}\n" for line in lines]
    return "".join(pieces)


def _unused(learner: Learner) -> Iterator[str]:
    other = "blocks" if learner.type in CODE_TYPES else "code"
    if getattr(learner, other):
        yield f"`learner.{other}` changes nothing for the type {learner.type}"
    for index, block in enumerate([] if other == "blocks" else learner.blocks or []):
        if learner.type != "faded_parsons":
            for field in ("faded", "entered"):
                if getattr(block, field):
                    yield f"`learner.blocks[{index}].{field}` changes nothing for the type {learner.type}"
        elif block.entered and not block.faded:
            yield f"`learner.blocks[{index}].entered` changes nothing without `faded`"


def warnings_on(learner: Learner) -> list[Finding]:
    """Not refusals, as a frontend may well send all that it holds, whatever the type."""
    return [Finding("unused_field", None, message) for message in _unused(learner)]
