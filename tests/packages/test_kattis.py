"""Kattis and DOMjudge packages, but for their scoring."""

import pytest

from contracts.grading import CaseLimits, Group, ProblemLimits, TextComparison
from contracts.plan import MIB
from contracts.problems import Beside, Timing
from proxy.settings.limits import Maximum
from tests.packages.building import DOUBLE, NEW, Link, cases, kattis, read, refusal

CUSTOM = "validation: custom\n"
CRASHES = {"runtime_error", "memory_limit", "output_limit", "restricted_function"}
WRONG, SLOW = {"wrong_answer", "output_limit"}, {"time_limit"}


def test_a_pass_fail_problem_has_its_samples_and_then_its_secret_cases():
    files = cases("data/secret/b", 10, 9) | {"data/secret/2.in": "\ufeff2\r\n3", "data/secret/-old.in": ""}
    statement = {"problem_statement/problem.en.tex": "\\problemname{Twice}\n5\\% % the trick is to add\n"}
    package = read({f"twice/{path}": content for path, content in kattis("", files | statement).items()})
    assert [(case.name, case.public, case.group) for case in package.problem.cases] == [
        ("sample/1", True, "sample"),
        *((f"secret/{name}", False, "secret") for name in ("2", "3", "b/10", "b/9")),
    ]
    assert package.problem.cases[1].stdin == "\ufeff2\r\n3".encode()
    assert package.problem.groups == [Group("sample", 0), Group("secret", 1, needs=["sample"])]
    assert (package.title, package.statement) == ("Twice", "\\problemname{Twice}\n5\\% \n")
    assert package.warnings == [
        "'data/secret/2.in' has CRLF line ends or a byte-order mark, and programs get it as it is"
    ]


def test_flags_of_the_default_validator_follow_the_nearest_settings():
    files = cases("data/secret/g", 4, 5) | {
        "data/secret/testdata.yaml": "output_validator_flags: case_sensitive",
        "data/secret/g/test_group.yaml": "output_validator_args: [float_absolute_tolerance, 1e-2]",
        "data/secret/g/5.yaml": "output_validator_args: [space_change_sensitive]\nargs: [010, no, a b]",
        "data/secret/g/5.files/in/words.txt": "w",
    }
    read_cases = read(kattis("\ufeffvalidator_flags: float_tolerance 1E-6\r\n", files)).problem.cases
    usual = {"mode": "tokens", "ignore_case": True, "absolute_tolerance": 1e-6, "relative_tolerance": 1e-6}
    changes = [{}, *[{"ignore_case": False}] * 2, {"absolute_tolerance": 0.01}, {"mode": "spaced_tokens"}]
    assert [case.compare for case in read_cases] == [TextComparison(**usual | change) for change in changes]
    assert (read_cases[-1].args, read_cases[-1].files) == (("010", "no", "a b"), {"in/words.txt": b"w"})


@pytest.mark.parametrize(
    ("settings", "files", "cpu_ms", "timing"),
    [
        ("", {}, None, Timing(5, 1000)),
        ("limits: {time_multiplier: 3.5}", {}, None, Timing(3.5, 1000)),
        (NEW, {}, None, Timing(2, 1000)),
        (NEW + "limits: {time_resolution: .25, time_multipliers: {ac_to_time_limit: 4}}", {}, None, Timing(4, 250)),
        (NEW + "limits: {time_limit: 1.5}", {".timelimit": "1.50\n"}, 1500, None),
        ("", {".timelimit": "3\r\n"}, 3000, None),
        (None, {"domjudge-problem.ini": "; old\ntimelimit = '2.5'\r\n"}, 2500, None),
        ("limits: {time_limit: 100}", {}, 100_000, None),
        ("", {"submissions/accepted/double.py": None}, 10_000, None),
    ],
)
def test_a_time_limit_is_stated_or_left_to_be_measured(settings, files, cpu_ms, timing):
    package = read(kattis(settings, files))
    assert (package.problem.limits.cpu_ms, package.timing) == (cpu_ms, timing)


