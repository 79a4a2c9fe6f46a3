import re
import tracemalloc
from itertools import zip_longest
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.grading import TextComparison
from proxy.answers import compare
from proxy.answers.compare import first_difference, same_lines
from proxy.answers.differences import of_output, of_texts

LINES = st.lists(st.text("ab \t", max_size=4).map(lambda text: text.rstrip().encode()), max_size=5)
BLANKS = st.text(" \t\r\v\f\0", max_size=3).map(str.encode)


@pytest.mark.parametrize(
    ("output", "expected", "same"),
    [
        (b"", b"", True),
        (b"\n \n", b"", True),
        (b"a\nb\n", b"a \r\nb\r\n\r\n", True),
        (b"a", b"\xef\xbb\xbfa", True),
        (b"\xff \n\xfe", b"\xff\n\xfe", True),
        (b"a", b"", False),
        (b"a", b"A", False),
        (b" a", b"a", False),
        (b"\na", b"a", False),
        (b"a\n\nb", b"a\nb", False),
        (b"a  b", b"a b", False),
        (b"a\rb", b"a\nb", False),
        (b"a\nb", b"a", False),
    ],
)
def test_only_blanks_at_the_ends_of_lines_and_of_the_text_are_ignored(output, expected, same):
    assert same_lines(output, expected) is same_lines(expected, output) is same


@given(LINES, st.data())
def test_trailing_blanks_never_matter(lines, data):
    padded = [line + data.draw(BLANKS) for line in [*lines, *[b""] * data.draw(st.integers(0, 2))]]
    assert same_lines(b"\n".join(padded), b"\n".join(lines))


@given(LINES, LINES)
def test_any_other_difference_matters(first, second):
    assert same_lines(b"\n".join([*first, b"end"]), b"\n".join([*second, b"end"])) == (first == second)


def test_a_long_run_of_blanks_is_compared():
    assert not same_lines(b" " * 4_000_000 + b"a", b" " * 4_000_000 + b"b")


PLAINLY = {
    "lines": lambda text: [line.rstrip(b" \r") for line in text.rstrip().split(b"\n")] if text.strip() else [],
    "exact": lambda text: re.findall(rb".*\n|.+", text),
    "tokens": bytes.split,
    "spaced_tokens": lambda text: re.findall(rb"\s*\S+|\s+", text),
}
PARTS = st.lists(st.sampled_from([b"a", b"A", b"bb", b" ", b"  ", b"\n", b"\r"]), max_size=12).map(b"".join)


@pytest.mark.parametrize("mode", PLAINLY)
@given(st.tuples(PARTS, PARTS, PARTS, PARTS), st.booleans(), st.integers(1, 6))
def test_pieces_of_any_size_find_what_whole_lists_do(mode, parts, ignore_case, piece_bytes):
    start, one, other, end = parts
    output, expected = start + one + end, (start.swapcase() if ignore_case else start) + other + end
    pairs = enumerate(zip_longest(*map(PLAINLY[mode], (output, expected))), 1)
    fold = bytes.lower if ignore_case else bytes
    unlike = ((number, *pair) for number, pair in pairs if None in pair or fold(pair[0]) != fold(pair[1]))
    with patch.object(compare, "PIECE_BYTES", piece_bytes):
        assert first_difference(output, expected, TextComparison(mode, ignore_case=ignore_case)) == next(unlike, None)


@given(st.text("aé€😀", min_size=1, max_size=5), st.integers(0, 3000), st.text("bé😀", max_size=3), st.integers(0, 900))
def test_a_long_line_is_quoted_as_if_it_were_read_whole(unit, before, middle, after):
    got, wanted = (unit * before + each + unit * after for each in (middle + "x", "y"))
    with patch.object(compare, "PIECE_BYTES", 1000):
        assert of_output(got.encode(), wanted.encode(), TextComparison()) == f"Line 1: {of_texts(got, wanted)}"


@pytest.mark.parametrize(
    ("how", "expected", "right", "wrong"),
    [
        ({"ignore_case": True}, "Yes é", ["yES\né"], ["Yes É", "Yes"]),
        ({"absolute_tolerance": 0.5}, "100 x", ["100.5 x", "+.995e2 x"], ["101 x", "100 X", "1_00 x", "nan x"]),
        ({"relative_tolerance": 0.5}, "-0.1 0", ["-0.06 0.0"], ["-0.2 0", "-0.1 1e-9"]),
        ({"absolute_tolerance": 0.1, "relative_tolerance": 0.01}, "0 100", ["0.1 101"], ["0.2 100", "0 102"]),
        ({"absolute_tolerance": 0}, "1", ["1.0", "1."], ["1.0001"]),
        ({"tolerance": 0}, "1", ["1"], ["1.0"]),
        ({"relative_tolerance": 9, "ignore_case": True}, "inf 1e999", ["INF 1E999"], ["1e999 1e999", "inf 1"]),
        ({"mode": "spaced_tokens"}, " a b\n", [" a b\n"], ["a b\n", " a b", " a\tb\n", " a b\n\n", " a b \n"]),
        ({"mode": "spaced_tokens", "tolerance": 0.1}, "1 2\n", ["1.01 2.0\n"], ["1  2.0\n", " 1 2\n", "1 3\n"]),
    ],
)
def test_the_options_of_words(how, expected, right, wrong):
    how = TextComparison(**{"mode": "tokens"} | how)
    assert [text for text in right + wrong if of_output(text.encode(), expected.encode(), how) is None] == right


def test_a_message_passes_over_letter_case_that_does_not_count():
    message = of_output(b"A" * 5000 + b"x", b"a" * 5000 + b"y", TextComparison(ignore_case=True))
    assert message == "Line 1: expected ...'aaaaaaaaaay', got ...'AAAAAAAAAAx'"


@pytest.mark.parametrize("mode", PLAINLY)
@pytest.mark.parametrize("unit", [b"12\n", b"123"], ids=["many", "one"])
def test_memory_stays_near_the_size_of_the_texts(mode, unit):
    output, expected = (unit * 60_000 + end.encode() for end in ("😀\n", "y\n"))
    with patch.object(compare, "PIECE_BYTES", 1024):
        tracemalloc.start()
        message = of_output(output, expected, TextComparison(mode, ignore_case=True))
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert "😀" in message
    assert peak_bytes < 3.5 * (len(output) + len(expected))
