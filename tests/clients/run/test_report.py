import pytest

from proxy.answers.differences import of_lines


@pytest.mark.parametrize(
    ("output", "answer", "note"),
    [
        (b"1 \n3\n", b"1\n2\n", "Line 2: expected '2', got '3'"),
        (b"", b"1\n", "Line 1: expected '1', got nothing"),
        (b"1\n\n2\n", b"1\n", "Line 2: expected nothing, got ''"),
        (b"1\r2\n", b"1\n2\n", r"Line 1: expected '1', got '1\r2'"),
        (b"\x1b[2J\n", b"1\n", r"Line 1: expected '1', got '\x1b[2J'"),
        (b"a" * 99 + b"b", b"a" * 99 + b"c", "Line 1: expected ...'aaaaaaaaaac', got ...'aaaaaaaaaab'"),
    ],
)
def test_a_wrong_answer_is_shown_where_it_first_differs(output, answer, note):
    assert of_lines(output, answer) == note
