"""A case's input and answer, which may be a request's text, bytes, or data in the store."""

import hashlib
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from contracts.plan import MIB, File, Stored, Task
from contracts.problems import Case, Content
from proxy.concurrency.threads import compute
from proxy.grading.session import Session
from proxy.programs.program import clean


def as_input(text: bytes) -> bytes:
    """With its last line ended, as readers of lines in several languages need."""
    text = clean(text)
    return text + b"\n" if text and not text.endswith(b"\n") else text


def size_of(text: str | Content | None) -> int:
    return text.size if isinstance(text, Stored) else len(text.encode() if isinstance(text, str) else text or b"")


async def contents_of(case: Case[Any]) -> tuple[Content, Content]:
    """The input and the answer."""
    if not isinstance(case.stdin, str):
        return case.stdin, case.expected or b""
    stdin, answer = case.stdin, case.expected or ""
    return await compute(
        lambda: (as_input(stdin.encode()), clean(answer.encode())), slow=len(stdin) + len(answer) > MIB
    )


async def is_exactly(output: bytes, answer: Content) -> bool:
    """An answer in the store need not be read for this."""
    if not isinstance(answer, Stored):
        return output == answer
    return len(output) == answer.size and answer.hash == await compute(
        lambda: hashlib.sha256(output).hexdigest(), slow=len(output) > MIB // 4
    )


def with_input(task: Task, stdin: Content) -> Task:
    return replace(task, stored_stdin=stdin) if isinstance(stdin, Stored) else replace(task, stdin=stdin)


def with_files(task: Task, files: Mapping[str, Content]) -> Task:
    return replace(
        task,
        files=(*task.files, *(File(path, each) for path, each in files.items() if not isinstance(each, Stored))),
        stored_files={path: each for path, each in files.items() if isinstance(each, Stored)},
    )


async def shown(session: Session, case: Case[Any], most_bytes: int) -> dict[str, Any]:
    """The fields that show them. Of data in the store, only a public case shows the start."""
    fields: dict[str, Any] = {}
    for field, text in ({"stdin": case.stdin, "expected": case.expected} | case.shown).items():
        if text is None and field in case.shown:
            continue
        if isinstance(text, Stored):
            if not case.public or text.size > most_bytes:
                fields["truncated"] = True
            if not case.public:
                continue
            text = await session.read(text, most_bytes)
        fields[field] = text.decode(errors="replace") if isinstance(text, bytes) else text
    return fields
