"""Who handed in what, by the names that Moodle, Canvas or a teacher gave the files."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from contracts.errors import InputError
from proxy.clients.sources import trees
from proxy.clients.sources.programs import as_meant
from proxy.clients.sources.trees import Node

MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?")
CANVAS = re.compile(
    r"(?:(?=(?:LATE_)?anon_)|(?P<name>.*?)_)(?P<late>(?:LATE|late)_)?(?P<id>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?P<page>text|link)\.html)"
)
SENT_AGAIN = re.compile(r"(?<=.)-\d{1,2}(?=\.\w+$)")
"""Canvas numbers a file whose name its owner has used before."""
EXTENSION = re.compile(r"(?<=.)(?:\.tar)?\.[\w+]{1,8}$", re.IGNORECASE)
OF_ONE_PROGRAM = {"main", "__main__", "program", "index", "src"}
MAX_WRAPPERS = 4
IsSource = Callable[[str], bool]


class Student(NamedTuple):
    name: str
    place: str
    """Where the teacher finds the files."""
    files: tuple[Node, ...] = ()
    pages: tuple[Node, ...] = ()
    """What was typed into a web form, or the folder with that."""
    id: str = ""
    is_late: bool = False


def _of_moodle(node: Node, place: str) -> Student | None:
    if not (match := MOODLE.fullmatch(node.name)):
        return None
    inner = (node._replace(name=match["file"] or ""),)
    files, pages = ((), inner) if match["plugin"] == "onlinetext" else (inner, ())
    return Student(match["name"], place, files, pages, match["id"] or "")


def _of_canvas(node: Node, place: str, match: re.Match[str]) -> Student:
    inner = (node._replace(name=match["file"] or f"{match['page']}.html"),)
    files, pages = ((), inner) if match["page"] == "text" else (inner, ())
    return Student(match["name"] or match["id"], place, files, pages, match["id"], bool(match["late"]))


def _as_first_named(files: Sequence[Node]) -> tuple[Node, ...]:
    names = Counter(SENT_AGAIN.sub("", node.name) for node in files)
    return tuple(
        node._replace(name=first) if names[first := SENT_AGAIN.sub("", node.name)] == 1 else node for node in files
    )


def _exported(nodes: Sequence[Node], where: str) -> tuple[list[Student], list[Node]]:
    """With the nodes that no export named. Canvas numbers each upload apart, which `cs_101_2030_ann` does not."""
    matches = [CANVAS.fullmatch(node.name) for node in nodes]
    uploads = Counter((match["id"], match["upload"]) for match in matches if match)
    parts, others = defaultdict(list), []
    for node, match in zip(nodes, matches, strict=True):
        if part := _of_moodle(node, where + node.name):
            parts[part.name, part.id, False].append(part)
        elif match and uploads[match["id"], match["upload"]] == 1:
            part = _of_canvas(node, where + node.name, match)
            parts[part.name, part.id, True].append(part)
        else:
            others.append(node)
    students = []
    for (_, _, is_canvas), same in parts.items():
        files, pages = [node for part in same for node in part.files], (node for part in same for node in part.pages)
        students.append(same[0]._replace(files=_as_first_named(files) if is_canvas else (*files,), pages=(*pages,)))
    return students, others


def _stem(node: Node, is_source: IsSource) -> str:
    return node.name if node.listing else EXTENSION.sub("", as_meant(node.name, is_source))


def _by_stem(nodes: Sequence[Node], where: str, is_source: IsSource) -> Iterator[Student]:
    """`ann.h` and `ann.pdf` go with `ann.c`, but `ann.py` may be another Ann's."""
    alike = defaultdict(list)
    for node in nodes:
        alike[_stem(node, is_source)].append(node)
    for name, same in alike.items():
        programs = [node for node in same if node.holds_files or is_source(as_meant(node.name, is_source))] or same[:1]
        beside = [node for node in same if node not in programs]
        for node in programs:
            yield Student(name, where + node.name, (node._replace(name="") if node.listing else node, *beside))


def _is_one_program(nodes: Sequence[Node], is_source: IsSource) -> bool:
    names = {
        _stem(node, is_source).lower() for node in nodes if node.listing or is_source(as_meant(node.name, is_source))
    }
    return bool(names & OF_ONE_PROGRAM) or (len(nodes) == 1 and not nodes[0].holds_files)


def _class_within(node: Node, is_alone: bool, outer: str, is_source: IsSource) -> list[Node]:
    """What it holds, if that is students and not one student's work."""
    with suppress(InputError):  # its row will say so
        inner = node.children() if node.holds_files else []
        names = {student.name for student in _exported(inner, "")[0]}
        if len(names) > 1 or any(MOODLE.fullmatch(each.name) for each in inner):
            return inner
        if is_alone and (names or _stem(node, is_source) == outer or not _is_one_program(inner, is_source)):
            return inner
    return []


def _among(nodes: Sequence[Node], where: str, outer: str, is_source: IsSource, depth: int = 0) -> Iterator[Student]:
    students, others = _exported(nodes, where)
    yield from students
    plain = []
    for node in others:
        if depth < MAX_WRAPPERS and (inner := _class_within(node, len(nodes) == 1, outer, is_source)):
            yield from _among(inner, f"{where}{node.name}/", _stem(node, is_source), is_source, depth + 1)
        else:
            plain.append(node)
    yield from _by_stem(plain, where, is_source)


def _told_apart(students: list[Student]) -> list[Student]:
    """A spreadsheet's lookup ignores letter case."""
    marks: tuple[Callable[[Student, int], object], ...] = (
        lambda student, number: student.id,
        lambda student, number: student.place,
        lambda student, number: number,
    )
    for mark_of in marks:
        counts, seen = Counter(student.name.casefold() for student in students), Counter[str]()
        for at, student in enumerate(students):
            seen[key := student.name.casefold()] += 1
            if counts[key] > 1 and (mark := mark_of(student, seen[key])):
                students[at] = student._replace(name=f"{student.name} ({mark})")
    return students


def _alphabetically(student: Student) -> list[tuple[int, str]]:
    letters = (each for each in unicodedata.normalize("NFKD", student.name) if not unicodedata.combining(each))
    parts = re.split(r"([0-9]+)", "".join(letters).casefold())
    return [(len(part) * (at % 2), part) for at, part in enumerate(parts)]


def students_in(
    sources: Sequence[Path], left_out: frozenset[Path], is_source: IsSource, stack: ExitStack
) -> list[Student]:
    """Each with a name that no other has. Their files can be read for as long as `stack` lasts."""
    students, loose = [], defaultdict(list)
    for path in {path.resolve(): path for path in sources}.values():
        node = trees.node_of(path, left_out)
        where = trees.plain(f"{path.parent}/").removeprefix("./")
        if not node.holds_files or _exported([node], "")[0]:
            loose[where].append(node)
            continue
        folder = trees.opened(node, stack)
        if not (found := list(_among(folder.children(), f"{where}{node.name}/", folder.name, is_source))):
            found = [Student(folder.name, where + node.name)]
        students += found
    for where, nodes in loose.items():
        exported, others = _exported(nodes, where)
        students += [*exported, *_by_stem(others, where, is_source)]
    if not any(student.files or student.pages for student in students):
        raise InputError(f"There is nothing to grade in {', '.join(map(str, sources))}")
    return sorted(_told_apart(students), key=_alphabetically)
