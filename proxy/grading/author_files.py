"""The files that a problem's author sends with it."""

from collections.abc import Mapping

from contracts.errors import naming
from contracts.paths import check_distinct, workspace_path
from contracts.plan import File
from proxy.programs.program import clean


def files_of(texts: Mapping[str, str], field: str, reserved: tuple[str, ...]) -> list[File]:
    with naming(field):
        files = [File(workspace_path(path), clean(text.encode())) for path, text in texts.items()]
        check_distinct([*reserved, *(file.path for file in files)])
    return files
