"""Polygon's full packages: `problem.xml`, and the files that it names."""

import re
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree
from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import Group, ProblemLimits
from contracts.jobs import Verdict
from contracts.plan import MIB
from contracts.problems import Case, Checking, Content, Marking, Package, Solution, Sources, Stdio
from proxy.packages import pass_fail, programs
from proxy.packages.data import as_text, check_count
from proxy.packages.programs import CRASHES, FAILS, MAX_SOURCE_BYTES, TOO_LARGE, TOO_SLOW, WRONG
from proxy.packages.settings import number_of
from proxy.packages.statements import statement_of
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload

XML = "problem.xml"
MAX_XML_BYTES = 2 * MIB
NUMBER_IN_PATTERN = re.compile(r"%(0[1-9])?d")
HEADERS = (".h", ".hpp", ".hh")
UNGROUPED = "tests"
NOTHING = frozenset[Verdict]()
TAGS = {
    "main": (NOTHING, NOTHING),
    "accepted": (NOTHING, NOTHING),
    "wrong-answer": (WRONG, WRONG),
    "presentation-error": (WRONG, WRONG),
    "time-limit-exceeded": (TOO_SLOW, TOO_SLOW),
    "memory-limit-exceeded": (TOO_LARGE, TOO_LARGE),
    "runtime-error": (CRASHES, CRASHES),
    "time-limit-exceeded-or-accepted": (TOO_SLOW, NOTHING),
    "time-limit-exceeded-or-memory-limit-exceeded": (TOO_SLOW | TOO_LARGE, TOO_SLOW | TOO_LARGE),
    "rejected": (FAILS, FAILS),
}
"""What is permitted, and what is required."""


def _parsed(file: Entry) -> Element:
    try:
        return ElementTree.fromstring(file.read(MAX_XML_BYTES), forbid_dtd=True)
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{XML!r} is not valid XML, or has a DTD: {str(error)[:200]}") from None


def _part(parent: Element, path: str) -> Element:
    if (element := parent.find(path)) is None:
        raise InputError(f"{XML!r} has no `{path}`")
    return element


def _check_supported(problem: Element, judging: Element) -> None:
    if judging.get("run-count", "1") != "1" or problem.findall("assets/interactor/runs/run")[1:]:
        raise InputError(f"{XML!r} has a `run-count` or several `runs`, and run-twice problems are not supported")
    for key, stream in (("input-file", "stdin"), ("output-file", "stdout")):
        if (name := judging.get(key, "")) not in ("", stream):
            raise InputError(f"{XML!r} has the `{key}` {name[:40]!r}, and file input and output are not supported")
    for resource in problem.iterfind("files/resources/file"):
        if resource.find("assets/asset[@name='solution']") is not None:
            raise InputError(f"{resource.get('path', '')[:200]!r} is built with solutions: graders are not supported")


def _test_path(testset: Element, side: str, number: int) -> str:
    pattern = (_part(testset, f"{side}-path-pattern").text or "").strip()[:200]
    path, count = NUMBER_IN_PATTERN.subn(lambda match: f"{number:{match[1] or ''}d}", pattern)
    if count != 1:
        raise InputError(f"`{side}-path-pattern` in {XML!r} should have one number in it, as tests/%02d has")
    return path


def _cases(top: Entry, testset: Element) -> list[Case[Entry]]:
    tests = testset.findall("tests/test")
    check_count(tests)
    if not tests or testset.findtext("test-count", str(len(tests))).strip() != str(len(tests)):
        raise InputError(f"{XML!r} lists no tests, or not as many as its `test-count`")
    if not top.find(first := _test_path(testset, "answer", 1)):
        raise InputError(
            f"{first!r} is missing. Polygon's standard packages lack their answers and generated tests, and are not "
            "supported: download the full package, for Linux or Windows."
        )
    return [
        Case(
            stdin=(stdin := top.file(_test_path(testset, "input", number))),
            expected=top.file(_test_path(testset, "answer", number)),
            public=test.get("sample") == "true",
            name=stdin.path,
            group=test.get("group") or UNGROUPED,
            points=number_of(test.get("points", "0"), f"`points` of test {number} in {XML!r}"),
        )
        for number, test in enumerate(tests, 1)
    ]


def _group(name: str, described: Element | None, tests_points: float) -> Group:
    if described is None:
        return Group(name, tests_points, "sum")
    needs = [each.get("group", "") for each in described.iterfind("dependencies/dependency")]
    match described.get("points-policy", "each-test"):
        case "each-test":
            return Group(name, tests_points, "sum", needs)
        case "complete-group":
            stated = number_of(described.get("points", "0"), f"`points` of the group {name[:40]!r} in {XML!r}")
            return Group(name, stated or tests_points, "all", needs)
        case policy:
            raise InputError(f"The `points-policy` {policy[:40]!r} in {XML!r} is not supported")


