"""Puts the parts of a package together."""

import codecs
import re

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import Group
from contracts.problems import Case, Checking, Package, Stdio
from proxy.packages import pass_fail
from proxy.packages.kattis import domjudge, groups, languages, legacy_groups, limits, samples, submissions, validators
from proxy.packages.kattis.description import INTERACTIVE, Description, description_of, interactions
from proxy.packages.kattis.folders import LEGACY_KEYS, SCORING_KEYS, Folder, Test, data_of, nearest
from proxy.packages.settings import Settings
from proxy.packages.statements import statement_of, text_among
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload

VALIDATOR_KEYS = ("output_validator_args", "output_validator_flags")
PROBLEM_NAME = re.compile(r"\\problemname\{([^{}]{1,200})\}")


def _groups(data: Folder, description: Description, ini: Settings, upload: Upload) -> list[Group]:
    """Drafts mix the two forms, so the keys that are there decide."""
    stated = [folder.chain[0] for folder in data.folders()]
    old, new = (
        [own.where(key) for own in stated for key in keys if key in own] for keys in (LEGACY_KEYS, SCORING_KEYS)
    )
    if not description.is_scoring:
        if scores := new + [own.where("accept_score") for own in stated if "accept_score" in own]:
            upload.warn(f"{scores[0]} is not used, as `type` in 'problem.yaml' is not `scoring`")
        for test in data.tests():
            test.join(
                pass_fail.SAMPLE if test.case.public else pass_fail.SECRET,
                "ignored" if test.case.public or "score" in description.validation else "never",
            )
        return pass_fail.groups_of((test.case.public for test in data.tests()), ini.number("points") or 1)
    if old and new:
        raise InputError(f"{old[0]} is legacy scoring, and cannot be used with {new[0]}")
    if old or (description.is_legacy and not new):
        return legacy_groups.groups_of(data, "score" in description.validation, upload)
    return groups.groups_of(data, upload)


def _judged(test: Test, for_all: tuple[str, ...], has_validator: bool) -> Case[Entry]:
    own = nearest(test.chain, *VALIDATOR_KEYS)
    flags = for_all + (own.words(VALIDATOR_KEYS[0]) or own.words(VALIDATOR_KEYS[1]))
    case = replace(test.case, args=nearest(test.chain, "args").words("args"))
    if has_validator:
        return replace(case, checker_args=flags)
    return replace(case, compare=validators.comparison_of(flags, repr(case.stdin.path)), marking=None)


def _statement(upload: Upload, description: Description) -> str:
    folders = filter(None, map(upload.top.find, ("statement", "problem_statement", "")))
    files = [
        file
        for folder in folders
        if folder.is_folder
        for file in folder.children()
        if file.name.lower().startswith("problem.")
    ]
    statements = [file for file in files if file.suffix in (".md", ".tex", ".pdf", ".html", ".txt")]
    statements.sort(key=lambda file: file.stem.lower() not in ("problem", "problem.en"))
    text = description.filled(statement_of(statements, upload).encode(), upload.top).decode()
    if not description.is_a_dialogue:
        for file in interactions(upload.top)[:1]:
            upload.warn(f"{file.path!r} is not used, as the problem is neither `interactive` nor `multi-pass`")
        return text
    in_tex = (used := text_among(statements)) is not None and used.suffix == ".tex"
    return "\n\n".join(filter(None, (text.rstrip(), samples.for_the_statement(upload, in_tex))))


def _validating(upload: Upload, description: Description, stated: Settings) -> Checking | None:
    passes = limits.passes_of(upload, description, stated)
    if not (program := validators.validator_of(upload, description)):
        return None
    return Checking(program=program, convention="kattis", limits=limits.of_validator(upload, stated), passes=passes)


def _warn_of_windows_text(cases: list[Case[Entry]], upload: Upload) -> None:
    for case in cases:
        start = next(case.stdin.pieces(), b"")
        if b"\0" not in start and (start.startswith(codecs.BOM_UTF8) or b"\r\n" in start):
            upload.warn(f"{case.stdin.path!r} has CRLF line ends or a byte-order mark, and programs get it as it is")
            return


def read(upload: Upload) -> Package:
    description, ini = description_of(upload), domjudge.ini_of(upload)
    stated = description.settings.section("limits")
    if not (validator := _validating(upload, description, stated)):
        domjudge.check_usual(ini, "compare")
    if not (is_interactive := INTERACTIVE in description.validation):
        domjudge.check_usual(ini, "run")
    data = data_of(upload, description)
    scored = _groups(data, description, ini, upload)
    flags = description.settings.words("validator_flags") or ini.words("special_compare_args")
    tests = list(data.tests())
    cases = [_judged(test, flags, validator is not None) for test in tests]
    solutions = submissions.solutions_of(upload, description, data, sum(group.points for group in scored))

    cpu_ms = domjudge.time_limit_ms(upload, stated, ini)
    if not cpu_ms and not any(each.sets_time_limit and each.program.languages for each in solutions):
        cpu_ms = min(limits.UNMEASURED_MS, upload.maxima["cpu_ms"].most)
        upload.warn(
            f"No time limit is stated, and there is no accepted solution to measure, so it is {cpu_ms / 1000:g} s"
        )
    statement = _statement(upload, description)
    _warn_of_windows_text(cases, upload)
    named = PROBLEM_NAME.search(statement)
    return Package(
        title=description.title or ini.text("name") or (named[1].strip() if named else ""),
        statement=statement,
        languages=languages.allowed(upload, description),
        solutions=solutions,
        timing=None if cpu_ms else limits.timing_of(description, stated),
        problem=Stdio(
            groups=scored,
            limits=limits.of_submissions(upload, stated, cpu_ms, cases),
            source_bytes=limits.source_bytes(stated),
            checker=None if is_interactive else validator,
            interactor=validator if is_interactive else None,
            # These inflate the data, so they come after all that may be refused without it.
            beside=languages.included(upload, description),
            cases=[
                replace(
                    upload.data.case(case),
                    files={path: upload.data.kept(file) for path, file in test.files.items()},
                    shown=samples.shown_of(test, upload) if description.is_a_dialogue else {},
                )
                for case, test in zip(cases, tests, strict=True)
            ],
        ),
    )
