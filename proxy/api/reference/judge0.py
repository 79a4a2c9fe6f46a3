"""Judge0's routes."""

from typing import Annotated

from msgspec import Meta

from contracts import judge0_wire as wire
from contracts.judge0 import Status
from contracts.plan import MIB
from proxy.api.reference.operation import NO_ROOM, TEXT, Dialect, Operation, Parameter, Reply, reply
from proxy.settings.judge0 import Judge0Settings


def _error(meaning: str) -> Reply:
    return reply(meaning, wire.Judge0Error)


def _get(path: str, name: str, summary: str, shape: object) -> Operation:
    return Operation(f"GET {path}", name, summary, {200: reply(summary, shape)})


BASE64 = Parameter("base64_encoded", bool, "Sources, input and output are in base64, both ways")
FIELDS = Parameter("fields", str, "The reply's fields, separated by commas, or `*`", example="token,stdout,status")
TOKEN = Parameter("token", str, "From the reply that created the submission")
BAD_FIELDS = _error("An unknown name in `fields`")
NO_SUBMISSION = _error("No submission has this token")
UNAVAILABLE = _error("The queue or `INFLIGHT_MAX_BYTES` is full, or the server is stopping or in maintenance")
HELLO = {"language_id": 71, "source_code": "print(int(input()) * 7)", "stdin": "6"}
TOKENS = ("0b6f5c1e-7a52-4c8e-9d34-5f1a2c7e8b90", "5d2c9a47-31e8-4b06-a7f3-c84e60d1b925")
ACCEPTED = {"token": TOKENS[0], "stdout": "42\n", "status": {"id": 3, "description": "Accepted"}}
WRONG = {"token": TOKENS[1], "stdout": "49\n", "status": {"id": 4, "description": "Wrong Answer"}}
DEFAULTS = Judge0Settings()
BATCH_SIZE = (
    f"`MAX_SUBMISSION_BATCH_SIZE`, which is {DEFAULTS.max_submission_batch_size} unless `/config_info` says otherwise"
)
MEANINGS = {
    Status.IN_QUEUE: "It is stored, and waits for its turn",
    Status.PROCESSING: "It is being compiled or run",
    Status.ACCEPTED: "It exited with 0, and printed `expected_output` if that was given",
    Status.WRONG_ANSWER: "It exited with 0, and printed something other than `expected_output`",
    Status.TIME_LIMIT_EXCEEDED: "It passed `cpu_time_limit` or `wall_time_limit`",
    Status.COMPILATION_ERROR: "It did not compile, and `compile_output` says why",
    Status.SIGSEGV: "It used memory that is not its own, or overflowed its stack",
    Status.SIGXFSZ: "Its output, or a file that it wrote, passed `max_file_size`",
    Status.SIGFPE: "It made an arithmetic fault, such as dividing an integer by zero",
    Status.SIGABRT: "It aborted, as after a failed assertion",
    Status.NZEC: "It exited with a code other than 0, or passed `memory_limit`. `message` says which",
    Status.OTHER: "Another signal ended it, or it made a forbidden system call",
    Status.INTERNAL_ERROR: "The server failed. This says nothing about the program",
    Status.EXEC_FORMAT_ERROR: "The executable could not be started",
}
STATUSES = {status: f"{status.description}: {MEANINGS[status]}" for status in Status}

