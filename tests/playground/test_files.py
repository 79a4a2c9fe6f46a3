"""How the page and its files are served."""

import pytest
from yarl import URL


@pytest.mark.parametrize(
    ("path", "content_type"),
    [
        ("/", "text/html"),
        ("/playground/main.js", "text/javascript"),
        ("/playground/style.css", "text/css"),
        ("/playground/vendor/LICENSES.txt", "text/plain"),
    ],
)
async def test_each_has_its_type_and_a_policy_that_allows_no_inline_or_foreign_script(server, path, content_type):
    async with server.http.get(path) as reply:
        assert (reply.status, reply.content_type) == (200, content_type)
    assert {"default-src 'none'", "script-src 'self'"} < set(reply.headers["Content-Security-Policy"].split("; "))
    assert reply.headers["X-Request-Id"]
    await server.call("GET", path, 304, headers={"If-None-Match": reply.headers["ETag"]})


@pytest.mark.parametrize("name", ["none.js", "vendor", "../routes.py", "%2e%2e%2froutes.py", "%00"])
async def test_no_other_file_is_served(server, name):
    await server.call("GET", URL(f"/playground/{name}", encoded=True), 404)
