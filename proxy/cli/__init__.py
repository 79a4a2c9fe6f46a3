"""The `judgeport` command."""

import os
import sys
from pathlib import Path

import click

from proxy.cli.backups import backup, restore
from proxy.cli.db import db
from proxy.cli.doctor import doctor
from proxy.cli.grade import grade
from proxy.cli.images import images
from proxy.cli.load import load
from proxy.cli.problem import problem
from proxy.cli.run import run
from proxy.cli.serve import serve
from proxy.cli.worker import worker


@click.group(
    commands=[serve, run, grade, problem, worker, doctor, images, backup, restore, db, load],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="judgeport")
def main() -> None:
    """Run and grade untrusted code in Docker sandboxes."""
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115 - uvloop aborts if it is given descriptor 0
