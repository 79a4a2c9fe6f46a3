"""What authors may do, and what nobody else may see."""

import hmac
import json

import pytest

from contracts.errors import SetupError
from proxy.settings import load
from tests.problems.client import PROBLEMS, SECRET, Problem, doubling, key, stored
from tests.support.judge0 import listening
from tests.support.server import configured

KEYS = {"author": "author", "student": "student"}
AUTHORS_ROUTES = [("PUT", ""), ("DELETE", ""), ("GET", "/submissions"), ("POST", "/verify"), ("POST", "/rejudge")]
TELLING_CHECKER = """import sys  # CHECKER-SOURCE
given = open(sys.argv[1]).read() + open(sys.argv[2]).read()
for name in ("team", "judge"):
    open(f"{sys.argv[3]}{name}message.txt", "w").write(f"{name} {given}")
print(given, file=sys.stderr)
sys.exit(43 if int(open(sys.argv[1]).read()) > 0 else 1)"""


@pytest.mark.parametrize(("method", "path"), AUTHORS_ROUTES)
async def test_an_authors_route_needs_an_authors_key(keyed, method, path):
    made = await stored(keyed, **KEYS)
    await keyed.call(method, made.path + path, 401)
    assert "AUTHOR_KEY" in (await keyed.call(method, made.path + path, 403, headers=made.student))["error"]
    assert (await keyed.call("GET", made.path, headers=key("second-author")))["revision"] == 1


async def test_no_reply_to_a_student_holds_anything_of_a_private_case(keyed):
    checker = {"language": "python", "source": TELLING_CHECKER, "convention": "kattis"}
    solutions = [{"name": "SOLUTION-NAME", "language": "python", "source": "SOLUTION-SOURCE"}]
    made = await stored(keyed, doubling(checker=checker, solutions=solutions), **KEYS)
    async with listening() as listener:
        telling = "import sys\ntext = input()\nprint(text)\nprint(text, file=sys.stderr)"
        done = await made.grade(telling, callback_url=listener.url)
        await listener.until_called()
    one = f"{made.path}/submissions/{done['id']}"
    seen = [done, await made.read(done), [each async for each in made.events(done)], listener.bodies()]
    seen += [await keyed.call("GET", path, headers=made.student) for path in (PROBLEMS, made.path, one)]
    private = (SECRET, str(2 * int(SECRET)), "hidden-name", "judge 4")
    assert [text for text in (*private, "CHECKER-SOURCE", "SOLUTION-") if text in json.dumps(seen)] == []
    assert done["cases"][1:] == [
        {"verdict": verdict, "public": False, "cpu_ms": None, "memory_bytes": None}
        for verdict in ("wrong_answer", "judge_error")
    ]
    assert (done["score"], done["cases"][0]["message"], done["max_cpu_ms"] % 125) == (None, "team 4\n8", 0)
    await keyed.call("GET", f"{made.path}?preview=true", 403, headers=made.student)
    assert (await made.as_author("GET"))["solutions"] == ["SOLUTION-NAME"]
    for headers in (made.student, {}):
        await keyed.call("GET", f"{one}?preview=true", 403, headers=headers)
    await keyed.call("GET", f"/submissions/{done['id']}", 404, headers=made.student)

    authors = await keyed.call("GET", one, headers=made.author)
    assert [text for text in private if text not in json.dumps(authors)] == []
    assert authors["sent"]["source"] == telling
    assert await keyed.call("GET", f"{one}?preview=false", headers=made.author) == done
    (call,) = listener.calls
    assert call.headers["X-Judgeport-Signature"] == "sha256=" + hmac.digest(b"signing", call.body, "sha256").hex()
    assert listener.bodies() == [done]


async def test_a_page_elsewhere_can_follow_a_submission_with_no_key(keyed):
    made = await stored(keyed, **KEYS)
    url = f"{made.path}/submissions/{(await made.submit())['id']}/events"
    async with keyed.http.get(url, headers={"Origin": "https://school.example"}) as reply:
        assert reply.headers["Access-Control-Allow-Origin"] == "*"
        assert "event: end" in await reply.text()


async def test_each_class_has_its_own_problems_and_authors(tmp_path):
    config = 'AUTHOR_KEY = "root"\n[classes.shared]\nAUTHOR_KEY = "own"\n[classes.apart]\nAPI_KEY = "student"'
    async with configured(tmp_path, config) as server:
        made = await stored(server, author="root")
        await server.call("GET", "/languages", 401)
        await server.call("GET", f"/classes/shared{made.path}", 404, headers=key("own"))
        await Problem(server, "root", base="/classes/apart").put(doubling(), 401)
        refusal = await Problem(server, "student", base="/classes/apart").put(doubling(), 403)
        assert "set AUTHOR_KEY" in refusal["error"]


def test_an_authors_key_that_students_have_stops_the_start():
    with pytest.raises(SetupError, match="AUTHOR_KEY is also in"):
        load({"AUTHN_TOKEN": "one two", "AUTHOR_KEY": "two"})
