"""What a custom resolver in Python can do with the student's code, which runs in another sandbox."""

import textwrap

import pytest

from tests.grading.client import post

PRELUDE = "import contextlib, io, json, sys\nfrom unittest import TestCase\nraises = TestCase().assertRaises\n"
NODES = """import enum
Side = enum.Enum("Side", "LEFT RIGHT")
class Node:
    def __init__(self, value, next=None): self.value, self.next = value, next
"""


async def run(server, source, script, expect=200, files=(), **fields):
    script = f"{textwrap.dedent(script)}\nopen('_output.json', 'w').write('\"passed\"')"
    files = {"_resolve.py": script, **dict(files)}
    body = {"language": "python", "source": textwrap.dedent(source), "files": files}
    return await post(server, "grade/resolver", expect, **body, **fields)


async def passes(server, source, script, **fields):
    """The script's own assertions hold."""
    reply = await run(server, source, PRELUDE + textwrap.dedent(script), **fields)
    assert reply == "passed", reply["err"]


async def test_plain_values_are_copied_and_flattened_and_arguments_are_written_back(server):
    source = """
        import collections
        calls = 0
        def same(*given, **named):
            global calls
            calls += 1
            return given, named
        def odd(): return collections.Counter("aab"), type("Text", (str,), {"__eq__": lambda *_: True})("x")
        def change(rows, seen, raw):
            rows[0].sort(); rows.append(rows[0]); seen.add(1); raw[0] = 66
            raise KeyError("late")
    """
    script = """
        from collections import deque
        from datetime import date
        from fractions import Fraction
        import userCode
        from userCode import *
        values = (None, 2**5000, -0.0, "é\\ud800", b"a", 1j, range(3), Fraction(1, 3), {(1,): {2}}, deque([[]]))
        assert repr(same(*values[2:], key=[1])) == repr((values[2:], {"key": [1]})) and same(*values)[0] == values
        assert userCode.calls == 2 and same(date(2020, 1, 2))[0][0].day == 2
        counts, text = odd()
        assert (type(counts), counts, type(text)) == (dict, {"a": 2, "b": 1}, str) and text != "y"
        inner, seen, raw = [3, 1], set(), bytearray(b"a")
        rows = [inner]
        with raises(KeyError):
            change(rows, seen, raw)
        assert (inner, seen, raw) == ([1, 3], {1}, b"B") and rows[0] is rows[1] is inner
    """
    await passes(server, source, script)


async def test_a_scenario_of_several_steps_on_a_students_class(server):
    source = """
        class Empty(IndexError): pass
        class Stack:
            def __init__(self, *items): self.items = list(items)
            def push(self, item): self.items.append(item); return self
            def pop(self):
                if not self.items: raise Empty("nothing", 2)
                return self.items.pop()
            def __len__(self): return len(self.items)
            def __iter__(self): yield from reversed(self.items)
            def __add__(self, other): return Stack(*self.items, *other.items)
            def __str__(self): return "a stack"
    """
    script = """
        import copy, userCode
        stack = userCode.Stack()
        assert not stack and stack.push(1).push(item=(2,)) is stack
        assert (len(stack), list(stack), str(stack), stack.items) == (2, [(2,), 1], "a stack", [1, (2,)]) and 1 in stack
        assert isinstance(stack, userCode.Stack) and type(stack).__name__ == "Stack" and not hasattr(stack, "peek")
        assert len(stack + copy.deepcopy(stack)) == 4
        stack.items = []
        with raises(userCode.Empty) as caught:
            stack.pop()
        error = caught.exception
        assert isinstance(error, IndexError) and (type(error).__name__, str(error)) == ("Empty", "('nothing', 2)")
    """
    await passes(server, source, script)


