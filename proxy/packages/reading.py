"""Which kind of package a zip is."""

from collections.abc import Mapping
from typing import BinaryIO

from contracts.errors import InputError
from contracts.problems import Package
from proxy.languages.catalogue import Names
from proxy.packages import plain
from proxy.packages.data import Data, Keep
from proxy.packages.tree import MAX_WHOLE_BYTES, Entry, tree_of
from proxy.settings.limits import Maximum


def _unwrapped(top: Entry) -> Entry:
    """A folder of samples and nothing else is the package's own."""
    children = top.children()
    if len(children) != 1 or not children[0].is_folder:
        return top
    (inner,) = children
    if inner.name.lower() == plain.SAMPLES and not any(
        each.is_folder or each.name in plain.MARKS for each in inner.children()
    ):
        return top
    return inner.as_top()


def read_package(archive: BinaryIO, keep: Keep, names: Names, maxima: Mapping[str, Maximum]) -> Package | bytes:
    """Gives the text of `problem.json`, where there is one. Raises InputError, which names the file or the feature."""
    top = _unwrapped(tree_of(archive))
    if described := top.find("problem.json"):
        return described.read(MAX_WHOLE_BYTES)
    if any(map(top.find, plain.MARKS)):
        raise InputError("Kattis and Polygon packages are not supported")
    return plain.read(top, Data(keep))
