from hypothesis import given
from hypothesis import strategies as st

from proxy.settings.kinds import comma_list, size_bytes, word_list

UNITS = {"": 1, "K": 2**10, "Ki": 2**10, "M": 2**20, "Mi": 2**20, "G": 2**30, "Gi": 2**30}


@given(st.integers(0, 2**20), st.sampled_from(["", " "]), st.sampled_from([*UNITS]), st.sampled_from(["", "B"]))
def test_a_size_is_the_same_in_every_spelling(number, blank, unit, suffix):
    text = f"{number}{blank}{unit}{suffix}"
    assert {size_bytes(form) for form in (text, text.lower(), text.upper())} == {number * UNITS[unit]}


@given(st.lists(st.text("ab.:/-", min_size=1)), st.sampled_from([",", ", ", " ,,\t", ",\r\n"]))
def test_blanks_and_spare_commas_do_not_change_a_list(items, comma):
    text = comma.join(["", *items, ""])
    assert comma_list(text) == word_list(text) == items
