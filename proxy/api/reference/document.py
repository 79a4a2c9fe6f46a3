"""The OpenAPI document. Its schemas are those of the types in `contracts`."""

from typing import Any

import msgspec

from proxy.api.admission.callers import KEYLESS_ROUTES
from proxy.api.operations import VERSION
from proxy.api.reference.faber import FABER, GRADING, OPERATIONS
from proxy.api.reference.judge0 import JUDGE0, STATUSES
from proxy.api.reference.operation import Dialect, Media, Operation, Parameter
from proxy.api.reference.piston import PISTON
from proxy.api.reference.problems import PROBLEMS
from proxy.api.reference.sandboxfusion import SANDBOXFUSION

Json = dict[str, Any]

DIALECTS = (JUDGE0, FABER, GRADING, PROBLEMS, PISTON, SANDBOXFUSION, OPERATIONS)
DESCRIPTION = (
    "Runs and grades untrusted code in Docker sandboxes. A key is needed only if the server has one. "
    "Every reply has an `X-Request-Id`, which finds the request in the server's log."
)
RATE_LIMITED = "This key has used up `RATE_LIMIT_PER_MINUTE`. Retry after `Retry-After`"
RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait", "schema": {"type": "integer", "minimum": 1}}}


class _Schemas:
    """Hands out empty schemas and fills them all at the end, as msgspec has to name all components at once."""

    def __init__(self) -> None:
        self._wanted: list[tuple[Any, Json]] = []

    def of(self, shape: Any) -> Json:
        self._wanted.append((shape, {}))
        return self._wanted[-1][1]

    def fill(self) -> Json:
        shapes, empties = zip(*self._wanted, strict=True)
        schemas, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
        for empty, schema in zip(empties, schemas, strict=True):
            empty.update(schema)
        return components


def _content(shapes: tuple[Any, ...], schemas: _Schemas, example: object = None) -> Json:
    content: Json = {}
    if types := [shape for shape in shapes if not isinstance(shape, Media)]:
        schema = schemas.of(types[0]) if len(types) == 1 else {"anyOf": list(map(schemas.of, types))}
        content["application/json"] = {"schema": schema} | ({"example": example} if example else {})
    content |= {shape.content_type: {"schema": shape.schema} for shape in shapes if isinstance(shape, Media)}
    return {"content": content} if content else {}


def _parameter(parameter: Parameter, route: str, schemas: _Schemas) -> Json:
    in_path = f"{{{parameter.name}}}" in route
    return {
        "name": parameter.name,
        "in": "path" if in_path else "query",
        "required": in_path or parameter.required,
        "description": parameter.meaning,
        "schema": schemas.of(parameter.shape),
    } | ({} if parameter.example is None else {"example": parameter.example})


def _operation(operation: Operation, dialect: Dialect, schemas: _Schemas) -> Json:
    keyless = operation.name in KEYLESS_ROUTES
    replies = {**({} if keyless else dialect.errors), **(dialect.body_errors if operation.body else {})}
    if not operation.route.startswith("GET "):
        replies[429] = replies[401]._replace(meaning=RATE_LIMITED)
    also: Json = {"authUser": []} if operation.privileged else {}
    described: Json = {
        "operationId": operation.name,
        "tags": [dialect.title],
        "summary": operation.summary,
        "description": operation.description,
        "security": [] if keyless else [*({scheme: []} | also for scheme in dialect.schemes), also],
        "parameters": [_parameter(each, operation.route, schemas) for each in operation.parameters],
        "responses": {
            str(status): {"description": reply.meaning}
            | ({"headers": RETRY_AFTER} if status in (429, 503, 504) else {})
            | _content(reply.shapes, schemas, operation.example_reply if status < 300 else None)
            for status, reply in sorted({**replies, **operation.replies}.items())
        },
    }
    if operation.body:
        described["requestBody"] = {"required": True} | _content(operation.body, schemas, operation.example)
    return described


def _security_schemes(authn_header: str, authz_header: str) -> Json:
    def header(name: str, description: str) -> Json:
        return {"type": "apiKey", "in": "header", "name": name, "description": description}

    either = "If only one of the two is set, it guards both APIs. One of `AUTHOR_KEY` opens every route."
    return {
        "bearer": {
            "type": "http",
            "scheme": "bearer",
            "description": f"One of `API_KEY`, or on Judge0's routes one of `AUTHN_TOKEN`. {either}",
        },
        "authToken": header(authn_header, "Judge0's own way to send that key."),
        "authUser": header(authz_header, "One of `AUTHZ_TOKEN`, for Judge0's privileged routes."),
    }


def document_of(base: str, authn_header: str, authz_header: str) -> Json:
    """`base` is the path of a limit class, or empty."""
    schemas, servers = _Schemas(), [{"url": base or "/"}]
    paths: dict[str, Json] = {}
    for dialect in DIALECTS:
        for operation in dialect.operations:
            method, path = operation.route.split()
            paths.setdefault(path, {})[method.lower()] = _operation(operation, dialect, schemas)
            if dialect.mounts:
                paths[path]["servers"] = [*servers, *({"url": base + mount} for mount in dialect.mounts)]
    types = schemas.fill()
    types["Status"]["x-enum-descriptions"] = [STATUSES[status] for status in types["Status"]["enum"]]
    return {
        "openapi": "3.1.0",
        "info": {"title": "judgeport", "version": VERSION, "description": DESCRIPTION},
        "servers": servers,
        "tags": [{"name": dialect.title, "description": dialect.description} for dialect in DIALECTS],
        "paths": paths,
        "components": {"schemas": types, "securitySchemes": _security_schemes(authn_header, authz_header)},
    }
