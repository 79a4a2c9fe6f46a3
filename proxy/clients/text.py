"""Other people's text in a terminal, where it is never read as markup or as control characters."""

import sys

import click
from rich.console import Console
from rich.table import Table


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.replace("\t", "    ").split("\n")))


def say(text: str, good: bool) -> None:
    click.secho(text, fg="green" if good else "red", err=True)


def warn(text: str) -> None:
    click.secho(printable_lines(text), fg="yellow", err=True)


def screen_width() -> int:
    return Console().width if sys.stdout.isatty() else 10_000  # in a file, a row stays one line


def print_rows(table: Table) -> None:
    console = Console(width=screen_width())
    with console.capture() as shown:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in shown.get().splitlines()))
