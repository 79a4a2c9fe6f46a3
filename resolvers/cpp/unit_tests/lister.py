"""Lists the tests of the files in its arguments from their text, as they may not compile without a submission."""

import json
import os
import re
import subprocess
import sys

GCC = "g++ -std=gnu++20 -iquote /tmp/quoted -idirafter . -idirafter include -idirafter src -x c++".split()
MACROS = "/tmp/macros.h"
DECLARING = """TEST TEST_F TEST_P GTEST_TEST GTEST_TEST_F TYPED_TEST TYPED_TEST_P INSTANTIATE_TEST_SUITE_P
    INSTANTIATE_TEST_CASE_P INSTANTIATE_TYPED_TEST_SUITE_P INSTANTIATE_TYPED_TEST_CASE_P""".split()
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+).*', re.MULTILINE)
LITERAL = re.compile(r"""R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*+"|\b\d[\w']*+|'(?:\\.|[^'\\\n])*+'""", re.DOTALL)
TEST = re.compile(r"\b(?:GTEST_)?((?:TYPED_)?TEST(?:_[FP])?)\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
INSTANCE = re.compile(r"\bINSTANTIATE_(?:TYPED_)?TEST_(?:SUITE|CASE)_P\s*\(\s*(\w*)\s*,\s*(\w+)\s*,")
VALUES = re.compile(r"\s*(?:::)?(?:testing::)?Values\s*\(")


def record(*fields):
    print(f"judgeport:{json.dumps(fields)}")


def gcc(*arguments):
    return subprocess.run([*GCC, *arguments], capture_output=True, text=True, errors="replace")


def keep_own_includes(paths, doubts_system):
    """The system's headers leave only their macros, for `#if`. Returns whether any is taken for the submission's."""
    names, system, doubted = {os.path.basename(path) for path in paths}, ["gtest/gtest.h"], []
    for path in paths:

        def kept(match, path=path):
            if os.path.basename(match[2]) in names:
                return match[0]
            is_there = os.path.exists(f"/usr/include/{match[2]}")
            if is_doubted := match[1] == '"' and is_there and doubts_system and "/" not in match[2]:
                doubted.append(match[2])
            if is_doubted or (match[1] == '"' and not is_there):
                folder = os.path.dirname(path) if match[2].startswith(".") else ""
                record("needs", os.path.normpath(os.path.join(folder, match[2])))
            else:
                system.append(match[2])
            return ""

        with open(path, "r+", encoding="utf-8") as file:
            text = INCLUDE.sub(kept, file.read())
            file.seek(0)
            file.write(text)
            file.truncate()
    with open(MACROS, "w", encoding="utf-8") as file:
        file.writelines(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in dict.fromkeys(system))
        file.writelines(f"#undef {name}\n#define {name} {name}\n" for name in DECLARING)
    return bool(doubted)


def code_of(path):
    """With the author's macros expanded, and without comments and strings."""
    if (result := gcc("-E", "-P", "-imacros", MACROS, path)).returncode:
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
    subprocess.run(["bash", ".judgeport/quoted.sh"], check=True)
    errors = []
    for source in sources:  # a header that is missing may be the submission's to bring
        result = gcc("-fsyntax-only", "-include", "gtest/gtest.h", source)
        if result.returncode and ": fatal error: " not in result.stderr:
            errors += result.stderr.splitlines()
    paths = [f"{folder}/{name}" for folder, _, names in os.walk(".") if ".judgeport" not in folder for name in names]
    if not keep_own_includes(paths, bool(errors)) and errors:  # and so may one that the system has too, as search.h
        sys.exit("\n".join(errors[:10]))
    for unit, key, cases in tests_in("\n".join(map(code_of, sources))):
        record("test", unit, key, f"{unit}.{key}", cases)


main(sys.argv[1:])
