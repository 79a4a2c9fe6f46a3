"""Piston's routes, as the reference describes them."""

from contracts.piston import ExecutionReply, ExecutionRequest, Package, PistonError, Runtime
from proxy.api.piston import BASE
from proxy.api.reference.operation import Dialect, Operation, reply

CONNECT = Operation(
    route=f"GET {BASE}/connect",
    name="connect",
    summary="Run a program live, over a WebSocket",
    description=(
        "The client sends `init`, and then `data`, `eof`, `signal` and `resize`. The server sends `runtime`, and then "
        "`stage`, `data` and `exit` for each stage. A browser sends its key as the subprotocol `key.KEY`."
    ),
    replies={
        101: reply("The WebSocket is open"),
        400: reply("The request is not a WebSocket's handshake", PistonError),
        429: reply("This key has used up `RATE_LIMIT_PER_MINUTE`. Retry after `Retry-After`", PistonError),
    },
)

EXECUTE = Operation(
    route=f"POST {BASE}/execute",
    name="executeAsPiston",
    summary="Run a program",
    replies={200: reply("Its stages. After a failed compile, `run` is a copy of `compile`", ExecutionReply)},
    body=(ExecutionRequest,),
    example={"language": "python", "version": "*", "files": [{"content": "print(6 * int(input()))"}], "stdin": "7"},
    example_reply={"language": "python", "run": {"output": "42\n", "code": 0, "signal": None}},
)
LISTS = (
    Operation(
        f"GET {BASE}/runtimes", "listRuntimes", "List the installed languages", {200: reply("Each", list[Runtime])}
    ),
    Operation(f"GET {BASE}/packages", "listPackages", "List all languages", {200: reply("Each", list[Package])}),
)
REFUSED = tuple(
    Operation(
        f"{method} {BASE}/packages", f"{verb}Package", "Always refused", {}, "Run `judgeport images` on the server."
    )
    for method, verb in (("POST", "install"), ("DELETE", "remove"))
)

PISTON = Dialect(
    title="Piston",
    description="Piston's API, also served under `/api/v2/piston`. A client that cannot set a header puts `/key/KEY` "
    "before the path.",
    operations=(EXECUTE, CONNECT, *LISTS, *REFUSED),
    schemes=("bearer",),
    errors={
        401: reply("The key is missing or wrong", PistonError),
        403: reply("This address or origin is not allowed", PistonError),
    },
    body_errors={
        400: reply("The request is not valid", PistonError),
        413: reply("The body is too large", PistonError),
        503: reply("The server is too busy. Retry after `Retry-After`", PistonError),
    },
)
