"""The routes under /api/v1: Faber's, the grading API and operations."""

from typing import Any

from contracts import faber, grading, unit_tests
from contracts.operations import Health, Info
from proxy.api.faber import BASE
from proxy.api.reference.operation import NO_ROOM, TEXT, Dialect, Media, Operation, Parameter, Reply, reply


def error(meaning: str) -> Reply:
    return reply(meaning, faber.ErrorReply)


def dialect_of(title: str, description: str, *operations: Operation) -> Dialect:
    return Dialect(
        title=title,
        description=description,
        operations=operations,
        schemes=("bearer",),
        errors={401: error("A missing or wrong key"), 403: error("This address, origin or host is not allowed")},
        body_errors={
            400: error("The body is malformed"),
            408: error("The body came too slowly for `CLIENT_TIMEOUT_MS`"),
            413: error("The body is too large"),
            422: error("A value is not acceptable. The message names its field"),
            503: error(
                "The slots, the queue or `INFLIGHT_MAX_BYTES` is full, or the server is stopping or has no sandbox. "
                "Retry after `Retry-After`"
            ),
        },
    )


FILE_ID = Parameter("id", str, "The file's SHA-256")
NO_FILE = error("No file has this id, or it has expired")
BINARY = {"type": "string", "format": "binary"}
UPLOAD = Media("multipart/form-data", {"type": "object", "properties": {"file": BINARY}, "required": ["file"]})

FABER = dialect_of(
    "Faber",
    "Runs commands in a sandbox and reports what happened. The verdict is the caller's.",
    Operation(
        f"POST {BASE}/execute",
        "execute",
        "Run commands",
        {
            200: reply("A result for each task", faber.ExecuteReply, list[faber.TaskReply | list[faber.TaskReply]]),
            404: NO_FILE,
        },
        "Steps run in order and share a workspace. A step is a task, or an array of tasks that run together. "
        "A bare array of steps gets a bare array.",
        body=(faber.ExecuteRequest, list[faber.StepRequest]),
        example={"steps": [{"cmd": "python3", "args": ["hello.py"], "files": {"hello.py": "print(6 * 7)"}}]},
        example_reply={"steps": [{"stdout": "42\n", "stderr": "", "exit_code": 0, "stats": {"outcome": "exited"}}]},
    ),
    Operation(
        f"POST {BASE}/file",
        "uploadFile",
        "Upload a file",
        {200: reply("Its id, for a task's `files` or `stdin`", faber.Upload), 507: error("The store has no room")},
        body=(UPLOAD,),
    ),
    Operation(f"GET {BASE}/file", "listFiles", "List the uploads", {200: reply("The uploads", faber.FileListing)}),
    Operation(
        f"GET {BASE}/file/{{id}}",
        "downloadFile",
        "Download a file",
        {
            200: reply("Its bytes, under the type that it came with", Media("*/*", BINARY)),
            404: NO_FILE,
            503: error(NO_ROOM),
        },
        parameters=(FILE_ID,),
    ),
    Operation(
        f"DELETE {BASE}/file/{{id}}",
        "deleteFile",
        "Delete a file",
        {204: reply("It is deleted"), 404: NO_FILE},
        parameters=(FILE_ID,),
    ),
)

DOUBLE = {"name": "double", "returns": "int", "params": [{"name": "n", "type": "int"}]}
SOLVED = {"language": "python", "source": "def double(n): return 2 * n"}
PRIVATE = [{"input": {"n": n}, "expected": {"result": 2 * n}, "public": False} for n in (0, -3)]
PROBLEM = SOLVED | {"function": DOUBLE, "cases": [{"input": {"n": 4}, "expected": {"result": 8}}, *PRIVATE]}
ACCEPTED = {"verdict": "accepted", "score": 1.0}
GRADED = {200: reply("A verdict for each case", grading.GradeReply)}

