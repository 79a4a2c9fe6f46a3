"""The standard resolver. Copy it into a problem as _resolve.py, and change what you need."""

import contextlib
import copy
import io
import json
import os
import time
import traceback

NAME = os.environ.get("funcName", "main")  # noqa: SIM112


def describe(value):
    """A set's repr has no fixed order."""
    return "{" + ", ".join(sorted(map(repr, value))) + "}" if isinstance(value, set | frozenset) else repr(value)


def plain(value):
    """The value as JSON has it: a tuple is a list, and what JSON lacks is text."""
    return json.loads(json.dumps(value, default=describe), parse_constant=str)


def is_correct(output, expected):
    if isinstance(output, list) and isinstance(expected, list):
        return len(output) == len(expected) and all(map(is_correct, output, expected))
    if isinstance(output, dict) and isinstance(expected, dict):
        return output.keys() == expected.keys() and all(is_correct(output[key], expected[key]) for key in output)
    return output == expected and isinstance(output, bool) == isinstance(expected, bool)


def load_cases():
    cases = []
    if os.path.exists("_expected_outputs.json"):
        with open("_expected_outputs.json", encoding="utf-8") as file:
            cases += json.load(file)
    if os.path.exists("_generate_inputs.py"):
        import _generate_inputs
        import _solution

        for arguments in map(plain, _generate_inputs.generate_inputs()):
            cases.append((arguments, plain(getattr(_solution, NAME)(*copy.deepcopy(arguments)))))
    return cases


def run_case(function, arguments, expected):
    output, error, printed, given = None, None, io.StringIO(), copy.deepcopy(arguments)
    started = time.perf_counter()
    try:
        with contextlib.redirect_stdout(printed):
            output = plain(function(*given))
    except BaseException as exception:
        error = f"{type(exception).__name__}: {exception}"
    return {
        "runTime": time.perf_counter() - started,
        "correct": error is None and is_correct(output, expected),
        "input": arguments,
        "output": output,
        "expected": expected,
        "stdout": printed.getvalue(),
        "stderr": error,
    }


try:
    cases = load_cases()
    import userCode

    results = [run_case(getattr(userCode, NAME), *case) for case in cases]
    passed = sum(result["correct"] for result in results)
    report = {"results": results, "correct": passed / (len(results) or 1), "err": None}
except BaseException:
    report = {"results": [], "correct": 0.0, "err": traceback.format_exc()}

with open("_output.json", "w") as file:
    json.dump(report, file)
