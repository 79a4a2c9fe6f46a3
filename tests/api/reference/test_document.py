"""The OpenAPI document and its page say what the application does."""

import base64
import hashlib
import html
import re

import jsonschema_rs
import pytest
import schemathesis
from aiohttp import web

from contracts.judge0 import Submission
from contracts.judge0_wire import SubmissionReply, SubmissionRequest
from proxy.api.app import DIALECTS
from proxy.api.reference.document import document_of
from proxy.api.reference.page import page_of
from tests.support.judge0 import code

DOCUMENT = document_of("", "X-Auth-Token", "X-Auth-User")
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in DOCUMENT["paths"].items()
    for method, operation in item.items()
    if method != "servers"
}


def check(name, value):
    schema = {"$ref": f"#/components/schemas/{name}", "components": DOCUMENT["components"]}
    jsonschema_rs.validate(schema, value, validate_formats=True)


def test_the_document_has_exactly_the_routes_of_the_application():
    served = {
        (route.method, re.sub(r"\{(catalogue|gateway|keyed|suffix)\}", "", route.resource.canonical))
        for route in web.Application().add_routes(route for dialect in DIALECTS for route in dialect.routes)
        if route.method != "HEAD" and not (route.name or "").startswith("playground")
    }
    assert served == set(OPERATIONS)


async def test_the_document_that_is_served_is_valid_openapi(server):
    served = await server.call("GET", "/openapi.json")
    assert served == DOCUMENT
    schemathesis.openapi.from_dict(served).validate()
    assert len({operation["operationId"] for operation in OPERATIONS.values()}) == len(OPERATIONS)


async def test_a_submission_has_the_fields_and_types_that_the_document_gives(server):
    names = SubmissionReply.__struct_fields__
    stored = {*Submission.__struct_fields__} - {"language_name", "extra", "keep_executables", "cache_scope"}
    assert {*SubmissionRequest.__struct_fields__} - {"user"} == stored <= {*names}
    query = {"wait": "true", "fields": ",".join(names)}
    check("SubmissionReply", await server.call("POST", "/submissions", 201, params=query, json=code("kill -11 $$")))


async def test_with_a_key_set_just_the_routes_that_the_document_calls_open_are(serve, tmp_path):
    (tmp_path / "classes.toml").write_text('[classes.small]\nAUTHN_HEADER = "X-<Key>"')
    server = await serve("--config", tmp_path / "classes.toml", API_KEY="secret")
    for (method, path), operation in OPERATIONS.items():
        async with server.http.request(method, re.sub(r"\{\w+\}", "1", path)) as reply:
            assert reply.status == (401 if operation["security"] else 404 if "{" in path else 200), (method, path)
    of_the_class = await server.call("GET", "/classes/small/openapi.json")
    assert of_the_class["servers"] == [{"url": "/classes/small"}]
    assert of_the_class["components"]["securitySchemes"]["authToken"]["name"] == "X-<Key>"
    assert "X-&lt;Key&gt;" in await server.call("GET", "/classes/small/docs")


async def test_the_page_shows_every_route_and_type_and_links_to_nothing_else(server):
    page = await server.call("GET", "/docs")
    assert page == page_of(DOCUMENT)
    anchors = set(re.findall(r' id="([^"]+)"', page))
    assert anchors >= {operation["operationId"] for operation in OPERATIONS.values()}
    assert anchors >= {f"type-{name}" for name in DOCUMENT["components"]["schemas"]}
    targets = set(re.findall(r'(?:href|src)="([^"]+)"', page))
    assert targets - {f"#{anchor}" for anchor in anchors} == {"openapi.json", "data:,"}
    assert html.escape("map<string,T>") in page


async def test_the_pages_policy_lets_its_own_script_run_and_no_other(server):
    async with server.http.get("/docs") as reply:
        (script,) = re.findall(rb"<script[^>]*>(.*?)</script>", await reply.read(), re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(script).digest()).decode()
    assert f"script-src 'sha256-{digest}'" in reply.headers["Content-Security-Policy"].split("; ")


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [("GET", "/api/v1/execute", "POST"), ("PUT", "/api/v1/file/1", "DELETE,GET,HEAD")],
)
async def test_a_wrong_method_is_told_the_right_ones(server, method, path, allowed):
    async with server.http.request(method, path) as reply:
        assert (reply.status, reply.headers["Allow"]) == (405, allowed)
