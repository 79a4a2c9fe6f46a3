"""A body's shape is judged from its bytes, and must agree with what a JSON parser makes of them."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.errors import InputError
from proxy.api import bodies
from proxy.api.replies import RefusedError

DECODER = msgspec.json.Decoder()
TEXT = st.text('"\\[]{},:é\n')
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | TEXT,
    lambda items: st.lists(items, max_size=5) | st.dictionaries(TEXT, items, max_size=5),
)
STYLES = st.fixed_dictionaries({"indent": st.sampled_from([None, 0]), "ensure_ascii": st.booleans()})


@pytest.fixture(scope="module", params=[3, bodies.PIECE_BYTES], autouse=True)
def pieces(request):
    """A body is judged a piece at a time, and may be cut anywhere."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bodies, "PIECE_BYTES", request.param)
        yield


def children(value):
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def depth(value):
    return isinstance(value, list | dict) + max(map(depth, children(value)), default=0)


def count(value):
    return 1 + sum(map(count, children(value)))


def wrapped(value, levels):
    for level in range(levels):
        value = {"]": value} if level % 2 else [value]
    return value


@given(JSON, STYLES)
def test_the_limit_on_depth_is_exact_whatever_the_strings_hold(value, style):
    deepest = wrapped(value, bodies.MAX_DEPTH - depth(value))
    assert bodies.decode(json.dumps(deepest, **style).encode(), DECODER) == deepest
    with pytest.raises(InputError, match="nested"):
        bodies.decode(json.dumps([deepest], **style).encode(), DECODER)


@given(JSON, STYLES)
def test_values_are_counted_to_within_their_keys_whatever_the_strings_hold(value, style):
    body = json.dumps([value], **style).encode()
    assert bodies.decode(body, DECODER, 2 * count(value)) == [value]
    with pytest.raises(RefusedError, match="JSON values"):
        bodies.decode(body, DECODER, count(value) - 1)


@given(st.binary() | st.text('"\\[]{},:1 ').map(str.encode), st.integers(1, 50))
def test_any_bytes_are_read_as_json_would_or_refused(body, max_values):
    try:
        value = bodies.decode(body, DECODER, max_values)
    except (InputError, RefusedError):
        return
    assert value == json.loads(body)
