"""`judgeport problem`."""

from pathlib import Path

import click

from proxy.cli import options, terminal

problem_path = click.argument("path", metavar="PROBLEM", type=click.Path(exists=True, path_type=Path))


@click.group()
def problem() -> None:
    """Verify or store a problem: a package's folder or zip, or a JSON file."""


@problem.command()
@problem_path
@options.settings_files
def verify(path: Path, env_file: Path | None, config: Path | None) -> None:
    """Run a problem's own solutions here, and see that each gets what it is filed under.

    The exit status is 0 if they do, 1 on a surprise or if none could be run, and 2 on an error.
    """
    from proxy.cli import problem_files  # here, so that no other command loads it

    with terminal.ending_plainly():
        if not problem_files.verify(path, options.load_settings(env_file, config)):
            raise SystemExit(terminal.NOT_ACCEPTED)


@problem.command()
@problem_path
@click.option("--url", required=True, help="The server to store it on.")
@click.option("--id", "problem_id", help="Its id there.  [default: the name of the folder or file]")
@click.option("--key", envvar="JUDGEPORT_KEY", help="The server's AUTHOR_KEY, or set JUDGEPORT_KEY.")
def push(path: Path, url: str, problem_id: str | None, key: str | None) -> None:
    """Store a problem on a server, as a new revision if its id is there already."""
    from proxy.cli import problem_files

    with terminal.ending_plainly():
        problem_files.push(path, url, problem_id, key)
