"""A case's message: what is the same in every language."""

import re

import pytest

from proxy.grading.feedback import folded, pasted
from tests.grading.client import case, function, signature, stdio

SAY = "import sys\nsys.stdout.buffer.write(bytes.fromhex(input()))"
LOOK_ALIKES = [
    ("cafe\u0301", "caf\xe9", r"'caf\xe9', got 'cafe\u0301'. They look the same, but are in different Unicode normal"),
    ("a\u200bb", "ab", r"'ab', got 'a\u200bb'. They differ in a character that is invisible"),
    ("a\xa0b", "a b", r"'a b', got 'a\xa0b'. They differ in a character"),
    ("\u0430b", "ab", r"(with escapes: expected 'ab', got '\u0430b')"),
    ("x" * 99 + "a\0b", "x" * 99 + "ab", r"got ...'xxxxxxxxxa\x00b'"),
]


@pytest.mark.parametrize("mode", ["lines", "exact"])
async def test_a_difference_that_the_eye_would_miss_is_shown(server, mode):
    cases = [(f"same\n{got}".encode().hex(), f"same\n{wanted}") for got, wanted, _ in LOOK_ALIKES]
    reply = await stdio(server, SAY, *cases, compare={"mode": mode})
    for graded, (*_, words) in zip(reply["cases"], LOOK_ALIKES, strict=True):
        assert graded["message"].startswith("Line 2: expected ")
        assert words in graded["message"]


@pytest.mark.parametrize("unordered", [False, True])
async def test_the_same_within_a_returned_value(server, unordered):
    cases = [case(["same", wanted], x=["same", got]) for got, wanted, _ in LOOK_ALIKES]
    shape = signature("f", "string[]", x="string[]")
    reply = await function(server, "def f(x): return x", shape, *cases, compare={"unordered": unordered})
    assert [words in graded["message"] for graded, (*_, words) in zip(reply["cases"], LOOK_ALIKES, strict=True)] == [
        True
    ] * 5


async def test_a_wrong_word_or_value_is_placed(server):
    compare = {"mode": "tokens", "tolerance": 0.1}
    (graded,) = (await stdio(server, "print(1.01, 5)", ("", "1 2"), compare=compare))["cases"]
    assert graded["message"] == "Word 2: expected '2', got '5'"
    shape = signature("f", "map<string,int[]>", x="string")
    wrong = {
        "{'a': [1, 3]}": 'At ["a"][1]: expected 2, got 3',
        "{'a': [1, True]}": 'At ["a"][1]: expected a number, got a boolean',
        "{'a': [1]}": 'At ["a"]: expected an array of length 2, got one of length 1',
        "{}": "The keys differ: expected 'a', got nothing",
        "10**5000": "The returned value cannot be read: it has an integer of over 4,300 digits",
        "[]": "The function must return map<string,int[]>, but gave an array.",
    }
    reply = await function(server, "def f(x): return eval(x)", shape, *(case({"a": [1, 2]}, x=x) for x in wrong))
    assert [graded["message"] for graded in reply["cases"]] == list(wrong.values())


async def test_a_signal_or_a_limit_is_put_in_words(small):
    source = """#include <stdio.h>
#include <stdlib.h>
int main() {
    volatile int mode = getchar(), zero = 0, *volatile null = 0;
    while (mode == 't');
    if (mode == 'a') abort();
    return mode == 's' ? *null : mode == 'f' ? mode / zero : 3;
}"""
    words = {"s": "SIGSEGV.*null pointer", "f": "SIGFPE.*by zero", "a": "SIGABRT", "t": "time limit", "e": "code 3"}
    reply = await stdio(small, source, *((mode, "") for mode in words), language="c")
    for graded, pattern in zip(reply["cases"], words.values(), strict=True):
        assert re.search(pattern, graded["message"])


@pytest.mark.parametrize(
    "source",
    ['x = "\u201cquoted\u201d"', "# it\u2019s fine\nx", "/* \u2014 */", 'def f():\n """\n ```\n x\n ```\n """\nf()'],
)
def test_what_is_in_a_string_or_a_comment_is_not_blamed(source):
    assert pasted(source, failed_to_parse=True) is None


@pytest.mark.parametrize(
    ("language", "source", "words"),
    [
        ("javascript", "const\xa0a = null\na.b", "on line 2: TypeError"),
        ("javascript", "''.replace(/[\u201c\u201d]/g, '')\nnull.b", "on line 2: TypeError"),
        ("javascript", "const\xa0a = null\nlet b = \u201cb\u201d", "Line 2 has curly quotes"),
        ("bash", "echo it\u2019s\nexit 3", "exited with code 3"),
    ],
)
async def test_a_look_alike_is_blamed_only_where_the_error_is(server, language, source, words):
    assert words in (await stdio(server, source, ("", ""), language=language))["cases"][0]["message"]


async def test_a_byte_order_mark_that_does_not_count_is_not_named(server):
    (graded,) = (await stdio(server, SAY, ("\ufeffa\nb".encode().hex(), "a\nc")))["cases"]
    assert graded["message"] == "Line 2: expected 'c', got 'b'"


async def test_a_result_file_with_other_keys_is_a_wrong_answer(server):
    source = "import os\ndef f(x):\n    with open('result.json', 'w') as file: file.write(x)\n    os._exit(0)"
    reply = await function(server, source, signature("f", "int[]", x="string"), case([1], x='{"result": [1], "a": 1}'))
    assert reply["verdict"] == "wrong_answer"


def test_repeats_are_folded():
    assert folded("x\n" + "a\nb\n" * 500 + "y") == "x\na\nb\n[The 2 lines above repeat 499 more times]\ny"
    assert folded("a\n" * 3) == "a\n" * 3


@pytest.mark.parametrize(
    ("key", "source"),
    [
        ("python", "def f():\n    print('here')\n    while True: pass"),
        ("c", 'int f(void) { puts("here"); for (;;); }'),
        ("cpp", 'int f() { cout << "here\\n"; for (volatile int x;;) x = 1; }'),
    ],
)
async def test_what_a_function_printed_before_its_time_limit_is_kept(small, key, source):
    (graded,) = (await function(small, source, signature("f", "int"), case(1), language=key))["cases"]
    assert (graded["verdict"], graded["stdout"]) == ("time_limit", "here\n")


async def test_a_division_by_zero_that_the_optimiser_sees_is_named(server):
    source = "int f(int x) { int count = 0; return x / count; }"
    reply = await function(server, source, signature("f", "int", x="int"), case(1, x=1), language="c")
    assert "by zero" in reply["cases"][0]["message"]
