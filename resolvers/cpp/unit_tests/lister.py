"""Lists the tests of the files in its arguments from their text, as they may not compile without a submission."""

import json
import os
import re
import subprocess
import sys

GCC = "g++ -std=gnu++20 -idirafter . -idirafter include -idirafter src -x c++".split()
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+).*', re.MULTILINE)
LITERAL = re.compile(r"""R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*+"|\b\d[\w']*+|'(?:\\.|[^'\\\n])*+'""", re.DOTALL)
TEST = re.compile(r"\b(?:GTEST_)?((?:TYPED_)?TEST(?:_[FP])?)\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
INSTANCE = re.compile(r"\bINSTANTIATE_(?:TYPED_)?TEST_(?:SUITE|CASE)_P\s*\(\s*(\w*)\s*,\s*(\w+)\s*,")
VALUES = re.compile(r"\s*(?:::)?(?:testing::)?Values\s*\(")


def record(*fields):
    print(f"judgeport:{json.dumps(fields)}")


def gcc(*arguments):
    return subprocess.run([*GCC, *arguments], capture_output=True, text=True, errors="replace")


def keep_own_includes(paths):
    names = {os.path.basename(path) for path in paths}
    for path in paths:

        def kept(match, path=path):
            if os.path.basename(match[2]) in names:
                return match[0]
            if match[1] == '"' and not os.path.exists(f"/usr/include/{match[2]}"):
                folder = os.path.dirname(path) if match[2].startswith(".") else ""
                record("needs", os.path.normpath(os.path.join(folder, match[2])))
            return ""

        with open(path, "r+", encoding="utf-8") as file:
            text = INCLUDE.sub(kept, file.read())
            file.seek(0)
            file.write(text)
            file.truncate()


def code_of(path):
    """With the author's macros expanded, and without comments and strings."""
    if (result := gcc("-E", "-P", path)).returncode:
        sys.exit(result.stderr)
    code = LITERAL.sub("0", result.stdout)
    if any(code.count(left) != code.count(right) for left, right in ("{}", "()")):
        sys.exit(f"The brackets of {path} do not match")
    return code


def count_at(code, start):
    """Of the arguments of a `Values`. None for any other generator, or where a comma may be a template's."""
    if not (values := VALUES.match(code, start)):
        return None
    depth, count = 0, 1
    for match in re.compile(r"[][(){},<]").finditer(code, values.end()):
        depth += (match[0] in "[({") - (match[0] in "])}")
        if depth < 0:
            return count
        if depth == 0 and match[0] == "<":
            return None
        count += depth == 0 and match[0] == ","
    return None


def tests_in(code):
    instances = [(match[1], match[2], count_at(code, match.end())) for match in INSTANCE.finditer(code)]
    for macro, suite, key in TEST.findall(code):
        if suite.startswith("DISABLED_") or key.startswith("DISABLED_"):
            continue
        if not macro.endswith("_P"):
            yield suite, key, None if macro == "TYPED_TEST" else [f"{suite}.{key}"]
            continue
        if not (own := [(f"{prefix}/{name}".lstrip("/"), count) for prefix, name, count in instances if name == suite]):
            sys.exit(f"{suite}.{key} has parameters, and nothing instantiates it")
        for unit, count in own:
            if not unit.startswith("DISABLED_"):
                yield unit, key, count and [f"{unit}.{key}/{index}" for index in range(count)]


def main(sources):
    for source in sources:  # a header that is missing may be the submission's to bring
        result = gcc("-fsyntax-only", "-include", "gtest/gtest.h", source)
        if result.returncode and ": fatal error: " not in result.stderr:
            sys.exit("\n".join(result.stderr.splitlines()[:10]))
    paths = [f"{folder}/{name}" for folder, _, names in os.walk(".") if ".judgeport" not in folder for name in names]
    keep_own_includes(paths)
    for unit, key, cases in tests_in("\n".join(map(code_of, sources))):
        record("test", unit, key, f"{unit}.{key}", cases)


main(sys.argv[1:])