def test_only_limits_that_are_not_stated_are_lowered_to_the_maxima():
    low = {"memory_bytes": Maximum(256 * MIB, "MEMORY_MAX"), "output_bytes": Maximum(MIB, "OUTPUT_LIMIT_BYTES")}
    package = read(kattis(NEW), **low)
    assert package.problem.limits == ProblemLimits(memory_bytes=256 * MIB, stack_bytes=256 * MIB, output_bytes=MIB)
    assert ["MEMORY_MAX" in package.warnings[0], "OUTPUT_LIMIT_BYTES" in package.warnings[1]] == [True, True]
    stated = NEW + "limits: {memory: 512, output: 2, code: 1, validation_time: 90}"
    problem = read(kattis(stated, {"output_validator/v.py": ""}), **low).problem
    assert problem.limits == ProblemLimits(memory_bytes=512 * MIB, stack_bytes=512 * MIB, output_bytes=2 * MIB)
    assert problem.checker.limits == CaseLimits(cpu_ms=90_000, memory_bytes=256 * MIB, output_bytes=MIB)
    assert problem.source_bytes == 1024


@pytest.mark.parametrize(("answer_mib", "output_bytes"), [(0, 8 * MIB), (6, 12 * MIB), (10, 16 * MIB), (17, None)])
def test_an_output_limit_that_is_not_stated_has_room_for_the_answers(answer_mib, output_bytes):
    package = read(kattis("", {"data/secret/2.ans": "0" * answer_mib * MIB}))
    assert package.problem.limits.output_bytes == output_bytes


@pytest.mark.parametrize(
    ("settings", "paths", "languages", "kept"),
    [
        (CUSTOM, ["output_validators/v/a.cc", "output_validators/v/lib/b.h"], ("cpp",), ["a.cc", "lib/b.h"]),
        (CUSTOM, ["output_validators/a.C", "output_validators/b.h"], ("cpp",), ["a.C", "b.h"]),
        (NEW, ["output_validator/a.c", "output_validator/b.cpp"], ("cpp",), ["a.c", "b.cpp"]),
        (NEW, ["output_validators/v/v.py", "output_validators/README"], ("python",), ["v.py"]),
        (NEW, ["output_validator/build"], ("project",), ["validator/build", "compile", "run"]),
    ],
)
def test_the_validator_is_found_in_either_layout(settings, paths, languages, kept):
    problem = read(kattis(settings + "validator_flags: a b", dict.fromkeys(paths, ""))).problem
    assert (problem.checker.program.languages, list(problem.checker.program.files)) == (languages, kept)
    assert (problem.cases[0].checker_args, problem.cases[0].compare) == (("a", "b"), None)


def test_constants_languages_and_included_files():
    settings = NEW + "name: {sv: Dubbel, en: Twice}\nlanguages: [python3, zig]\nconstants: {k: {value: 1e6, tex: M}}"
    files = {
        "include/default/k.txt": "{{k}} {{k.tex}} {{other}}",
        "include/java/Main.java": "",
        "statement/problem.en.md": "Up to {{k}}%",
        "data/secret/2.in": "{{k}}",
    }
    package = read(kattis(settings, files))
    assert (package.title, package.statement) == ("Twice", "Up to 1e6%")
    assert package.languages == ("pypy", "python", "python-ml")
    assert package.problem.beside == {
        "": Beside(files={"k.txt": b"1e6 M {{other}}"}),
        "java": Beside(files={"Main.java": b""}, entry="Main.java"),
    }
    assert package.problem.cases[1].stdin == b"{{k}}"


@pytest.mark.parametrize(
    ("name", "source", "languages"),
    [
        ("a.py", DOUBLE, ("pypy", "python")),
        ("a.py", '"""\nprint the sum\n"""\nprint(1)  # not raw_input()', ("pypy", "python")),
        ("a.py", "#!/usr/bin/env python2\nprint(1)", ("python2",)),
        ("a.py", "if 1:\n    print 1", ("python2",)),
        ("a.py", "read = raw_input\nprint(read())", ("python2",)),
        ("a.py", "for n in xrange(2): print(n)", ("python2",)),
        ("a.py", "try: input = raw_input\nexcept NameError: pass", ("pypy", "python")),
        ("a.py", "xrange = range\nprint(*xrange(2))", ("pypy", "python")),
        ("a.pl", ":- initialization(main).\nmain :-\n  halt.", ("prolog",)),
        ("a.pl", "main :-\n  halt.", ()),
        ("a.pl", "print 1;", ("perl",)),
        ("a.CPP", "", ("cpp",)),
        ("folder/A.java", "", ("java",)),
        ("a.zig", "", ()),
        ("a.out", "", ()),
    ],
)
def test_a_solution_has_the_language_of_its_files(name, source, languages):
    solution = read(kattis("", {f"submissions/accepted/{name}": source})).solutions[name.startswith("folder")]
    assert solution.program.languages == languages
    assert list(solution.program.files) == ([] if name in ("a.zig", "a.out") else [name.rpartition("/")[2]])


