"""Feedback on a program that came as files, or that has the author's beside it."""

import re
from collections.abc import Iterable

from contracts.jobs import Verdict
from proxy.grading import feedback
from proxy.grading.feedback import SEARCHED, Source
from proxy.programs.program import Program

MOST_NAMED = 20
"""Of the files that one report names. Each makes every pattern longer."""


class Several(Source, frozen=True, kw_only=True):
    """Its `file` is the one to speak of when a report names none."""

    texts: dict[str, str]
    came_as: dict[str, str]
    """Both are of the submission's files, by their paths in the workspace."""
    paths: tuple[str, ...]
    """With the author's."""
    authors_alone: Program | None


class _AnyOf(Source, frozen=True):
    names: tuple[str, ...] = ()

    def compiled(self, pattern: str) -> re.Pattern[str]:
        either = "|".join(map(re.escape, self.names)) or feedback.NEVER
        return re.compile(pattern.replace("{file}", f"(?:{either})"), re.MULTILINE)


def _base(path: str) -> str:
    return path.rpartition("/")[2]


def _any_of(source: Source, paths: Iterable[str], text: str = "") -> Source:
    """The JVM and Go name a file without its folder."""
    names = tuple(dict.fromkeys(name for path in paths for name in (path, _base(path))))
    return _AnyOf(text, source.file, source.patterns, names=names)


def _views(source: Several, report: str, line: str, last: bool) -> tuple[Source, Source, str]:
    """Of all that the report names, of the submission's file that it blames, and the start of a message on that."""
    ends = report if len(report) <= 2 * SEARCHED else f"{report[:SEARCHED]}\n{report[-SEARCHED:]}"
    named = [path for path in source.paths if _base(path) in ends][:MOST_NAMED]
    places = []
    for path in filter(source.texts.__contains__, named):
        starts = [match.start() for match in _any_of(source, [path]).compiled(line).finditer(ends)]
        places += [(-start if last else start, path) for start in starts]
    path = min(places)[1] if places else source.file
    start = f"{source.came_as[path]}: " if places and len(source.texts) > 1 else ""
    return _any_of(source, named), _any_of(source, [path], source.texts.get(path, "")), start


def _as_it_came(text: str, source: Several) -> str:
    renamed = {path: name for path, name in source.came_as.items() if name != path}
    if not renamed:
        return text
    paths = "|".join(map(re.escape, list(renamed)[:MOST_NAMED]))
    return re.sub(rf"(?<![\w.-])(?:{paths})(?![\w-]|\.\w)", lambda match: renamed[match[0]], text)


def of_compile(output: str, source: Several) -> tuple[str, str]:
    whole, blamed, start = _views(source, output, source.patterns.compile_line, last=False)
    shown, message = feedback.cleaned(output, whole), start + feedback.of_compile(output, blamed)[1]
    return _as_it_came(shown, source) if shown.strip() else message, message


def of_run(
    verdict: Verdict, stderr: str, exit_code: int, signal: int | None, source: Several
) -> tuple[str, str | None]:
    whole, blamed, start = _views(source, stderr, source.patterns.line, source.patterns.innermost == "last")
    message = feedback.of_run(verdict, stderr, exit_code, signal, blamed)[1]
    if verdict in (Verdict.WRONG_ANSWER, Verdict.JUDGE_ERROR):
        return stderr, message
    return _as_it_came(feedback.cleaned(stderr, whole), source), message and start + message
