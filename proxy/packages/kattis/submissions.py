"""The jury's solutions."""

from dataclasses import replace

from contracts.errors import InputError
from contracts.jobs import Verdict
from contracts.problems import Solution, Sources
from proxy.packages import programs
from proxy.packages.kattis import domjudge, expectations, languages, legacy_groups
from proxy.packages.kattis.description import Description
from proxy.packages.kattis.expectations import NOTHING, Expectations, Expected
from proxy.packages.kattis.folders import Folder
from proxy.packages.programs import FAILS, MAX_SOURCE_BYTES
from proxy.packages.settings import yaml_of
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload

YAML = "submissions.yaml"
LEAST_POINTS = 0.001


def _by_folder(description: Description, data: Folder, max_points: float) -> dict[str, Expected]:
    if not description.is_scoring:
        return expectations.IN_LEGACY if description.is_legacy else expectations.BY_FOLDER
    usual = expectations.BY_FOLDER
    if description.is_legacy:  # where the folder names the verdict of the whole, and each group may fail in its own way
        usual = {name: replace(each, permitted=FAILS) if each.required else each for name, each in usual.items()}
    if "score" in description.validation and legacy_groups.always_accepts(data):  # so nobody need reach full marks
        usual = usual | {"accepted": Expected(sets_time_limit=True)}
    return usual | {"partially_accepted": Expected(points=(LEAST_POINTS, max_points - LEAST_POINTS))}


def _entry(named: str, files: dict[str, bytes]) -> str | None:
    """On the JVM it is the name of a class."""
    as_class = (named.replace(".", "/") + ".java", named.removesuffix("Kt").replace(".", "/") + ".kt")
    return next((path for path in (named, *as_class) if path in files), None)


def _solution(
    folder: str, entry: Entry, expected: Expected | None, upload: Upload, description: Description
) -> Solution:
    # Juries leave their executables here, and these would use up the room for sources.
    may_run = (
        entry.is_folder or (expected and expected.language) or programs.languages_of({entry.name: b""}, upload.names)
    )
    files = {path: description.read(file, MAX_SOURCE_BYTES) for path, file in entry.files().items() if may_run}
    filed_under = folder
    leaves_it_open = not expected or expected is expectations.BY_FOLDER["rejected"]
    if leaves_it_open and (said := domjudge.expected_of(folder, files.values())):
        filed_under, verdicts = said
        required = NOTHING if Verdict.ACCEPTED in verdicts else verdicts
        expected = Expected(verdicts - {Verdict.ACCEPTED}, required, sets_time_limit=False)
    if not expected:
        raise InputError(f"{folder!r} is not a folder that says what it should get")
    usually_sets = not expected.permitted if description.is_legacy else Verdict.TIME_LIMIT not in expected.permitted
    keys = (
        languages.keys_of(expected.language, upload.names)
        if expected.language
        else programs.languages_of(files, upload.names)
    )
    return Solution(
        name=f"{folder}/{entry.name}",
        program=Sources(languages=keys, files=files, entry=_entry(expected.entry, files)),
        filed_under=filed_under,
        permitted=expected.permitted,
        required=expected.required,
        points=expected.points if description.is_scoring else None,
        sets_time_limit=usually_sets if expected.sets_time_limit is None else expected.sets_time_limit,
    )


def solutions_of(upload: Upload, description: Description, data: Folder, max_points: float) -> list[Solution]:
    if not (top := upload.top.find("submissions")):
        return []
    if top.is_missing:
        upload.warn(f"{top.path!r} is a link that leaves the zip, so there are no solutions")
        return []
    expected = Expectations(yaml_of(top.find(YAML)), _by_folder(description, data, max_points), upload)
    found: list[tuple[str, Entry]] = []
    for folder in top.children():
        if folder.is_folder:
            found += ((folder.name, each) for each in folder.children() if not each.name.startswith("-"))
        elif folder.name.lower() != YAML:
            upload.warn(f"{folder.path!r} is not used, as it is not in a folder that says what it should get")
    programs.check_solutions(found)
    solutions = []
    for name, entry in found:
        try:
            solutions.append(_solution(name, entry, expected.of(name, entry.name), upload, description))
        except InputError as error:
            upload.warn(f"{entry.path!r} is not used: {error}")
    return solutions
