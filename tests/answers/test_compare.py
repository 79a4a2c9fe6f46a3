import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy.answers.compare import same_lines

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