def test_executables_among_the_solutions_leave_room_for_the_sources():
    package = read(kattis("", {f"submissions/accepted/a{number}.exe": "\0" * 4 * MIB for number in range(9)}))
    assert (package.solutions[-1].program.files, package.warnings) == ({"double.py": DOUBLE.encode()}, [])


@pytest.mark.parametrize(
    ("settings", "folder", "source", "permitted", "required", "sets_time_limit"),
    [
        ("", "wrong_answer", "", WRONG, WRONG, False),
        (NEW, "wrong_answer", "", WRONG, WRONG, True),
        ("", "time_limit_exceeded", "", SLOW | WRONG, SLOW, False),
        (NEW, "time_limit_exceeded", "", SLOW, SLOW, False),
        ("", "run_time_error", "", SLOW | WRONG | CRASHES, CRASHES, False),
        (NEW, "brute_force", "", SLOW | CRASHES, SLOW | CRASHES, False),
        ("", "mixed", "# @EXPECTED_RESULTS@: CORRECT, TIMELIMIT\r\n", SLOW, set(), False),
        ("", "rejected", "# @EXPECTED_RESULTS@: WRONG-ANSWER", WRONG, WRONG, False),
        ("", "runtime-Error", "", CRASHES, CRASHES, False),
        ("", "tle", "", SLOW, SLOW, False),
        ("", "compiler_error", "", {"compile_error"}, {"compile_error"}, False),
    ],
)
def test_what_a_solution_should_get(settings, folder, source, permitted, required, sets_time_limit):
    accepted, other = read(kattis(settings, {f"submissions/{folder}/a.py": source})).solutions
    assert (accepted.permitted, accepted.required, accepted.sets_time_limit) == (set(), set(), True)
    assert (other.permitted, other.required, other.sets_time_limit) == (permitted, required, sets_time_limit)


def test_submissions_yaml_replaces_a_folders_rule_and_adds_those_of_patterns():
    stated = """
    time_limit_exceeded: &slow {permitted: [AC, WA, TLE]}
    "accepted/{double,other}.*": {use_for_time_limit: false}
    odd/*: {<<: *slow, required: [WA], language: python2, entrypoint: go.py}
    """
    files = {"submissions/odd/two/go.py": "", "submissions/time_limit_exceeded/a.py": ""}
    accepted, odd, slow = read(kattis(NEW, files | {"submissions/submissions.yaml": stated})).solutions
    assert not accepted.sets_time_limit
    assert (odd.permitted, odd.required) == (SLOW | WRONG, WRONG)
    assert (odd.program.languages, odd.program.entry) == (("python2",), "go.py")
    assert (slow.permitted, slow.required) == (SLOW | WRONG, SLOW)


