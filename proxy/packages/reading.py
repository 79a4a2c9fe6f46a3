"""Which kind of package a zip is."""

from collections.abc import Mapping
from typing import BinaryIO

import msgspec

from contracts.errors import InputError
from contracts.grading import Groups
from contracts.problems import Package
from proxy.languages.catalogue import Names
from proxy.packages import plain, polygon
from proxy.packages.data import Data, Keep
from proxy.packages.kattis import package as kattis
from proxy.packages.statements import MAX_TITLE_LENGTH
from proxy.packages.tree import MAX_WHOLE_BYTES, Entry, tree_of
from proxy.packages.upload import Upload
from proxy.settings.limits import Maximum

OF_KATTIS = (
    "domjudge-problem.ini",
    ".timelimit",
    "submissions",
    "output_validator",
    "output_validators",
    "problem_statement",
)
"""With `data/`, each shows a package that leaves out `problem.yaml`."""


def _unwrapped(top: Entry) -> Entry:
    """`data`, or a folder of samples and nothing else, is the package's own."""
    children = top.children()
    if len(children) != 1 or not children[0].is_folder:
        return top
    (inner,) = children
    if any(map(inner.find, plain.MARKS)):
        return inner.as_top()
    holds_samples = inner.name.lower() == plain.SAMPLES and not any(each.is_folder for each in inner.children())
    return top if holds_samples or inner.name == "data" else inner.as_top()


def _package(upload: Upload) -> Package:
    find = upload.top.find
    if find("problem.yaml") or ((find("data/secret") or find("data/sample")) and any(map(find, OF_KATTIS))):
        return kattis.read(upload)
    return polygon.read(upload) if find(polygon.XML) else plain.read(upload)


def read_package(archive: BinaryIO, keep: Keep, names: Names, maxima: Mapping[str, Maximum]) -> Package | bytes:
    """Gives the text of `problem.json`, where there is one. Raises InputError, which names the file or the feature."""
    top = _unwrapped(tree_of(archive))
    # Another tool may have left a problem.json of its own in a contest's package.
    if (described := top.find("problem.json")) and not (top.find("problem.yaml") or top.find(polygon.XML)):
        return described.read(MAX_WHOLE_BYTES)
    upload = Upload(top, Data(keep), names, maxima)
    package = _package(upload)
    try:
        msgspec.convert(msgspec.to_builtins(package.problem.groups), Groups)
    except msgspec.ValidationError as error:
        raise InputError(f"A group's name is too long, or it has too many points: {error}") from None
    return msgspec.structs.replace(package, title=package.title[:MAX_TITLE_LENGTH], warnings=upload.warnings)
