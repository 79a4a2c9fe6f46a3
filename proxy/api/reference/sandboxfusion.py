"""SandboxFusion's routes, as the reference describes them."""

from contracts.sandboxfusion import RunCodeError, RunCodeReply, RunCodeRequest
from proxy.api.reference.operation import Dialect, Operation, reply

RUN_CODE = Operation(
    route="POST /run_code",
    name="runCode",
    summary="Run a program",
    replies={200: reply("Its outcome, whatever that is", RunCodeReply)},
    body=(RunCodeRequest,),
    example={"language": "python", "code": "print(6 * int(input()))", "stdin": "7"},
    example_reply={"status": "Success", "run_result": {"status": "Finished", "return_code": 0, "stdout": "42\n"}},
)

SANDBOXFUSION = Dialect(
    title="SandboxFusion",
    description="SandboxFusion's API. A client that cannot set a header puts `/key/KEY` before the path.",
    operations=(
        RUN_CODE,
        Operation("GET /v1/ping", "ping", "See that the server answers", {200: reply("`pong`", str)}),
    ),
    schemes=("bearer",),
    errors={
        401: reply("The key is missing or wrong", RunCodeError),
        403: reply("This address or origin is not allowed", RunCodeError),
    },
    body_errors={
        400: reply("The body cannot be read", RunCodeError),
        413: reply("The body is too large", RunCodeError),
        422: reply("The request is not valid", RunCodeError),
        504: reply("The server is too busy. Retry after `Retry-After`", RunCodeError),
    },
)