SUBMISSIONS = (
    Operation(
        "POST /submissions",
        "createSubmission",
        "Run a program",
        {
            201: reply("Its token, or with `wait=true` its result", wire.SubmissionReply),
            422: reply("What is wrong with each attribute", wire.FieldErrors, wire.Judge0Error),
            503: UNAVAILABLE,
        },
        "The attributes may also be a form, or be in the query.",
        (Parameter("wait", bool, "Answer when the program has ended", example=True), BASE64, FIELDS),
        (wire.SubmissionRequest,),
        HELLO,
        ACCEPTED,
    ),
    Operation(
        "GET /submissions/{token}",
        "getSubmission",
        "Read a submission",
        {200: reply("The submission", wire.SubmissionReply), 400: BAD_FIELDS, 404: NO_SUBMISSION, 503: _error(NO_ROOM)},
        "It has ended once `status.id` is above 2. `Status` says what each id means.",
        (TOKEN, BASE64, FIELDS),
        example_reply=ACCEPTED,
    ),
    Operation(
        "POST /submissions/batch",
        "createBatch",
        "Run several programs",
        {
            201: reply("For each in order, its token or its faults", list[dict[str, str | list[str]]]),
            400: _error("The batch is empty, too large or malformed, or the operator has turned batches off"),
            422: reply(
                "None is valid, or the batch is larger than `MAX_QUEUE_SIZE`", list[wire.FieldErrors], wire.Judge0Error
            ),
            503: UNAVAILABLE,
        },
        f"A batch may have as many submissions as {BATCH_SIZE}. Its body may be as large as `MAX_BODY_BYTES`, which is "
        f"{DEFAULTS.max_body_bytes // MIB} MiB by default. Those with the same source share one compile. One that is "
        'not valid gets its faults in place of a token, as in `{"source_code": ["can\'t be blank"]}`, and the others '
        "still run. Read the results with `GET /submissions/batch`.",
        (BASE64,),
        (wire.BatchRequest,),
        {"submissions": [HELLO | {"expected_output": "42"}, HELLO | {"stdin": "7", "expected_output": "42"}]},
        [{"token": token} for token in TOKENS],
    ),
    Operation(
        "GET /submissions/batch",
        "getBatch",
        "Read several submissions",
        {
            200: reply("The submissions, in order", wire.BatchReply),
            400: _error("No tokens, too many, or a bad field"),
            503: _error(NO_ROOM),
        },
        "Ask again until every `status.id` is above 2. `Status` says what each id means.",
        (Parameter("tokens", str, f"Separated by commas. As many as {BATCH_SIZE}", required=True), BASE64, FIELDS),
        example_reply={"submissions": [ACCEPTED, WRONG]},
    ),
    Operation(
        "GET /submissions",
        "listSubmissions",
        "List submissions",
        {200: reply("A page of them", wire.SubmissionPage), 400: _error("A bad page or field"), 503: _error(NO_ROOM)},
        parameters=(
            Parameter("page", Annotated[int, Meta(ge=1)], "1 by default"),
            Parameter("per_page", Annotated[int, Meta(ge=0)], "20 by default, and at most 10,000"),
            *(BASE64, FIELDS),
        ),
        privileged=True,
    ),
    Operation(
        "DELETE /submissions/{token}",
        "deleteSubmission",
        "Delete a submission",
        {
            200: reply("What was deleted, in base64", wire.SubmissionReply),
            400: _error("It has not ended, or `ENABLE_SUBMISSION_DELETE` is off"),
            404: NO_SUBMISSION,
            503: _error("The server is in maintenance"),
        },
        parameters=(TOKEN, FIELDS),
        privileged=True,
    ),
)

INFORMATION = (
    _get("/languages", "listLanguages", "The installed languages", list[wire.LanguageName]),
    _get("/languages/all", "listAllLanguages", "Those and the archived ones", list[wire.ListedLanguage]),
    Operation(
        "GET /languages/{id}",
        "getLanguage",
        "A language and its commands",
        {200: reply("The language", wire.LanguageDetails), 404: _error("No installed or archived language has it")},
        parameters=(Parameter("id", Annotated[int, Meta(ge=0)], "From `/languages`", example=71),),
    ),
    _get("/statuses", "listStatuses", "Every status", list[wire.StatusReply]),
    _get("/config_info", "getConfig", "Default and maximum limits", dict[str, bool | float | list[str]]),
    _get("/system_info", "getSystem", "The machine's processor and memory", dict[str, str]),
    _get("/workers", "listWorkers", "The queue and its workers", list[wire.Workers]),
    _get("/statistics", "getStatistics", "Counts of the stored submissions", wire.Statistics),
    _get("/about", "getAbout", "What this server is", wire.About),
    _get("/version", "getVersion", "The version of Judge0's API", TEXT),
    _get("/isolate", "getIsolate", "A line on the sandbox", TEXT),
    _get("/license", "getLicense", "A line on the licence", TEXT),
    Operation("POST /authenticate", "authenticate", "Check a key", {200: reply("It is valid")}),
    Operation("POST /authorize", "authorize", "Check a privileged key", {200: reply("It is valid")}, privileged=True),
)

JUDGE0 = Dialect(
    title="Judge0",
    description="The API of Judge0 CE 1.13.1. Every route is also under `/extra`, with Extra CE's language ids.",
    operations=(*SUBMISSIONS, *INFORMATION),
    schemes=("authToken", "bearer"),
    errors={401: _error("A missing or wrong key"), 403: _error("This caller is not allowed")},
    body_errors={
        400: _error("A malformed body, an unknown field in `fields`, or something that the operator has turned off"),
        408: _error("The body came too slowly for `CLIENT_TIMEOUT_MS`"),
        413: _error("The body is past `MAX_BODY_BYTES`"),
    },
    mounts=("/extra",),
)
