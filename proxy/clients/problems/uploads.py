"""A problem on disk, as the body of its upload."""

import re
import tempfile
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from contracts.errors import InputError
from proxy.clients.problems.folders import write_zip

ID = re.compile(r"[A-Za-z0-9._-]+")
LONGEST_ID = 100
TAKEN = ("starter", "verify")
ZIP, JSON = "application/zip", "application/json"


class Upload(NamedTuple):
    file: IO[bytes]
    content_type: str


def id_of(path: Path, given: str | None) -> str:
    if given is not None:
        if not ID.fullmatch(given) or not given.strip(".") or given in TAKEN:
            raise InputError(f"--id may have letters, digits, '.', '_' and '-', and is not {' or '.join(TAKEN)}")
        return given
    path = path.resolve() if path.name in ("", "..") else path.absolute()
    name = path.name if path.is_dir() else path.parent.name if path.name.lower() == "problem.json" else path.stem
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    made = "-".join(ID.findall(plain))[:LONGEST_ID].strip(".-")
    # Two names in another alphabet would otherwise share what is left, and one problem replace the other.
    if not made or any(each.isalpha() and not each.isascii() for each in plain):
        raise InputError(f"No id can be made of {name!r}. Pass --id.")
    return f"{made}-problem" if made in TAKEN else made


def _type_of(file: IO[bytes], path: Path) -> str:
    start = file.read(4096)
    if start.startswith(b"PK") or path.suffix.lower() in (".zip", ".kpp"):
        return ZIP
    if path.suffix.lower() == ".json" or start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return JSON
    raise InputError(f"{path} is not a zip or JSON. For a package that is not zipped, name its folder.")


@contextmanager
def upload_of(path: Path, compress: bool, show: Callable[[str], None], warn: Callable[[str], None]) -> Iterator[Upload]:
    with ExitStack() as stack:
        try:
            if path.is_dir():
                upload = Upload(stack.enter_context(tempfile.TemporaryFile()), ZIP)
                write_zip(path, upload.file, compress, show, warn)
            elif path.is_file():
                file = stack.enter_context(path.open("rb"))
                upload = Upload(file, _type_of(file, path))
            else:
                raise InputError(f"{path} is neither a file nor a folder")
        except OSError as error:
            what = f"read {error.filename}" if error.filename else f"pack {path} in {tempfile.gettempdir()}"
            raise InputError(f"Cannot {what}: {error.strerror}") from None
        yield upload
