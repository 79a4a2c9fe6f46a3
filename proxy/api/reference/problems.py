"""The routes of stored problems."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from contracts import problems_wire as wire
from proxy.api.faber import BASE
from proxy.api.reference.faber import BINARY, dialect_of, error
from proxy.api.reference.operation import NO_ROOM, Media, Operation, Parameter, reply

ONE = f"{BASE}/problems/{{id}}"
ID = Parameter("id", str, "Up to 100 letters, digits, `.`, `_` and `-`", example="double")
SID = Parameter("sid", str, "The submission's id, which is all that it takes to read it")
PREVIEW = Parameter("preview", bool, "Show what is for an author alone. It is the default with an `AUTHOR_KEY`")
REFUSALS = {
    403: error("This address or origin is not allowed, or the route is for an `AUTHOR_KEY`"),
    404: error("No problem or submission has this id"),
    422: error("A value or a parameter is not acceptable. The message names it"),
    503: error(f"The store, the queue or the sandbox is not available. Or: {NO_ROOM}"),
}
SOLUTION = {"language": "python", "source": "print(2 * int(input()))"}
UPLOADED = {
    200: reply("It replaces the current revision", wire.UploadReply),
    201: reply("It is new", wire.UploadReply),
    507: error("There is no room to unpack it"),
}

PROBLEMS = dialect_of(
    "Stored problems",
    "An author stores a problem once. Students then send only their code, and never see its private cases.",
    Operation(
        f"PUT {ONE}",
        "putProblem",
        "Store a problem, as JSON or as a package",
        REFUSALS | UPLOADED,
        "For an author. An upload that is refused leaves the earlier revision as it was.",
        parameters=(ID,),
        body=(*get_args(wire.Upload), Media("application/zip", BINARY)),
        example={
            "kind": "stdio",
            "title": "Double",
            "cases": [{"stdin": "4", "expected": "8"}],
            "solutions": [SOLUTION],
        },
        example_reply={"id": "double", "cases": 1, "warnings": []},
    ),
    Operation(
        f"GET {BASE}/problems", "listProblems", "List the problems", REFUSALS | {200: reply("By id", wire.ProblemList)}
    ),
    Operation(
        f"GET {ONE}",
        "getProblem",
        "Get what a student may see of a problem",
        REFUSALS | {200: reply("Its current revision", wire.ProblemReply)},
        "A preview adds the names of its `solutions`, and an `outline` of all its cases.",
        parameters=(ID, PREVIEW),
    ),
    Operation(
        f"DELETE {ONE}",
        "deleteProblem",
        "Delete a problem",
        REFUSALS | {204: reply("It is deleted, and its submissions stay")},
        "For an author.",
        parameters=(ID,),
    ),
    Operation(
        f"POST {ONE}/submissions",
        "submitToProblem",
        "Submit to a problem",
        REFUSALS
        | {200: reply("It is graded", wire.ProblemSubmission), 202: reply("It is stored", wire.ProblemSubmission)},
        parameters=(ID, Parameter("wait", bool, "Reply when it is graded", example=True), PREVIEW),
        body=(wire.NewSubmission,),
        example=SOLUTION | {"user": "ada"},
        example_reply={"user": "ada", "state": "done", "verdict": "accepted", "score": 1.0},
    ),
    Operation(
        f"GET {ONE}/submissions",
        "listSubmissionsToProblem",
        "List a problem's submissions, or get its marks",
        REFUSALS | {200: reply("The newest first. As CSV, each user's best", wire.SubmissionList, Media("text/csv"))},
        "For an author.",
        parameters=(
            ID,
            Parameter("user", str, "Only this user's"),
            Parameter("format", Literal["json", "csv"], "A sheet has no pages"),
            Parameter("page", Annotated[int, Meta(ge=1)], "From 1"),
            Parameter("per_page", Annotated[int, Meta(ge=1, le=1000)], "100 by default"),
        ),
    ),
    Operation(
        f"GET {ONE}/submissions/{{sid}}",
        "getSubmissionToProblem",
        "Get a submission to a problem",
        REFUSALS | {200: reply("With its report, so far or final", wire.ProblemSubmission)},
        parameters=(ID, SID, PREVIEW),
    ),
    Operation(
        f"GET {ONE}/submissions/{{sid}}/events",
        "followSubmission",
        "Follow a submission as it is graded",
        REFUSALS
        | {
            200: reply("The events `compile`, `case` and `end`", Media("text/event-stream")),
            204: reply("`Last-Event-ID` is that of the end"),
            429: error("It has too many readers"),
        },
        parameters=(ID, SID),
    ),
    Operation(
        f"POST {ONE}/verify",
        "verifyStoredProblem",
        "Run a problem's own solutions",
        REFUSALS | {200: reply("Whether each got what it is filed under", wire.VerificationReply)},
        "For an author.",
        parameters=(ID, Parameter("solution", str, "Run only the one with this name")),
    ),
    Operation(
        f"POST {ONE}/rejudge",
        "rejudgeProblem",
        "Grade a problem's submissions again",
        REFUSALS | {202: reply("They are queued, on the current revision", wire.RejudgeReply)},
        "For an author. They wait behind new work.",
        parameters=(ID,),
    ),
)
