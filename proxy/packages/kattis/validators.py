"""What judges an output: the default validator, as a comparison, or the package's own."""

from typing import Any

from contracts.errors import InputError
from contracts.grading import TextComparison
from contracts.problems import Sources
from proxy.packages import programs
from proxy.packages.kattis.description import WAYS, Description
from proxy.packages.programs import MAX_SOURCE_BYTES
from proxy.packages.settings import number_of
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload
from proxy.programs.program import clean

TOLERANCES = {
    "float_absolute_tolerance": ("absolute_tolerance",),
    "float_relative_tolerance": ("relative_tolerance",),
    "float_tolerance": ("absolute_tolerance", "relative_tolerance"),
}
SCRIPTS = ("build", "run")
COMPILE = b"""cd validator && chmod -R u+x . || exit
if [ -e build ]; then ./build || { echo "Its script 'build' exits with $?"; exit 1; }; fi
test -x run || { echo "Its script 'build' leaves no executable named 'run'"; exit 1; }
"""
RUN = b'cd validator && exec ./run "$OLDPWD/$1" "$OLDPWD/$2" "$OLDPWD/$3" "${@:4}"\n'


def comparison_of(flags: tuple[str, ...], where: str) -> TextComparison:
    fields: dict[str, Any] = {"mode": "tokens", "ignore_case": True}
    words = iter(flags)
    for flag in words:
        if flag == "case_sensitive":
            fields["ignore_case"] = False
        elif flag == "space_change_sensitive":
            fields["mode"] = "spaced_tokens"
        elif flag in TOLERANCES:
            fields |= dict.fromkeys(TOLERANCES[flag], number_of(next(words, ""), f"`{flag}` for {where}"))
        else:
            raise InputError(f"The default validator has no flag {flag[:40]!r}, which it is given for {where}")
    return TextComparison(**fields)


def _place(upload: Upload, description: Description) -> Entry | None:
    """A legacy package says whether it uses its validator. In any other, the folder's presence does."""
    found = (upload.top.find(name) for name in ("output_validator", "output_validators"))
    folder = next((each for each in found if each and each.children()), None)
    if not folder and (ways := description.validation.intersection(WAYS)):
        name = "output_validators" if description.is_legacy else "output_validator"
        raise InputError(f"{name!r} is missing, and 'problem.yaml' says that the problem is `{min(ways)}`")
    if not folder and description.validation & {"custom", "score"}:
        raise InputError("'output_validators' is missing, and `validation` in 'problem.yaml' is `custom`")
    unused = description.is_legacy and description.validation <= {"default"}
    if folder and unused and folder.name.lower() == "output_validators":
        upload.warn(f"{folder.path!r} is not used, as `validation` in 'problem.yaml' is not `custom`")
        return None
    return folder


def _program_in(folder: Entry, upload: Upload) -> Entry:
    """The folder itself, unless its only program is a folder in it."""
    children = folder.children()
    inner = [child for child in children if child.is_folder]
    sources = [
        child for child in children if not child.is_folder and programs.languages_of({child.name: b""}, upload.names)
    ]
    if any(child.name in SCRIPTS for child in children):
        return folder
    if folder.name.lower() == "output_validators" and len(inner + sources) > 1:
        raise InputError(f"{folder.path!r} has several programs, and only one validator is supported")
    return inner[0] if len(inner) == 1 and not sources else folder


def validator_of(upload: Upload, description: Description) -> Sources | None:
    if not (folder := _place(upload, description)):
        return None
    program = _program_in(folder, upload)
    files = {path: description.read(file, MAX_SOURCE_BYTES) for path, file in program.files().items()}
    if files.keys().isdisjoint(SCRIPTS):
        return Sources(
            languages=programs.for_a_checker(programs.languages_of(files, upload.names), program.path), files=files
        )
    own = {f"validator/{path}": content if b"\0" in content else clean(content) for path, content in files.items()}
    return Sources(languages=("project",), files=own | {"compile": COMPILE, "run": RUN})
