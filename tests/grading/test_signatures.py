"""Whatever a signature is sent as, only plain identifiers reach generated source."""

from hypothesis import given
from hypothesis import strategies as st

from contracts.errors import InputError
from contracts.grading import Function, Parameter, StarterRequest
from proxy.grading.function.signatures import signature_of

NAMES = st.text("aZ_", min_size=1, max_size=3) | st.text("a_1é\n;( ", max_size=3)
TYPES = st.sampled_from(["int", "void", "Map<string, long[]>"]) | st.lists(
    st.sampled_from(["int", "void", "[]", "map<string,", ">", " ", ";"]), max_size=4
).map("".join)


@given(st.builds(Function, NAMES, TYPES, st.lists(st.builds(Parameter, NAMES, TYPES), max_size=2)))
def test_any_signature_is_refused_or_is_safe_in_source(function):
    try:
        signature = signature_of(StarterRequest("python", function))
    except InputError:
        return
    names = [param.name for param in signature.params]
    words = [signature.name, signature.returns.id, *names, *(param.type.id for param in signature.params)]
    assert all(word.isascii() and word.isidentifier() for word in words)
    assert len(set(names)) == len(function.params)
    assert "void" not in [param.type.leaf for param in signature.params]