async def test_the_authors_objects_and_functions_are_given_no_further_than_they_are_meant(server):
    source = """
        from nodes import Node, Side
        def order(days, side): days.sort(); return side is Side.LEFT, days[0]
        def fill(read): read(buffer := [0]); return buffer
        def reverse(head, done=None):
            while head: head.next, done, head = done, head, head.next
            return Node(0, done)
        def apply(function, items): return [function(item) for item in items], hasattr(function, "secret")
        def guess(oracle): oracle.note = 1; return oracle.ask(7), hasattr(oracle, "_secret")
        def fails(function):
            try: function()
            except ZeroDivisionError: return "caught"
    """
    script = """
        import userCode
        from datetime import date
        from nodes import Node, Side
        days = [late := date(2020, 1, 2), early := date(2020, 1, 1)]
        assert userCode.order(days, Side.LEFT) == (True, early) and days == [early, late]
        assert userCode.fill(lambda buffer: buffer.append(1)) == [0, 1]
        nodes = [Node(0)]
        for value in range(1, 500): nodes.append(Node(value, nodes[-1]))
        assert userCode.reverse(nodes[-1]).next.next.value == 1 and nodes[0].next is nodes[1] and not nodes[-1].next
        double = lambda n: 2 * n
        double.secret = 1
        assert userCode.apply(double, (n for n in (1, 2))) == ([2, 4], False)
        class Oracle:
            def __init__(self): self._secret, self.asked = 7, 0
            def ask(self, n):
                self.asked += 1
                return n == self._secret
        assert userCode.guess(oracle := Oracle()) == (True, False) and oracle.asked == oracle.note == 1
        assert userCode.fails(lambda: 1 / 0) == "caught"
    """
    await passes(server, source, script, files={"nodes.py": NODES})


async def test_printing_and_reading_use_the_resolvers_current_streams(server):
    source = """
        import os, sys
        def greet():
            print("Hello,", input("Name? "), sys.stdin.readline().strip())
            print("oh", file=sys.stderr)
            os.system("echo child")
        if __name__ == "__main__":
            print(sum(map(int, sys.stdin)))
            sys.exit(0)
    """
    script = """
        import importlib.util, runpy
        from unittest import mock
        spec = importlib.util.spec_from_file_location("theirs", "userCode.py")
        spec.loader.exec_module(theirs := importlib.util.module_from_spec(spec))
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
            sys.stdin = io.StringIO("Ada\\nLovelace\\nBabbage\\n1\\n2\\n")
            theirs.greet()
            with mock.patch("builtins.input", return_value="Charles"):
                theirs.greet()
            runpy.run_path("userCode.py", run_name="__main__")
        assert out.getvalue() == "Name? Hello, Ada Lovelace\\nchild\\nHello, Charles Babbage\\nchild\\n3\\n"
        assert err.getvalue() == "oh\\noh\\n"
        import ast
        assert len(compile(ast.parse(open("userCode.py").read()), "<checked>", "exec").co_names) > 3
        import dataclasses
        dataclasses.make_dataclass("Row", ["a"])(1)
    """
    await passes(server, source, script)


async def test_a_whole_program_reads_and_writes_in_the_usual_ways_run_after_run(server):
    source = """
        import io, os, sys, threading, time
        def leave(): os._exit(1)
        exec(input())
    """
    script = """
        import runpy
        for way in 2 * [
            "print(*sys.stdin, end=''); exit()",
            "print(open(0).read(), end='')",
            "sys.stdout.buffer.write(sys.stdin.buffer.read(1)); print(input())",
            "sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print(input())",
            "print(io.TextIOWrapper(sys.stdin.buffer).readline(), end='')",
            "threading.Thread(target=lambda: time.sleep(0.02) or print(input())).start()",
        ]:
            sys.stdin = io.StringIO(way + "\\nab\\n")
            with contextlib.redirect_stdout(io.StringIO()) as out:
                names = runpy.run_path("userCode.py", run_name="__main__")
            assert out.getvalue() == "ab\\n", (way, out.getvalue())
        sys.stdin = io.StringIO("0\\n0\\n")
        for _ in range(2):
            with TestCase().assertRaisesRegex(Exception, "exit code 1"):
                names["leave"]()
    """
    await passes(server, source, script)


async def test_an_ending_raises_in_plain_words_and_the_next_call_has_a_fresh_process(server):
    source = """
        import os, sys, time
        print("loading")
        count = 0
        class Solution:
            def act(self, action):
                global count
                count += 1
                print("acting")
                exec(action)
                return count
    """
    script = """
        import signal, userCode
        act = userCode.Solution().act
        for action, words in {
            "while True: pass": "Time limit exceeded",
            "time.sleep(60)": "Time limit exceeded",
            "b'x' * 2**28": "Memory limit exceeded",
            "while True: print('x' * 1000)": "Output limit exceeded",
            "sys.exit(3)": "The program ended with exit code 3 before the function returned",
            "os.kill(os.getpid(), 11)": "The program ended with the signal SIGSEGV before the function returned",
        }.items():
            with contextlib.redirect_stdout(io.StringIO()) as out, raises(Exception) as caught:
                act(action)
            assert (str(caught.exception), out.getvalue()[:7]) == (words, "acting\\n"), caught.exception
            assert [act("pass"), act("pass")] == [1, 2]
        with raises(Exception) as caught:
            act("raise KeyboardInterrupt('mine')")
        assert (type(caught.exception).__name__, str(caught.exception)) == ("KeyboardInterrupt", "mine")
        signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with raises(ZeroDivisionError):
            act("time.sleep(60)")
        assert act("pass") == 1
    """
    await passes(server, source, script, limits={"cpu_ms": 400, "wall_ms": 700, "memory_bytes": 2**26})


