"""Keys, origins and hosts."""

import pytest

from tests.support.faber import EXECUTE, TRUE
from tests.support.judge0 import code

KEY = "an-unmistakable-key"
FOREIGN = "https://other.example"


@pytest.mark.parametrize("setting", ["API_KEY", "AUTHN_TOKEN"])
async def test_one_key_guards_both_apis_and_is_never_logged(serve, setting):
    server = await serve(**{setting: KEY})
    for path, body, status in [("/submissions", code("true"), 201), (EXECUTE, [TRUE], 200)]:
        await server.call("POST", path, 401, json=body)
        await server.call("POST", path, 401, json=body, headers={"Authorization": "Bearer wrong"})
        await server.call("POST", path, status, json=body, headers={"Authorization": f"Bearer {KEY}"})

    for path in ("/about", "/extra/about"):
        await server.call("GET", path, 401)
        await server.call("GET", path, params={"X-Auth-Token": KEY})
        for header in ("X-Auth-Token", "X-RapidAPI-Key"):
            await server.call("GET", path, headers={header: KEY})

    async with server.http.get("/about", headers={"Origin": FOREIGN}) as reply:
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (401, "*")
    await server.stop()
    assert server.events("request")
    assert KEY not in server.log_path.read_text()


async def test_with_two_keys_each_opens_its_own_api(serve):
    server = await serve(API_KEY="faber", AUTHN_TOKEN="judge0")
    for key, judge0, faber in [("faber", 401, 200), ("judge0", 200, 401)]:
        headers = {"Authorization": f"Bearer {key}"}
        await server.call("GET", "/about", judge0, headers=headers)
        await server.call("POST", EXECUTE, faber, json=[TRUE], headers=headers)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost:5173"}, 201),
        ({"Origin": "http://[::1]:3000"}, 201),
        ({"Origin": FOREIGN}, 403),
        ({"Origin": "http://localhost.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:2358"}, 201),
        ({"Host": "other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
    ],
)
async def test_with_no_key_only_local_pages_may_post_a_form(server, headers, status):
    await server.call("POST", "/submissions?wait=true", status, data=code("true"), headers=headers)


@pytest.mark.parametrize(("origin", "allowed"), [("http://localhost:5173", True), (FOREIGN, False)])
async def test_a_preflight_lets_the_clouds_headers_through(server, origin, allowed):
    names = "x-rapidapi-key,x-rapidapi-host,x-judge0-region"
    asked = {"Origin": origin, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": names}
    async with server.http.options("/submissions", headers=asked) as reply:
        granted = [reply.headers.get(f"Access-Control-Allow-{name}") for name in ("Origin", "Headers")]
    assert granted == ([origin, names] if allowed else [None, None])
