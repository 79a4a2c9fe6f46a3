"""Judge0's API on the wire, in JSON. Times are in seconds and sizes in KB. docs/judge0.md has what differs."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from contracts.judge0 import LeftOut, Status

Content = Annotated[str, Meta(description="Text, or base64 with `base64_encoded=true`")]
Words = Annotated[str, Meta(max_length=512, description="Split as a shell would, and never expanded")]
Zip = Annotated[str, Meta(description="A zip, in base64")]
Seconds = Annotated[float, Meta(ge=0, description="Seconds")]
Kilobytes = Annotated[int, Meta(ge=0, description="KB")]
Decimal = Annotated[str, Meta(pattern=r"^\d+\.\d+$", description="Seconds, as a decimal in a string")]
Count = Annotated[int, Meta(ge=1)]
Timestamp = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
FieldErrors = dict[str, list[str]]
"""What is wrong with each attribute."""


class SubmissionRequest(Struct, frozen=True, kw_only=True):
    """A limit or a switch that is left out has the server's default, which `/config_info` gives."""

    language_id: Annotated[int, Meta(description="From `/languages`")]
    source_code: Content | None = None
    stdin: Content | None = None
    expected_output: Content | None = None
    additional_files: Zip | None = None
    compiler_options: Words | None = None
    command_line_arguments: Words | None = None
    callback_url: Annotated[str, Meta(description="Gets the result in a PUT")] | None = None
    number_of_runs: Count | None = None
    cpu_time_limit: Seconds | None = None
    cpu_extra_time: Seconds | None = None
    wall_time_limit: Annotated[float, Meta(ge=1, description="Seconds")] | None = None
    memory_limit: Annotated[int, Meta(ge=2048, description="KB")] | None = None
    stack_limit: Kilobytes | None = None
    max_processes_and_or_threads: Count | None = None
    max_file_size: Kilobytes | None = None
    enable_per_process_and_thread_time_limit: bool | None = None
    enable_per_process_and_thread_memory_limit: bool | None = None
    redirect_stderr_to_stdout: bool | None = None
    enable_network: bool | None = None
    user: Annotated[str, Meta(description="Whom this is for. The users of one key take turns")] | None = None


class BatchRequest(Struct, frozen=True):
    submissions: Annotated[list[SubmissionRequest], Meta(min_length=1)]


class Token(Struct, frozen=True):
    token: str


class StatusReply(Struct, frozen=True):
    id: Status
    description: str


class LanguageName(Struct, frozen=True):
    id: int
    name: str


class ListedLanguage(LanguageName, frozen=True):
    is_archived: bool


class LanguageDetails(ListedLanguage, frozen=True):
    source_file: str | None
    compile_cmd: str | None
    run_cmd: str | None


class SubmissionReply(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """It has the fields that `fields` names, in this order, which is Judge0's. `*` names all but the last three. The
    default is `stdout`, `time`, `memory`, `stderr`, `token`, `compile_output`, `message` and `status`."""

    source_code: Content | UnsetType | None = UNSET
    language_id: int | UnsetType = UNSET
    stdin: Content | UnsetType | None = UNSET
    expected_output: Content | UnsetType | None = UNSET
    stdout: Content | UnsetType | None = UNSET
    status_id: Status | UnsetType = UNSET
    created_at: Timestamp | UnsetType = UNSET
    finished_at: Timestamp | UnsetType | None = UNSET
    time: Decimal | UnsetType | None = UNSET
    memory: Kilobytes | UnsetType | None = UNSET
    stderr: Content | UnsetType | None = UNSET
    token: str | UnsetType = UNSET
    number_of_runs: int | UnsetType = UNSET
    cpu_time_limit: Decimal | UnsetType = UNSET
    cpu_extra_time: Decimal | UnsetType = UNSET
    wall_time_limit: Decimal | UnsetType = UNSET
    memory_limit: Kilobytes | UnsetType = UNSET
    stack_limit: Kilobytes | UnsetType = UNSET
    max_processes_and_or_threads: int | UnsetType = UNSET
    enable_per_process_and_thread_time_limit: bool | UnsetType = UNSET
    enable_per_process_and_thread_memory_limit: bool | UnsetType = UNSET
    max_file_size: Kilobytes | UnsetType = UNSET
    compile_output: Content | UnsetType | None = UNSET
    exit_code: int | UnsetType | None = UNSET
    exit_signal: int | UnsetType | None = UNSET
    message: Content | UnsetType | None = UNSET
    wall_time: Decimal | UnsetType | None = UNSET
    compiler_options: str | UnsetType | None = UNSET
    command_line_arguments: str | UnsetType | None = UNSET
    redirect_stderr_to_stdout: bool | UnsetType = UNSET
    callback_url: str | UnsetType | None = UNSET
    additional_files: Zip | UnsetType | None = UNSET
    enable_network: bool | UnsetType = UNSET
    status: StatusReply | UnsetType = UNSET
    language: LanguageName | UnsetType = UNSET
    post_execution_filesystem: Zip | UnsetType | None = UNSET
    left_out: LeftOut | UnsetType | None = UNSET
    callback_status: str | UnsetType | None = UNSET


class BatchReply(Struct, frozen=True):
    """An unknown token gets a null."""

    submissions: list[SubmissionReply | None]


class Paging(Struct, frozen=True):
    current_page: int
    next_page: int | None
    prev_page: int | None
    total_pages: int
    total_count: int


class SubmissionPage(BatchReply, frozen=True):
    meta: Paging


class Judge0Error(Struct, frozen=True, kw_only=True):
    status: int | UnsetType = UNSET
    error: str


class About(Struct, frozen=True):
    version: str
    homepage: str
    source_code: str
    maintainer: str


class Workers(Struct, frozen=True):
    queue: str
    size: int
    available: int
    idle: int
    working: int
    paused: int
    failed: int


class SubmissionCounts(Struct, frozen=True):
    total: int
    today: int
    last_30_days: dict[str, int]


class Counted(Struct, frozen=True):
    id: int
    name: str | None


class LanguageCount(Struct, frozen=True):
    language: Counted
    count: int


class StatusCount(Struct, frozen=True):
    status: Counted
    count: int


class DatabaseSize(Struct, frozen=True):
    size_pretty: str
    size_in_bytes: int


class Statistics(Struct, frozen=True):
    created_at: Timestamp
    cached_until: Timestamp
    submissions: SubmissionCounts
    languages: list[LanguageCount]
    statuses: list[StatusCount]
    database: DatabaseSize
