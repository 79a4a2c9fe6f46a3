"""A plain folder: `NAME.in` with `NAME.ans` or `NAME.out`, at any depth."""

import re

from contracts.errors import InputError
from contracts.grading import ProblemLimits
from contracts.problems import Case, Package, Stdio
from proxy.packages.data import as_input, as_text, check_count
from proxy.packages.kattis import domjudge
from proxy.packages.settings import Settings
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload

ANSWERS = (".ans", ".out")
SAMPLES = "sample"
MARKS = ("problem.json", "problem.xml", "problem.yaml", "domjudge-problem.ini")
"""Each shows that its folder is a package of another kind."""


def _naturally(name: str) -> list[tuple[int, str]]:
    """2 comes before 10."""
    parts = re.split(r"([0-9]+)", name.lower())
    return [(len(part.lstrip("0")), part.lstrip("0")) if at % 2 else (0, part) for at, part in enumerate(parts)]


def _case(stdin: Entry, top: Entry) -> Case[Entry]:
    name = stdin.path[: -len(".in")]
    if not (answer := next(filter(None, (top.find(name + suffix) for suffix in ANSWERS)), None)):
        raise InputError(f"{stdin.path!r} has no answer: {name + '.ans'!r} or {name + '.out'!r} is missing")
    public = SAMPLES in name.lower().split("/")[:-1]
    return Case(stdin=stdin.present(), expected=answer.present(), public=public, name=name)


def read(upload: Upload) -> Package:
    """DOMjudge's oldest packages are such a folder, with its settings."""
    top, ini = upload.top, domjudge.ini_of(upload)
    domjudge.check_usual(ini, "run")
    domjudge.check_usual(ini, "compare")
    cpu_ms = domjudge.time_limit_ms(upload, Settings("", {}), ini)
    files = [file for file in top.files().values() if file.path.lower() != domjudge.INI]
    if inner := next((file for file in files if file.name.lower() in MARKS), None):
        raise InputError(f"{inner.path!r} is not at the top of the zip. Send each problem as a zip of its own.")
    inputs = sorted((file for file in files if file.suffix == ".in"), key=lambda file: _naturally(file.path))
    check_count(inputs)
    cases = [_case(file, top) for file in inputs]
    used = {side.path for case in cases for side in (case.stdin, case.expected) if side}
    unused = [file for file in files if file.path not in used]
    for file in unused:
        if file.is_missing and not file.suffix:  # it may stand for a folder of cases
            file.present()
        if file.suffix in ANSWERS and file.name != "a.out":
            top.file(file.path[: -len(file.suffix)] + ".in")
    if not cases:
        raise InputError("The package has no problem.yaml, problem.xml or problem.json, and no NAME.in with NAME.ans")
    if unused:
        named = ", ".join(repr(file.path) for file in unused[:5]) + (" and more" if unused[5:] else "")
        upload.warn(f"A plain folder gives cases alone, so these are not used: {named}")
    kept = [upload.data.case(case, as_input, as_text) for case in cases]
    return Package(
        problem=Stdio(cases=kept, limits=ProblemLimits(cpu_ms=cpu_ms) if cpu_ms else None), title=ini.text("name")
    )