def _scored(cases: list[Case[Entry]], testset: Element, in_percent: bool) -> tuple[list[Case[Entry]], list[Group]]:
    described = {each.get("name"): each for each in testset.iterfind("groups/group")}
    totals: dict[str, float] = {}
    for case in cases:
        totals[case.group or ""] = totals.get(case.group or "", 0) + (case.points or 0)
    groups = {name: _group(name, described.get(name), points) for name, points in totals.items()}
    if not any(group.points for group in groups.values()):
        whole = Marking(100 if in_percent else 1, "never")
        cases = [
            replace(each, group=pass_fail.SAMPLE if each.public else pass_fail.SECRET, points=None, marking=whole)
            for each in cases
        ]
        return cases, pass_fail.groups_of(case.public for case in cases)

    def marked(case: Case[Entry]) -> Case[Entry]:
        group = groups[case.group or ""]
        out_of = 100 if in_percent else case.points or 0
        if group.score == "all":
            return replace(case, points=None, marking=Marking(out_of, "never" if group.points or out_of else "ignored"))
        return replace(case, marking=Marking(out_of, "may" if out_of else "ignored"))

    return list(map(marked, cases)), list(groups.values())


def _program(source: Element, upload: Upload) -> Sources:
    file = upload.top.file(source.get("path", ""))
    files = {file.name: file.read(MAX_SOURCE_BYTES)}
    is_python_2 = source.get("type", "") in ("python.2", "python.pypy2")
    return Sources(languages=("python2",) if is_python_2 else programs.languages_of(files, upload.names), files=files)


def _checking(problem: Element, role: str, upload: Upload) -> Checking:
    """Even one of testlib's own is compiled from the package."""
    source = _part(problem, f"assets/{role}/source")
    program, file = _program(source, upload), upload.top.file(source.get("path", ""))
    languages = programs.for_a_checker(program.languages, file.path)
    wanted = HEADERS if languages in (("c",), ("cpp",)) else (file.suffix,)
    paths = {each.get("path", "") for each in problem.iterfind("files/resources/file")}
    if wanted is HEADERS and b'"testlib.h"' in program.files[file.name]:
        paths.add("files/testlib.h")
    resources = (upload.top.file(path) for path in sorted(paths) if path.lower().endswith(wanted))
    files = {each.name: each.read(MAX_SOURCE_BYTES) for each in resources} | program.files
    return Checking(program=Sources(languages=languages, files=files, entry=file.name), convention="testlib")


def _solutions(problem: Element, upload: Upload) -> list[Solution]:
    solutions, listed = [], problem.findall("assets/solutions/solution")
    programs.check_solutions(listed)
    for each in listed:
        source, tag = _part(each, "source"), each.get("tag", "")
        name = source.get("path", "")[:200]
        try:
            if tag in TAGS:
                program, (permitted, required) = _program(source, upload), TAGS[tag]
                solutions.append(
                    Solution(name=name, program=program, filed_under=tag, permitted=permitted, required=required)
                )
            elif tag != "do-not-run":
                raise InputError(f"its tag is {tag[:60]!r}")
        except InputError as error:
            upload.warn(f"The solution {name!r} is not used: {error}")
    return solutions


def _english_first(problem: Element, path: str) -> list[Element]:
    return sorted(problem.iterfind(path), key=lambda each: each.get("language") != "english")


def _example(case: Case[Entry], number: int, statements: list[str], upload: Upload) -> dict[str, Content | None]:
    """The test is for the interactor. What the two sides say is beside the statement, if anywhere."""
    if not case.public:
        return {}
    paths = (str(PurePosixPath(path).parent / f"example.{number:02}") for path in statements)
    if not (path := next(filter(upload.top.find, paths), None)):
        return {"stdin": None, "expected": None}
    files = {"stdin": upload.top.find(path), "expected": upload.top.find(f"{path}.a")}
    return {field: upload.data.kept(file.present(), as_text) if file else None for field, file in files.items()}


def read(upload: Upload) -> Package:
    problem = _parsed(upload.top.file(XML))
    judging = _part(problem, "judging")
    _check_supported(problem, judging)
    testset = _part(judging, "testset[@name='tests']")
    for other in judging.iterfind("testset"):
        if other is not testset:
            upload.warn(f"The testset {other.get('name', '')[:40]!r} is not used")
    in_percent = judging.get("treat-points-from-checker-as-percent") == "true"
    cases, groups = _scored(_cases(upload.top, testset), testset, in_percent)
    memory_bytes = round(number_of(testset.findtext("memory-limit"), f"`memory-limit` in {XML!r}", 2 * MIB, 2**40))
    limits = ProblemLimits(
        cpu_ms=round(number_of(testset.findtext("time-limit"), f"`time-limit` in {XML!r}", 1)),
        memory_bytes=memory_bytes,
        stack_bytes=memory_bytes,
        output_bytes=upload.output_bytes(cases),
    )
    checker, solutions = _checking(problem, "checker", upload), _solutions(problem, upload)
    interactor = None if problem.find("assets/interactor") is None else _checking(problem, "interactor", upload)
    paths = [each.get("path", "") for each in _english_first(problem, "statements/statement")]
    if interactor:
        cases = [replace(case, shown=_example(case, number, paths, upload)) for number, case in enumerate(cases, 1)]
    return Package(
        title=next((each.get("value", "") for each in _english_first(problem, "names/name")), ""),
        statement=statement_of(list(filter(None, map(upload.top.find, paths))), upload),
        solutions=solutions,
        problem=Stdio(
            cases=[upload.data.case(case, as_text, as_text) for case in cases],
            checker=checker,
            interactor=interactor,
            groups=groups,
            limits=limits,
        ),
    )