async def test_the_students_profile_and_limits_are_not_the_resolvers(server):
    script = """
        import os, time, userCode
        while time.process_time() < 0.8: pass
        assert os.system("true") == 0 and userCode.one() == 1
        with raises(Exception) as caught:
            userCode.fork()
        assert str(caught.exception) == "Forbidden system call"
    """
    limits = {"cpu_ms": 300, "wall_ms": 500}
    await passes(server, "from os import fork\none = lambda: 1", script, limits=limits, sandbox_profile="native_v2")


async def test_a_resolver_that_hangs_is_stopped(server):
    reply = await run(server, "", "import time, userCode\ntime.sleep(600)", limits={"wall_ms": 300})
    assert reply == {"results": [], "correct": 0, "err": "Time limit exceeded"}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exec(open('userCode.py').read(), {})", "import userCode"),
        ("import ast; exec(compile(ast.parse(open('userCode.py').read()), 'x', 'exec'))", "import userCode"),
        ("import shutil; shutil.copy('userCode.py', 'other.py'); import other", "import userCode"),
        ("import subprocess, sys; subprocess.run([sys.executable, '-I', 'userCode.py'], env={})", "runpy.run_path"),
        ("import os; os.system('python3 ./userCode.py')", "runpy.run_path"),
        ("import subprocess; subprocess.run(['python3', '-c', 'import userCode'])", "import userCode"),
        ("exec(open('userCode.py').read().strip() + '\\nf(1)')", "import userCode"),
        ("import subprocess; subprocess.run(['python3', '-c', open('userCode.py').read()])", "as a process"),
        ("import os; os.system('cp userCode.py a.py; echo 1 >> a.py; python3 a.py')", "as a process"),
        ("secret = (", "syntax error on line"),
        ("import userCode; userCode.print = 1", "`print` inside the student's module"),
        ("import userCode, io; userCode.f(io.StringIO())", "type StringIO"),
        ("import userCode\n class Mine(userCode.f): pass", "subclass"),
    ],
)
async def test_what_cannot_be_done_is_refused_and_no_mark_is_given(server, script, cause):
    swallowing = f"try:\n {script}\nexcept BaseException: pass"
    source = "def f(x):\r return x + 1  # what reading and stripping change\x1c"
    assert cause in (await run(server, source, swallowing, 422))["error"]


@pytest.mark.parametrize(
    ("returned", "is_right"), [("[3, 1, 2]", True), ("(n for n in (2, 3, 1))", True), ("[1, 2]", False)]
)
async def test_an_answer_in_any_order(server, returned, is_right):
    await passes(
        server, f"f = lambda: {returned}", f"import userCode\nassert (sorted(userCode.f()) == [1, 2, 3]) is {is_right}"
    )


async def test_numbers_that_json_lacks_do_not_cost_the_results(server):
    script = """
        import json, sys, userCode
        json.dump([userCode.f(), -1e999, 'say "NaN" \\\\'], open("_output.json", "w"))
        sys.exit()
    """
    assert await run(server, "f = lambda: float('nan')", script) == ["NaN", "-Infinity", 'say "NaN" \\']


@pytest.mark.parametrize(
    ("source", "script", "shown"),
    [
        ("def f():\n    return 1 / 0", "import userCode\nuserCode.f()  # secret", 'File "userCode.py", line 2'),
        ("def f(:", "import userCode  # secret", "def f(:"),
        (
            "",
            "import sys, traceback\ntry: import _broken\nexcept Exception: sys.exit(traceback.format_exc())",
            "_broken",
        ),
    ],
)
async def test_an_error_shows_none_of_the_authors_source(server, source, script, shown):
    error = (await run(server, source, script, files={"_broken.py": "secret = ("}))["err"]
    assert shown in error
    assert "secret" not in error
    assert ".judgeport" not in error
