"""Piston's routes, as the reference describes them."""

from contracts.piston import PistonError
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

PISTON = Dialect(
    title="Piston",
    description="Piston's API, version 2.",
    operations=(CONNECT,),
    schemes=("bearer",),
    errors={
        401: reply("The key is missing or wrong", PistonError),
        403: reply("This address or origin is not allowed", PistonError),
    },
)
