"""Lists the tests of the files in its arguments, or with none, runs those that the orders name."""

import ast
import collections
import contextlib
import importlib.util
import inspect
import os
import runpy
import sys
import traceback
from json import dumps

import pytest

BOX = os.getcwd()
OURS = os.path.dirname(os.path.abspath(__file__))
MESSAGE_LENGTH = 2000
STDOUT, OUT, ERR = sys.stdout, os.dup(1), os.dup(2)


def numbered(items):
    """Each with its file, its function, and its place among that function's cases."""
    counts = collections.Counter()
    for item in items:
        unit, _, name = item.nodeid.partition("::")
        key = unit, name.partition("[")[0]
        yield item, (*key, counts[key])
        counts[key] += 1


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

    def main(self, paths):
        """The standard library and pytest come before the workspace, so no file can stand in for them."""
        sys.path += [BOX, f"{BOX}/src"]
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
        options = "-s --tb=no --import-mode=append --continue-on-collection-errors --maxfail=0 -p no:cacheprovider"
        closed = ["--disable-plugin-autoload", f"--rootdir={BOX}", f"--confcutdir={BOX}"]
        return pytest.main([*options.split(), *closed, *paths], [self])


class Lister(Adapter):
    def __init__(self):
        self.stand_ins = runpy.run_path(f"{OURS}/stand_ins.py")["Finder"](BOX)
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
            nodes = [*ast.walk(ast.parse(file.read()))]
        names = [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
        for name in names + [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]:
            with contextlib.suppress(ImportError, ValueError):
                importlib.util.find_spec(name)

    def is_off(self, item):
        always = any(mark.args[:1] == (True,) for mark in item.iter_markers("skipif")) and not self.stand_ins.decided
        return always or item.get_closest_marker("skip") or item.get_closest_marker("xfail")

    def pytest_collection_finish(self, session):
        tests = collections.defaultdict(list)
        for item, (unit, key, _) in numbered(session.items):
            self.check(item)
            tests[unit, key].append(item)
        for (unit, key), items in tests.items():
            names = [None if self.is_off(item) else item.nodeid for item in items]
            as_one = bool(self.stand_ins.decided and hasattr(items[0], "callspec") and any(names))
            self.record("test", unit, key, f"{unit}::{key}", None if as_one else names, as_one)
        for unit in {unit for unit, _ in tests}:
            self.look_for_imports(unit)
        for path in self.stand_ins.paths():
            self.record("needs", path)
        os._exit(0)


class Runner(Adapter):
    def __init__(self):
        with open(f"{OURS}/orders", encoding="utf-8") as file:
            self.mark, *lines = file.read().splitlines()
        os.remove(f"{OURS}/orders")
        self.ended = {(unit, key): {*map(int, rest)} for unit, key, *rest in (line.split("\t") for line in lines)}
        self.scopes, self.failure, self.has_passed = {}, None, False

    def pytest_collectstart(self, collector):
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
            error, message = described(call.excinfo.value)
            verdict = "compile_error" if isinstance(error, SyntaxError) else "runtime_error"
            self.record("end", [node.nodeid], verdict, message)

    def pytest_collection_finish(self, session):
        self.scopes = dict(numbered(session.items))
        for key, count in collections.Counter(scope[:2] for scope in self.scopes.values()).items():
            self.record("count", *key, count)
        session.items[:] = [
            item for item, scope in self.scopes.items() if scope[2] not in self.ended.get(scope[:2], scope[2:])
        ]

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
