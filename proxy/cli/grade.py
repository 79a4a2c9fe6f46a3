"""`judgeport grade`."""

from pathlib import Path
from typing import Any

import click

from proxy.cli import options, terminal
from proxy.cli.problem import problem_path

OUTPUT = click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path)


@click.command()
@problem_path
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--csv", type=OUTPUT, help="Write a sheet of marks here, or with - to stdout.")
@click.option("--html", type=OUTPUT, help="Write a report here: results by case, and each student's first failure.")
@click.option("--language", metavar="NAME", help="The only language to take.  [default: by each file's extension]")
@options.settings_files
def grade(**asked: Any) -> None:
    """Grade a class's work on a problem here, and show the marks.

    PROBLEM is a package's folder or zip, or a JSON file. A SOURCE is one student's file, or a folder or zip with a
    file or folder for each student, as Moodle and Canvas export them.

    The exit status is 0 if the marking is done, 1 after a judge error or if nobody got a mark, and 2 on an error.
    """
    from proxy.cli.grade_class import grade_class  # here, so that no other command loads it

    with terminal.ending_plainly():
        if not grade_class(**asked):
            raise SystemExit(terminal.NOT_ACCEPTED)