GRADING = dialect_of(
    "Grading",
    "Takes a submission with its tests, and answers with verdicts. `language` is a name such as `python`, or a "
    "Judge0 id.",
    Operation(
        f"POST {BASE}/grade/stdio",
        "gradeStdio",
        "Grade a program on stdin and stdout",
        GRADED,
        "Output is compared with `expected` as `compare` says, or judged by a `checker`.",
        body=(grading.StdioRequest,),
        example={"language": "python", "source": "print(2 * int(input()))", "cases": [{"stdin": "4", "expected": "8"}]},
        example_reply=ACCEPTED | {"cases": [{"verdict": "accepted", "stdout": "8\n"}]},
    ),
    Operation(
        f"POST {BASE}/grade/function",
        "gradeFunction",
        "Grade a function",
        GRADED,
        "A type is `int`, `long`, `float`, `bool`, `string`, `T[]`, `map<string,T>`, `ListNode`, `TreeNode`, or "
        "for `returns`, `void`.",
        body=(grading.FunctionRequest,),
        example=PROBLEM,
        example_reply=ACCEPTED
        | {"cases": [{"verdict": "accepted", "output": {"result": 8}}, *[{"verdict": "accepted"}] * 2]},
    ),
    Operation(
        f"POST {BASE}/problems/starter",
        "getStarter",
        "Get starter code for a function",
        {200: reply("The code, and an empty case", grading.StarterReply)},
        body=(grading.StarterRequest,),
        example={"language": "python", "function": DOUBLE},
        example_reply={"source": "def double(n: int) -> int:\n    raise NotImplementedError\n"},
    ),
    Operation(
        f"POST {BASE}/problems/verify",
        "verifyProblem",
        "Check a function problem against its author's solution",
        {200: reply("What is wrong with the problem", grading.VerifyReply)},
        body=(grading.FunctionRequest,),
        example=PROBLEM,
        example_reply={"ok": True, "findings": []},
    ),
    Operation(
        f"POST {BASE}/grade/resolver",
        "gradeResolver",
        "Grade with a resolver script",
        {200: reply("The results. From a custom resolver, whatever JSON it wrote", grading.ResolverReply)},
        "`files` holds `_expected_outputs.json`, or a generator and a solution, or a resolver of your own.",
        body=(grading.ResolverRequest,),
        example=SOLVED | {"func_name": "double", "files": {"_expected_outputs.json": "[[[4], 8]]"}},
        example_reply={"results": [{"correct": True, "output": 8}], "correct": 1.0, "err": None},
    ),
    Operation(
        f"POST {BASE}/grade/assertions",
        "gradeAssertions",
        "Grade code against assertions",
        {200: reply("A verdict for each test", grading.AssertionsReply)},
        "The tests share a file with the learner's code, which can read and forge them. They are for practice.",
        body=(grading.AssertionsRequest,),
        example={
            "language": "python",
            "learner": {"type": "write_code", "code": SOLVED["source"]},
            "tests": [{"code": "assertEquals(double(4), 8)"}],
        },
        example_reply=ACCEPTED | {"cases": [{"verdict": "accepted", "actual": 8}], "error": None},
    ),
    Operation(
        f"POST {BASE}/grade/tests",
        "gradeUnitTests",
        "Grade files against unit tests",
        GRADED,
        "Each test is a case. `hidden_tests` run in a sandbox apart, and show only their names and verdicts.",
        body=(unit_tests.UnitTestsRequest,),
        example={
            "language": "javascript",
            "framework": "node",
            "files": {"double.js": "module.exports = (n) => 2 * n;"},
            "tests": {
                "double.test.js": "const test = require('node:test'), assert = require('node:assert');\n"
                "test('doubles', () => assert.equal(require('./double')(4), 8));"
            },
        },
        example_reply=ACCEPTED | {"cases": [{"name": "doubles", "verdict": "accepted"}]},
    ),
)

OPERATIONS = dialect_of(
    "Operations",
    "For whoever runs the server.",
    Operation(
        f"GET {BASE}/health",
        "health",
        "Whether code can run",
        {200: reply("It can", Health), 503: reply("It cannot, or the server is stopping", Health)},
    ),
    Operation(f"GET {BASE}/info", "info", "The limits in force, and what is in use", {200: reply("Live values", Info)}),
    Operation(f"GET {BASE}/metrics", "metrics", "Metrics", {200: reply("In Prometheus's text format", TEXT)}),
    Operation("GET /metrics", "scrape", "Metrics, where Prometheus looks", {200: reply("The same text", TEXT)}),
    Operation("GET /openapi.json", "openapi", "This API in OpenAPI 3.1", {200: reply("The document", dict[str, Any])}),
    Operation("GET /docs", "reference", "This API as a page", {200: reply("The page", Media("text/html"))}),
)
