import base64
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.errors import InputError
from proxy.api.judge0 import attributes


def decoded(value):
    return attributes.content(value, encoded=True)


@given(st.binary(max_size=200))
def test_base64_may_be_wrapped_unpadded_or_url_safe(data):
    wrapped = base64.encodebytes(data)
    for form in (wrapped, wrapped.replace(b"\n", b"\r\n"), base64.urlsafe_b64encode(data).rstrip(b"=")):
        assert decoded(form) == decoded(form.decode()) == data


@given(st.text())
def test_plain_text_is_kept_as_utf8(text):
    assert attributes.content(text, encoded=False) == text.encode()


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=10), max_size=5))
def test_any_quoted_words_are_accepted(words):
    assert shlex.split(attributes.words(shlex.join(words))) == words


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_is_the_same_in_every_form(number):
    assert {attributes.number(form) for form in (number, str(number), f" {number}\r\n".encode())} == {number}


@pytest.mark.parametrize(
    ("read", "value", "owed"),
    [
        (attributes.text, 42, "42"),
        (attributes.text, True, "true"),
        (attributes.text, None, None),
        (attributes.text, b"\xff", "\ufffd"),
        (attributes.number, "1e3", 1000),
        *((attributes.boolean, value, True) for value in (True, 1, "1", "TRUE", b"on", " t ")),
        *((attributes.boolean, value, False) for value in (False, 0, "0", "False", b"off", "no")),
        *((attributes.is_blank, value, True) for value in (None, "", " \r\n", b"")),
        *((attributes.is_blank, value, False) for value in (0, False, [], "0")),
    ],
)
def test_a_value_is_read(read, value, owed):
    assert read(value) == owed


@pytest.mark.parametrize(
    ("read", "value", "cause"),
    [
        *((decoded, value, "not valid base64") for value in ("print(1)", "a", "YQ==YQ==", "é")),
        *((attributes.text, value, "must be a string") for value in ([], {})),
        *((attributes.number, value, "not a number") for value in ("2s", "inf", "nan", "1e999", 10**400, True, [1])),
        (attributes.boolean, "maybe", "true or false"),
        (attributes.words, 'a "b', "quote"),
        (attributes.words, "a\\", "backslash"),
        (attributes.words, "a\0", "NUL"),
        (attributes.words, "a" * 513, "too long"),
    ],
    ids=lambda value: getattr(value, "__name__", repr(value)[:20]),
)
def test_a_value_is_refused(read, value, cause):
    with pytest.raises(InputError, match=cause):
        read(value)
