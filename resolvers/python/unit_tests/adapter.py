"""Lists the tests of the files in its arguments, or with none, runs those that the orders name."""

import ast
import collections
import contextlib
import importlib.util
import inspect
import os
import random
import runpy
import sys
import traceback
from json import dumps, load

import pytest
from _pytest.config import ConftestImportFailure
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

BOX = os.getcwd()
OURS = os.path.dirname(os.path.abspath(__file__))
MESSAGE_LENGTH = 2000
STDOUT, OUT, ERR = sys.stdout, os.dup(1), os.dup(2)


def by_test(items):
    """The cases of each function, by its file and its name."""
    tests = collections.defaultdict(list)
    for item in items:
        unit, _, name = item.nodeid.partition("::")
        tests[unit, name.partition("[")[0]].append(item)
    return tests


def placed(items, ids):
    """Each case with its index among the listed ids. An id may differ, as one made from a submission's value does.
    Such cases take the places that are left, in order, but only if there are as many of them."""
    left, others = {name or index: index for index, name in enumerate(ids)}, []
    for item in items:
        if item.nodeid in left:
            yield item, left.pop(item.nodeid)
        else:
            others.append(item)
    if len(others) == len(left):
        yield from zip(others, left.values(), strict=True)


def imports_in(node, is_optional=False):
    """Each module's name, and whether the code may do without it."""
    if isinstance(node, ast.Import):
        yield from ((each.name, is_optional) for each in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module, is_optional
    for child in ast.iter_child_nodes(node):
        yield from imports_in(child, is_optional or isinstance(node, ast.Try | ast.If))


def described(error):
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    said = "".join(traceback.format_exception_only(error)).strip().removeprefix("AssertionError: ")
    places = [
        f"\nat {os.path.relpath(frame.f_code.co_filename, BOX)}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(BOX) and not frame.f_code.co_filename.startswith(OURS)
    ]
    return error, said.replace(f"{BOX}/", "")[:MESSAGE_LENGTH] + "".join(places[-1:])


class Adapter:
    mark = "judgeport:"

    def record(self, *fields):
        for stream in (STDOUT, sys.__stderr__):
            if not stream.closed:
                stream.flush()
        os.write(ERR, self.mark.encode())
        os.write(OUT, f"{self.mark}{dumps(fields, ensure_ascii=False)}\n".encode(errors="replace"))

    def pytest_sessionstart(self):
        """pytest's own printer has by now taken the stream that leads nowhere."""
        sys.stdout = STDOUT

    def pytest_collectstart(self, collector):
        """Parameters that are drawn at random are the same in every process."""
        if isinstance(collector, pytest.Module):
            random.seed(0)

    def main(self, paths):
        """The standard library and pytest come before the workspace, so no file can stand in for them."""
        sys.path += [BOX, f"{BOX}/src"]
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
        options = "-s --tb=no --import-mode=append --continue-on-collection-errors --maxfail=0 -p no:cacheprovider"
        closed = ["--disable-plugin-autoload", f"--rootdir={BOX}", f"--confcutdir={BOX}"]
        return pytest.main([*options.split(), *closed, *paths], [self])


class Lister(Adapter):
    def __init__(self):
        module = runpy.run_path(f"{OURS}/stand_ins.py")
        self.stand_ins, self.libraries = module["Finder"](BOX), module["LIBRARIES"]
        sys.meta_path.append(self.stand_ins)

    def pytest_exception_interact(self, call):
        self.refuse(described(call.excinfo.value)[1])

    def refuse(self, reason):
        print(reason, flush=True)
        os._exit(1)

    def check(self, item):
        if isinstance(item, pytest.Function) and not self.is_off(item):
            for name in {*item.fixturenames} - {"request", *item._fixtureinfo.name2fixturedefs}:
                self.refuse(f"{item.nodeid} needs the fixture {name!r}, and there is none")
            if inspect.iscoroutinefunction(item.function) and not hasattr(item.cls, "asyncSetUp"):
                self.refuse(f"{item.nodeid} is async, and no plugin runs it. Call asyncio.run() in a plain test")

    def look_for_imports(self, path):
        """Some are made only as a test runs. The stand-ins note those that are missing."""
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
        for name, is_optional in imports_in(tree):
            top = name.partition(".")[0]
            if top in sys.stdlib_module_names - {"unittest", "__future__"}:
                self.record("standard", top)
            if self.libraries.match(top) and not (is_optional or importlib.util.find_spec(top)):
                self.refuse(f"{os.path.relpath(path)} imports {top!r}, which is not installed")
            with contextlib.suppress(ImportError, ValueError):
                importlib.util.find_spec(name)

    def is_off(self, item):
        """A condition counts only if the submission has no say in it."""
        owners = [getattr(item, name, None) for name in ("obj", "cls")]
        marks = [mark for mark in item.iter_markers() if mark.name in ("skip", "skipif", "xfail")]
        if any(getattr(owner, "__unittest_expecting_failure__", False) for owner in owners) or any(
            mark.name == "skip" or not (mark.args or "condition" in mark.kwargs) for mark in marks
        ):
            return True
        decided = self.stand_ins.decided
        try:
            is_met = evaluate_skip_marks(item) or evaluate_xfail_marks(item)
        except pytest.fail.Exception as error:
            self.refuse(f"{item.nodeid}: {error}")
        has_say, self.stand_ins.decided = self.stand_ins.decided, decided
        return not has_say and (is_met or any(getattr(owner, "__unittest_skip__", False) for owner in owners))

    def pytest_collection_finish(self, session):
        tests = by_test(session.items)
        for item in session.items:
            self.check(item)
        for (unit, key), items in tests.items():
            names = [None if self.is_off(item) else item.nodeid for item in items]
            as_one = bool(self.stand_ins.decided and hasattr(items[0], "callspec") and any(names))
            self.record("test", unit, key, f"{unit}::{key}", None if as_one else names, as_one)
        loaded = {str(getattr(module, "__file__", "")) for module in [*sys.modules.values()]}
        for path in sorted(loaded | {f"{BOX}/{unit}" for unit, _ in tests}):
            if path.startswith(f"{BOX}/") and not path.startswith(OURS):
                self.look_for_imports(path)
        for path in self.stand_ins.paths():
            self.record("needs", path)
        os._exit(0)


class Runner(Adapter):
    def __init__(self):
        with open(f"{OURS}/orders", encoding="utf-8") as file:
            self.mark, *lines = file.read().splitlines()
        with open(f"{OURS}/ids", encoding="utf-8") as file:
            self.ids = {(unit, key): ids for unit, key, ids in load(file)}
        for name in ("orders", "ids"):
            os.remove(f"{OURS}/{name}")
        self.ended = {(unit, key): {*map(int, rest)} for unit, key, *rest in (line.split("\t") for line in lines)}
        self.scopes, self.failure, self.has_passed = {}, None, False

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self):
        try:
            return (yield)
        except ConftestImportFailure as failure:
            self.fail_to_load([], failure.cause)
            raise

    def fail_to_load(self, scope, error):
        error, message = described(error)
        self.record("end", scope, "compile_error" if isinstance(error, SyntaxError) else "runtime_error", message)

    def pytest_collectstart(self, collector):
        super().pytest_collectstart(collector)
        if isinstance(collector, pytest.Module):
            self.record("begin", [collector.nodeid])

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector):
        report = yield
        if report.skipped:
            self.record("end", [collector.nodeid], "skipped", str(report.longrepr[-1])[:MESSAGE_LENGTH])
        return report

    def pytest_exception_interact(self, node, call):
        if isinstance(node, pytest.Collector):
            self.fail_to_load([node.nodeid], call.excinfo.value)

    def pytest_collection_finish(self, session):
        random.seed()
        for key, items in by_test(session.items).items():
            self.record("count", *key, len(items))
            for item, index in placed(items, self.ids.get(key) or [None] * len(items)):
                if index not in self.ended.get(key, [index]):
                    self.scopes[item] = (*key, index)
        session.items[:] = [item for item in session.items if item in self.scopes]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self.failure, self.has_passed = None, False
        self.record("begin", self.scopes[item])
        result = yield
        self.record("end", self.scopes[item], *self.failure or ("accepted" if self.has_passed else "skipped", ""))
        return result

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call):
        report = yield
        self.has_passed |= report.passed and call.when == "call"
        if not (report.passed or self.failure):
            error, message = described(call.excinfo.value) if call.excinfo else (None, str(report.longrepr))
            if report.skipped:
                self.failure = "skipped", message
            elif isinstance(error, AssertionError | pytest.fail.Exception):
                self.failure = "wrong_answer", message
            else:
                self.failure = "memory_limit" if isinstance(error, MemoryError) else "runtime_error", message
        return report


def main():
    if sys.argv[1:]:
        sys.exit(Lister().main(sys.argv[1:]) or 1)
    runner = Runner()
    status = runner.main(dict.fromkeys(f"./{unit}" for unit, _ in runner.ended))
    if status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
        runner.record("done")
    os._exit(status)


main()