@pytest.mark.parametrize(
    ("settings", "files", "words"),
    [
        ("validator_flag: x", {}, "`validator_flag` in 'problem.yaml' is not used. Is it `validator_flags`?"),
        ("limits: {timelimit: 1}", {}, "`limits.timelimit`"),
        ("", {"problem_statement/problem.pdf": ""}, "'problem_statement/problem.pdf'"),
        ("", {"submissions/wrong_anwser/a.py": ""}, "'wrong_anwser'"),
        ("", {"submissions/accepted/a.py": Link("../../../a.py")}, "'submissions/accepted/a.py'"),
        ("", {"output_validators/v.py": ""}, "'output_validators' is not used"),
        ("", cases("data/extra", 4), "'data/extra' is not used"),
        ("", dict.fromkeys(cases("data/secret", 2, 3)), "samples alone"),
        ("", {"data/secret/test_group.yaml": "max_score: 5"}, "is not `scoring`"),
    ],
)
def test_what_is_dropped_gives_a_warning(settings, files, words):
    silent = {"input_validators/v/v.h": Link("../../../v.h")} | cases("data/invalid_input", 7)
    (warning,) = read(kattis(settings, files | silent)).warnings
    assert words in warning


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("settings", "files", "words"),
    [
        (NEW + "type: submit-answer", {}, "submit-answer problems are not supported"),
        ("problem_format_version: 2040-01", {}, "`problem_format_version`"),
        ("", {"data/testdata.yaml": "grading: custom"}, "custom graders"),
        (NEW, {"static_validator/v.py": ""}, "static validators"),
        (NEW + "languages: zig", {}, "no language that is served"),
        (CUSTOM, {}, "'output_validators' is missing"),
        (CUSTOM, {"output_validators/a.py": "", "output_validators/b.py": ""}, "several programs"),
        (NEW, {"output_validator/v.zig": ""}, "'output_validator' is not a program"),
        (NEW, {"output_validator/v.cc": "", "output_validator/v.h": Link("../../v.h")}, "'output_validator/v.h'"),
        (NEW, {"output_validator": Link("../shared")}, "'output_validator' is missing"),
        (NEW, {"include/cpp/a.h": Link("/a.h")}, "'include/cpp/a.h' is missing"),
        ("validator_flags: float_tolerence 1", {}, "no flag 'float_tolerence'"),
        ("validator_flags: float_tolerance", {}, "`float_tolerance`"),
        ("", {"data/secret/3.ans": None}, "'data/secret/3.ans' is missing"),
        ("", {"data/secret/3.in": None}, "'data/secret/3.in' is missing"),
        ("", {"data/secret/more": Link("../../../more")}, "'data/secret/more' is missing"),
        ("", dict.fromkeys(cases("data/secret", 2, 3)) | {"generators/g.py": ""}, "generate them first"),
        ("limits: {time_limit: 1}", {".timelimit": "2"}, "'.timelimit' is 2 seconds"),
        ("limits: {memory: nan}", {}, "`limits.memory` in 'problem.yaml' is 'nan'"),
        ("limits: 5", {}, "`limits` in 'problem.yaml' should hold keys"),
        ("", {"domjudge-problem.ini": "special_compare=mine"}, "`special_compare`"),
        ("", {"domjudge-problem.ini": "special_run=mine"}, "`special_run`"),
        ("name: [", {}, "'problem.yaml' is not valid YAML"),
        ("name: !!python/name:os.getcwd", {}, "not valid YAML"),
        ("name: !!int x", {}, "not valid YAML"),
        ('name: "\\ud800"', {}, "not valid YAML"),
        ("name: &a [*a]", {}, "aliases"),
        (LAUGHS, {}, "aliases"),
        ("[" * 5000, {}, "nests too deeply"),
        ("#" * MIB, {}, "'problem.yaml' is 1048576 bytes"),
        (NEW, {"submissions/submissions.yaml": f"'{'{a,b}' * 40}': {{}}"}, "too many patterns"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_or_the_feature(settings, files, words):
    assert words in refusal(kattis(settings, files))


def test_samples_are_enough_where_the_generators_make_nothing_secret():
    files, listed = kattis("", dict.fromkeys(cases("data/secret", 2, 3))), "generators/generators.yaml"
    assert "samples alone" in read(files | {listed: "data: {secret: {data: []}}"}).warnings[0]
    assert "generate them first" in refusal(files | {listed: "data: {secret: {data: [{a: g.py}]}}"})


def test_domjudges_oldest_form_is_a_plain_folder_with_settings():
    package = read({"domjudge-problem.ini": 'name = "A; B"\ntimelimit=3', "1.in": "1", "1.out": "2"})
    assert (package.title, package.problem.limits.cpu_ms, package.warnings) == ("A; B", 3000, [])


def test_without_problem_yaml_the_files_say_what_kind_of_problem_it_is():
    files = {"output_validators/v/v.py": "", "data/secret/testdata.yaml": "range: 0 60\naccept_score: 30"}
    package = read(kattis(None, files | {"data/sample/testdata.yaml": "accept_score: 0"}))
    assert (package.problem.checker.convention, [group.points for group in package.problem.groups]) == (
        "kattis",
        [0, 60],
    )
    assert "`validation: custom` and `type: scoring`" in package.warnings[0]
    assert read(kattis(None)).warnings == []


@pytest.mark.parametrize(
    ("validation", "flags", "may_fail"),
    [("custom score", "always_accept", True), ("custom score", "sum", False), ("custom", "always_accept", False)],
)
def test_an_accepted_heuristic_may_fail_cases_where_the_package_accepts_everything(validation, flags, may_fail):
    files = {
        "output_validators/v.py": "",
        "data/testdata.yaml": f"range: 0 10\ngrader_flags: {flags}",
        "data/sample/testdata.yaml": "range: 0 0",
    }
    (solution,) = read(kattis(f"type: scoring\nvalidation: {validation}", files)).solutions
    assert solution.permitted == (SLOW | WRONG | CRASHES if may_fail else set())
    assert solution.sets_time_limit
