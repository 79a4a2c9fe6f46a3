"""Forms and lists of fields, apart from HTTP."""

from urllib.parse import quote, quote_plus, urlencode

from hypothesis import given
from hypothesis import strategies as st

from proxy.api.judge0 import params, showing
from proxy.judge0 import fields

FORM = "application/x-www-form-urlencoded"


@given(st.dictionaries(st.text(), st.binary(), min_size=1), st.sampled_from([quote, quote_plus]))
def test_a_form_gives_back_its_exact_bytes(form, quoting):
    assert params._decode(urlencode(form, quote_via=quoting).encode(), FORM) == form


@given(st.integers(65_520, 65_540), st.binary(min_size=8))
def test_a_long_value_is_never_cut_within_an_escape(plain, rest):
    value = b"x" * plain + rest
    assert params._decode(urlencode({"stdin": value}).encode(), FORM) == {"stdin": value}


@given(st.lists(st.sampled_from(fields.ALL), min_size=1, max_size=40), st.sampled_from([",", ", ", ",,", " ,\r\n"]))
def test_fields_come_once_each_in_one_order_however_they_are_listed(names, comma):
    assert showing.requested_fields({"fields": comma.join(names)}) == [name for name in fields.ALL if name in names]
