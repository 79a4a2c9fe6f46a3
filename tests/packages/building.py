"""Small packages, zipped in memory."""

import io
import stat
import zipfile

import pytest

from contracts.errors import InputError
from contracts.plan import MIB
from proxy.languages.catalogue import Names
from proxy.packages.reading import read_package
from proxy.settings.limits import Maximum
from tests.support.languages import LANGUAGES

MAXIMA = {
    "cpu_ms": Maximum(60_000, "CPU_TIME_LIMIT_SECS"),
    "memory_bytes": Maximum(2048 * MIB, "MEMORY_MAX"),
    "output_bytes": Maximum(16 * MIB, "OUTPUT_LIMIT_BYTES"),
}
NEW = "problem_format_version: 2025-09\n"
DOUBLE = "print(2 * int(input()))"


class Link(str):
    """In place of a file's content: where it leads."""


def zipped(files, change=lambda entry: None):
    """A file whose content is None is left out. `change` may alter what the directory says of an entry."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in files.items():
            if content is not None:
                entry = zipfile.ZipInfo(path)
                entry.external_attr = (stat.S_IFLNK if isinstance(content, Link) else stat.S_IFREG) << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED, 1)
                change(entry)
    return buffer.getvalue()


def read(files, keep=b"".join, **maxima):
    archive = io.BytesIO(files if isinstance(files, bytes) else zipped(files))
    return read_package(archive, keep, Names(LANGUAGES), MAXIMA | maxima)


def refusal(files, keep=lambda pieces: pytest.fail("Data was inflated before the refusal")):
    with pytest.raises(InputError) as error:
        read(files, keep)
    return str(error.value)


def cases(folder, *numbers):
    """Each is named for its input, and its answer is twice that."""
    sides = (("in", 1), ("ans", 2))
    return {f"{folder}/{number}.{side}": f"{number * factor}\n" for number in numbers for side, factor in sides}


def kattis(settings="", files=None):
    usual = {"problem.yaml": settings, "submissions/accepted/double.py": DOUBLE}
    return usual | cases("data/sample", 1) | cases("data/secret", 2, 3) | (files or {})


def polygon(tests=('sample="true"', "", ""), groups="", judging="", assets="", solutions=None, checker="exit()"):
    """Test number N has the input N. `solutions` has each one's tag and source, by its file's name."""
    solutions = solutions or {"double.py": ("main", DOUBLE)}
    listed = (
        f'<solution tag="{tag}"><source path="solutions/{name}"/></solution>' for name, (tag, _) in solutions.items()
    )
    described = f"""<?xml version="1.0" encoding="utf-8"?>
    <problem>
      <names><name language="russian" value="Dvazhdy"/><name language="english" value="Twice"/></names>
      <judging {judging}><testset name="tests">
        <time-limit>1500</time-limit><memory-limit>268435456</memory-limit><test-count>{len(tests)}</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests>{"".join(f"<test {each}/>" for each in tests)}</tests><groups>{groups}</groups>
      </testset></judging>
      <assets>
        <checker><source path="files/check.py" type="python.3"/></checker>{assets}
        <solutions>{"".join(listed)}</solutions>
      </assets>
    </problem>"""
    files = {"problem.xml": described, "files/check.py": checker}
    for number in range(1, len(tests) + 1):
        files |= {f"tests/{number:02}": f"{number}\r\n", f"tests/{number:02}.a": f"{2 * number}\r\n"}
    return files | {f"solutions/{name}": source for name, (_, source) in solutions.items()}
