"""A stdio problem and its programs, from the way that a request gives them."""

from collections.abc import Mapping

from contracts.errors import InputError
from contracts.grading import Checker, StdioProblem, TextComparison
from contracts.problems import Beside, Case, Checking, Sources, Stdio
from proxy.grading.author_files import files_of
from proxy.grading.stdio.conventions import CONVENTIONS
from proxy.languages.catalogue import Names


def _files(texts: Mapping[str, str], field: str, reserved: tuple[str, ...] = ()) -> dict[str, bytes]:
    return {file.path: file.content for file in files_of(texts, field, reserved)}


def sources_of(language: str, source: str | None, files: Mapping[str, str], entry: str | None = None) -> Sources:
    text = None if source is None else source.encode()
    return Sources(languages=(language,), source=text, files=_files(files, "files"), entry=entry)


def checking_of(sent: Checker | None, names: Names, role: str) -> Checking | None:
    if not sent:
        return None
    language = names.asked_for(sent.language, f"{role}.language")
    if not sent.source.strip():
        raise InputError(f"`{role}.source` is empty, and so would accept every answer")
    if sent.passes > 1 and sent.convention != "kattis":
        raise InputError(f'`{role}.passes` needs "convention": "kattis"')
    files = _files(sent.files, f"{role}.files", CONVENTIONS[sent.convention].reserved)
    program = Sources(languages=(language.key,), source=sent.source.encode(), files=files)
    return Checking(program=program, convention=sent.convention, passes=sent.passes)


def _check_tolerances(how: TextComparison) -> None:
    names = ("tolerance", "absolute_tolerance", "relative_tolerance")
    given = [name for name in names if getattr(how, name) is not None]
    if given and not how.by_words:
        raise InputError(f'`compare.{given[0]}` needs "mode": "tokens" or "spaced_tokens"')
    if how.tolerance is not None and given[1:]:
        raise InputError(f"Give `compare.tolerance` or `compare.{given[1]}`, not both")


def problem_of(sent: StdioProblem, names: Names) -> Stdio[str]:
    if sent.compare and (sent.checker or sent.interactor):
        raise InputError(f"Give `compare` or `{'checker' if sent.checker else 'interactor'}`, not both")
    if sent.interactor and sent.checker and (sent.interactor.convention == "kattis" or sent.checker.passes > 1):
        raise InputError("A `checker` beside an `interactor` judges, once, the file that one in testlib's way writes")
    for index, case in enumerate(sent.cases):
        if case.expected is None and not (sent.checker or sent.interactor):
            raise InputError(f"`cases[{index}].expected` is missing, and there is no `checker`")
    if sent.compare:
        _check_tolerances(sent.compare)
    return Stdio(
        cases=[
            Case(
                stdin=case.stdin,
                expected=case.expected,
                public=case.public,
                name=case.name or None,
                group=case.group or None,
            )
            for case in sent.cases
        ],
        compare=sent.compare,
        checker=checking_of(sent.checker, names, "checker"),
        interactor=checking_of(sent.interactor, names, "interactor"),
        groups=sent.groups,
        beside={"": Beside(files={**_files(sent.files, "files")}, entry=sent.entry)},
        limits=sent.limits,
        stop_on_failure=sent.stop_on_failure,
        sandbox_profile=sent.sandbox_profile,
    )
