"""Requests with very many files, and replies that are made in pieces."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.grading import CaseReply, ResolverCase
from contracts.jobs import Verdict
from contracts.paths import BESIDE_A_PROGRAM, MAX_ENTRIES
from proxy.api import encoding
from tests.support import judge0 as j
from tests.support.faber import EXECUTE, TRUE


def deep(count, name="d"):
    """Each file is in 60 folders of its own."""
    return {f"{name}{number}/{'d/' * 59}f": "" for number in range(count)}


async def test_more_files_and_folders_than_a_workspace_holds_are_refused(server):
    graded = {"language": "python", "source": "pass"}
    checker = graded | {"files": deep(1000)}
    for path, body, most in [
        (EXECUTE, [TRUE | {"files": deep(10_000)}], 20_000),
        (EXECUTE, [TRUE | {"files": deep(200, name)} for name in "ab"], 20_000),
        ("/submissions", j.code("true", additional_files=j.b64(j.zip_of(deep(10_000)))), 19_990),
        ("/api/v1/grade/resolver", graded | {"files": deep(1000)}, 19_990),
        ("/api/v1/grade/stdio", graded | {"cases": [{}], "checker": checker}, 19_990),
    ]:
        assert f"more than {most} files and folders" in str(await server.call("POST", path, 422, **j.json_body(body)))


async def test_as_many_as_it_holds_are_taken(server):
    def files(entries):
        return deep(entries // 61) | {f"f{number}": "" for number in range(entries % 61)}

    (result,) = await server.call("POST", EXECUTE, **j.json_body([TRUE | {"files": files(MAX_ENTRIES)}]))
    assert result["exit_code"] == 0
    await server.call("POST", EXECUTE, 422, **j.json_body([TRUE | {"files": files(MAX_ENTRIES + 1)}]))
    archive = j.b64(j.zip_of(files(MAX_ENTRIES - BESIDE_A_PROGRAM)))
    reply = await j.run(server, j.code("int main() {}", j.C, additional_files=archive), fields="status_id")
    assert reply == {"status_id": j.ACCEPTED}


async def test_a_long_text_comes_back_whole_in_base64_and_as_it_is(server):
    text = 'é"\\\n😀x' * 300_000
    sent = j.code(j.b64(b"true"), stdin=j.b64(text.encode()))
    reply = await j.run(server, sent, base64_encoded="true")
    assert reply["stdin"] == sent["stdin"]
    assert await j.read(server, [reply["token"], j.UNKNOWN_TOKEN], "stdin") == [{"stdin": text}, None]


LEAVES = st.none() | st.floats() | st.text() | st.binary() | st.just(msgspec.Raw(b"[1, 2]"))
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text(), inner, max_size=3)
        | st.builds(CaseReply, verdict=st.sampled_from(Verdict), output=inner)
        | st.builds(ResolverCase, input=inner, output=inner, expected=inner)
    ),
)


@given(VALUES)
def test_a_reply_made_in_pieces_is_the_same_json(value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "PIECE_LENGTH", 2)
        assert encoding._in_pieces(value) == msgspec.json.encode(value)
