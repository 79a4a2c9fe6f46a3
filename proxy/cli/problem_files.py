"""The work of `judgeport problem`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from contracts.problems_wire import ProblemReply, SolutionReply, UploadReply
from proxy.cli import connections, terminal
from proxy.clients import text
from proxy.clients.problems import report
from proxy.clients.problems.client import Client
from proxy.clients.problems.uploads import Upload, id_of, upload_of
from proxy.settings import Settings


@contextmanager
def working_on(path: Path, title: str, compress: bool) -> Iterator[tuple[Upload, Callable[[str], None]]]:
    """Warnings wait for the end, as they would break into the line of progress."""
    warnings: list[str] = []
    try:
        with terminal.progress(title) as show, upload_of(path, compress, show, warnings.append) as upload:
            yield upload, show
    finally:
        for warning in warnings:
            text.warn(f"Warning: {text.printable(warning)}")


def push(path: Path, url: str, given_id: str | None, key: str | None) -> None:
    connections.check_url(url)
    problem_id = id_of(path, given_id)

    async def pushed() -> UploadReply:
        async with connections.to_server(url, key) as (http, base):
            return await Client(http, base, problem_id, show).put(upload)

    with working_on(path, "Pushing", compress=True) as (upload, show):
        stored = terminal.run(pushed())
    report.print_upload(f"Stored {stored.id} as revision {stored.revision}", stored)


def verify(path: Path, settings: Settings) -> bool:
    async def verified() -> tuple[UploadReply, ProblemReply, list[SolutionReply]]:
        async with connections.to_private_service(settings, show) as (http, base):
            client = Client(http, base, "problem", show)
            stored, problem = await client.put(upload), await client.get()
            return stored, problem, await client.verify(problem.solutions or [])

    with working_on(path, "Verifying", compress=False) as (upload, show):
        stored, problem, solutions = terminal.run(verified())
    report.print_upload(problem.title or path.resolve().name, stored)
    return report.print_verification(problem, solutions)
