"""`data/`, as folders of cases, each with its settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.problems import Case, Marking
from proxy.packages.data import check_count
from proxy.packages.kattis.description import INTERACTION, Description
from proxy.packages.pass_fail import SAMPLE, SECRET
from proxy.packages.settings import Settings, yaml_of
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload

GROUP_FILES = ("test_group.yaml", "testdata.yaml")
LEGACY_KEYS = ("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range")
SCORING_KEYS = ("max_score", "score_aggregation", "require_pass", "scoring")
CASE_KEYS = (
    "args output_validator_args output_validator_flags input_validator_args input_validator_flags "
    "input_visualizer_args output_visualizer_args hint description"
).split()
NOT_GRADED = (
    "invalid_input",
    "invalid_inputs",
    "invalid_answer",
    "invalid_answers",
    "invalid_output",
    "invalid_outputs",
    "valid_output",
    "valid_outputs",
    "bad",
    "fuzz",
    "testing_tool_test",
)


@dataclass
class Test:
    """Its case is completed as its group is worked out."""

    case: Case[Entry]
    files: dict[str, Entry]
    chain: tuple[Settings, ...]
    """Its own settings, and then those of each folder above it."""

    def join(
        self,
        group: str,
        rule: Literal["may", "must", "never", "ignored"],
        out_of: float = 0,
        points: float | None = None,
    ) -> None:
        self.case = replace(self.case, group=group, marking=Marking(out_of, rule), points=points)


@dataclass(frozen=True)
class Folder:
    name: str
    """Its path within `data/`."""
    chain: tuple[Settings, ...]
    items: "list[Test | Folder]"
    """None of these folders is without cases."""

    def tests(self) -> Iterator[Test]:
        for item in self.items:
            yield from item.tests() if isinstance(item, Folder) else [item]

    def folders(self) -> "Iterator[Folder]":
        """Itself, and all within it."""
        yield self
        for item in self.items:
            if isinstance(item, Folder):
                yield from item.folders()


def nearest(chain: tuple[Settings, ...], *keys: str) -> Settings:
    """The settings from which one of these keys is inherited."""
    return next((each for each in chain if any(key in each for key in keys)), chain[0])


def _is_sample(name: str) -> bool:
    return name.partition("/")[0] == SAMPLE


class _Walk:
    def __init__(self, upload: Upload, description: Description) -> None:
        self._upload, self._description = upload, description
        self._tests: list[Test] = []

    def chain(self, folder: Entry, above: tuple[Settings, ...]) -> tuple[Settings, ...]:
        own = self._description.yaml_of(next(filter(None, map(folder.find, GROUP_FILES)), None))
        own.warn_of_others((*CASE_KEYS, *LEGACY_KEYS, *SCORING_KEYS), self._upload)
        if own.text("grading").lower() == "custom":
            raise InputError(f"{own.where('grading')} is `custom`, and custom graders are not supported")
        return own, *above

    def _test(self, folder: Entry, stdin: Entry, name: str, above: tuple[Settings, ...]) -> Test:
        needs_none = self._description.is_a_dialogue and not folder.find(f"{stdin.stem}.ans")
        answer = None if needs_none else folder.file(f"{stdin.stem}.ans")
        own = yaml_of(None if f"{stdin.stem}.yaml" in GROUP_FILES else folder.find(f"{stdin.stem}.yaml"))
        own.warn_of_others(CASE_KEYS, self._upload)
        beside = folder.find(f"{stdin.stem}.files")
        files = {path: file.present() for path, file in beside.files().items()} if beside else {}
        case = Case(stdin=stdin.present(), expected=answer, public=_is_sample(name), name=name)
        self._tests.append(Test(case, files, (own, *above)))
        check_count(self._tests)
        return self._tests[-1]

    def folder(self, entry: Entry, name: str, above: tuple[Settings, ...]) -> Folder:
        chain, items = self.chain(entry, above), list[Test | Folder]()
        children = [each for each in entry.children() if not each.name.startswith("-")]
        for child in sorted(children, key=lambda each: each.name if each.is_folder else each.stem):
            if child.is_folder and not (child.suffix == ".files" and entry.find(f"{child.stem}.in")):
                if (inner := self.folder(child, f"{name}/{child.name}", chain)).items:
                    items.append(inner)
                elif inner.chain[0].values:
                    raise InputError(f"{child.path!r} has settings, and its cases are missing")
            elif child.suffix == ".in":
                items.append(self._test(entry, child, f"{name}/{child.stem}", chain))
            elif child.suffix == ".ans" and not (_is_sample(name) and entry.find(child.stem + INTERACTION)):
                entry.file(f"{child.stem}.in")
            elif child.is_missing and not child.suffix:  # it may stand for a folder of cases
                child.present()
        return Folder(name, chain, items)


def _generates_secret_cases(upload: Upload) -> bool:
    """It is assumed of any package with generators, unless BAPCtools's list of cases has none that are secret."""
    if not upload.top.find("generators"):
        return False
    try:
        secret = yaml_of(upload.top.find("generators/generators.yaml")).section("data").section(SECRET)
    except InputError:
        return True
    return secret.values.get("data") not in ([], {}) or "include" in secret


def data_of(upload: Upload, description: Description) -> Folder:
    """Its items are `sample`, if that has cases, and `secret`. Only a pass-fail problem may lack that."""
    walk, items = _Walk(upload, description), list[Test | Folder]()
    if not (data := upload.top.find("data")):
        raise InputError("'data' is missing, so the package has no cases")
    chain = walk.chain(data, ())
    for child in data.children():
        if child.name.lower() not in (SAMPLE, SECRET, *NOT_GRADED) and (child.is_folder or child.suffix == ".in"):
            upload.warn(f"{child.path!r} is not used, as cases are in data/sample and data/secret")
    for name in (SAMPLE, SECRET):
        entry = data.find(name)
        if entry and (folder := walk.folder(entry, name, chain)).items:
            items.append(folder)
        elif name == SECRET and items and not description.is_scoring and not _generates_secret_cases(upload):
            upload.warn("'data/secret' has no cases, so submissions are judged on the samples alone")
        elif name == SECRET:
            raise InputError("'data/secret' is missing, or has no cases. If they are generated, generate them first.")
    return Folder("", chain, items)
