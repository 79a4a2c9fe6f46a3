import base64
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.errors import InputError
from proxy.api.judge0 import values


def decoded(value):
    return values.content(value, encoded=True)


@given(st.binary(max_size=200))
def test_base64_may_be_wrapped_unpadded_or_url_safe(data):
    wrapped = base64.encodebytes(data)
    for form in (wrapped, wrapped.replace(b"\n", b"\r\n"), base64.urlsafe_b64encode(data).rstrip(b"=")):
        assert decoded(form) == decoded(form.decode()) == data


@given(st.text())
def test_plain_text_is_kept_as_utf8(text):
    assert values.content(text, encoded=False) == text.encode()


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=10), max_size=5))
def test_any_quoted_words_are_accepted(words):
    assert shlex.split(values.words(shlex.join(words))) == words


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_is_the_same_in_every_form(number):
    assert {values.number(form) for form in (number, str(number), f" {number}\r\n".encode())} == {number}


@pytest.mark.parametrize(
    ("read", "value", "owed"),
    [
        (values.text, 42, "42"),
        (values.text, True, "true"),
        (values.text, None, None),
        (values.text, b"\xff", "\ufffd"),
        (values.number, "1e3", 1000),
        *((values.boolean, value, True) for value in (True, 1, "1", "TRUE", b"on", " t ")),
        *((values.boolean, value, False) for value in (False, 0, "0", "False", b"off", "no")),
        *((values.is_blank, value, True) for value in (None, "", " \r\n", b"")),
        *((values.is_blank, value, False) for value in (0, False, [], "0")),
    ],
)
def test_a_value_is_read(read, value, owed):
    assert read(value) == owed


@pytest.mark.parametrize(
    ("read", "value", "cause"),
    [
        *((decoded, value, "not valid base64") for value in ("print(1)", "a", "YQ==YQ==", "é")),
        *((values.text, value, "must be a string") for value in ([], {})),
        *((values.number, value, "not a number") for value in ("2s", "inf", "nan", "1e999", 10**400, True, [1])),
        (values.boolean, "maybe", "true or false"),
        (values.words, 'a "b', "quote"),
        (values.words, "a\\", "backslash"),
        (values.words, "a\0", "NUL"),
        (values.words, "a" * 513, "too long"),
    ],
    ids=lambda value: getattr(value, "__name__", repr(value)[:20]),
)
def test_a_value_is_refused(read, value, cause):
    with pytest.raises(InputError, match=cause):
        read(value)
