import stat
import struct
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.errors import InputError
from contracts.paths import workspace_path
from proxy.programs.archives import ENTRY_SIGNATURE, unzip, zipped
from tests.support.judge0 import zip_of

SAMPLE = zip_of({"run": "echo hello " * 20, "data/é.txt": "1 2 3"})


def with_mode(name, mode):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = mode << 16
    return entry


def patched(archive, offset, layout, value):
    """With one field of the first entry in its directory changed."""
    changed = bytearray(archive)
    struct.pack_into(layout, changed, archive.index(ENTRY_SIGNATURE) + offset, value)
    return bytes(changed)


def contents(archive):
    return {file.path: file.content for file in unzip(archive, 10)}


@given(st.dictionaries(st.from_regex(r"([ab→ ]{1,3}/){0,2}[abé]{1,3}\.txt", fullmatch=True), st.binary(max_size=99)))
def test_what_is_zipped_unzips(files):
    assert contents(zipped(files)) == files


@pytest.mark.parametrize(
    ("archive", "owed"),
    [
        pytest.param(zip_of({"a\\b": "1"}), {"a/b": b"1"}, id="backslash"),
        pytest.param(zip_of({"./": "", "./a": "1", "/b": "2"}), {"a": b"1", "b": b"2"}, id="leading slash"),
        pytest.param(zip_of({"a/": "", "a/b": "", "a-c/": ""}), {"a/b": b"", "a-c/.keep": b""}, id="folders"),
        pytest.param(zip_of({"X": "1", "Y": "2"}).replace(b"Y", b"X"), {"X": b"1"}, id="a name twice"),
        pytest.param(zip_of({"XX": ""}).replace(b"XX", "é".encode()), {"é": b""}, id="unmarked UTF-8"),
        pytest.param(zip_of({"XX": ""}).replace(b"XX", "éa".encode("cp437")), {"éa": b""}, id="DOS name"),
        pytest.param(zip_of({"a": bytes(10240)}, zipfile.ZIP_STORED), {"a": bytes(10240)}, id="at the limit"),
    ],
)
def test_zips_as_real_tools_write_them(archive, owed):
    assert contents(archive) == owed


def test_the_executable_bit_is_kept():
    files = unzip(zip_of({with_mode("tool", 0o755): "", with_mode("data", 0o644): ""}), 10)
    assert {file.path: file.executable for file in files} == {"tool": True, "data": False}


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (SAMPLE[:-30], "not a readable zip"),
        (zip_of({"a": bytes(6000), "b": bytes(4241)}), "unpacks to 11 KB; MAX_EXTRACT_SIZE is 10"),
        (patched(zip_of({"a": bytes(10**6)}), 24, "<I", 10), "Bad CRC"),
        (patched(SAMPLE, 20, "<I", len(SAMPLE)), "overlap"),
        (patched(SAMPLE, 8, "<H", 1), "is encrypted"),
        (zip_of({"a": "1"}, zipfile.ZIP_BZIP2), "other than deflate"),
        (zip_of({with_mode("a", stat.S_IFLNK): "/etc"}), "symbolic link"),
        (zip_of({"a/../../b": ""}), "'..'"),
        (zip_of({"..\\b": ""}), "'..'"),
        (zip_of({"a": "", "a/b": ""}), "both a file and a folder"),
        (zip_of({str(n): "" for n in range(10_001)}), "more than 10000 entries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_with_its_cause(archive, cause):
    with pytest.raises(InputError, match=cause):
        unzip(archive, 10)


@given(st.dictionaries(st.integers(0, len(SAMPLE) - 1), st.integers(0, 255), max_size=6))
def test_a_damaged_zip_is_refused_or_gives_safe_files(damage):
    with suppress(InputError):
        files = unzip(bytes(damage.get(at, byte) for at, byte in enumerate(SAMPLE)), 10)
        assert all(workspace_path(file.path) == file.path for file in files)
        assert sum(len(file.content) for file in files) <= 10240


def test_a_zip_does_not_depend_on_when_it_is_made(monkeypatch):
    first = zipped({"a": b"1"})
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert zipped({"a": b"1"}) == first
