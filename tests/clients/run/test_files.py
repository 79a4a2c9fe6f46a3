import codecs
import io
from pathlib import Path

import pytest

from contracts.errors import InputError
from proxy.clients.run import files
from proxy.clients.run.files import Case


@pytest.mark.parametrize(
    ("name", "key"),
    [("a.py", "python"), ("A.PY", "python"), ("a.c", "c"), ("a.b.cpp", "cpp"), ("a.CC", "cpp"), ("a.R", "r")],
)
def test_an_extension_names_its_language(name, key):
    assert files.language_of(Path(name), None, "").key == key


def test_python_with_a_library_added_is_still_what_py_means(tmp_path):
    (tmp_path / "python.toml").write_text('image.pip = ["six"]')
    assert files.language_of(Path("a.py"), None, str(tmp_path)).image == "python-custom"


@pytest.mark.parametrize(
    ("name", "language", "words"),
    [
        ("a.m", None, "a.m may be objective-c or octave. Pass --language"),
        ("a.cs", None, "a.cs may be csharp or csharp-mono. Pass --language"),
        ("Makefile", None, "The extension of Makefile is no language's. Pass --language with one of: assembly, "),
        ("a.py", "project", "No language is named project. There are: assembly, "),
    ],
)
def test_a_language_is_never_guessed(name, language, words):
    with pytest.raises(InputError, match=words):
        files.language_of(Path(name), language, "")


def cases_in(folder, contents):
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return files.read_cases(folder)[0]


def test_every_file_is_part_of_a_case_or_named_as_skipped(tmp_path):
    (tmp_path / "secret").mkdir()
    (tmp_path / "linked").symlink_to("secret")
    names = ["1.in", "1.ans", "2.in.txt", "2.ANS.TXT", "secret/2.in", "secret/2.out", "input3.txt", ".DS_Store"]
    assert [case.name for case in cases_in(tmp_path, dict.fromkeys(names, b""))] == ["1", "2", "secret/2"]
    assert files.read_cases(tmp_path)[1] == ["input3.txt", "linked"]


@pytest.mark.parametrize("text", [b"1\n2\n", b"1\n2", b"1\r\n2\r\n", b"1\r2\r", codecs.BOM_UTF8 + b"1\n2\n"])
def test_a_case_is_the_same_however_it_was_saved(tmp_path, text):
    contents = {"a.In": text, "A.OUT": text, "._a.in": b"\0", "notes.txt": b""}
    assert cases_in(tmp_path, contents) == [Case("a", b"1\n2\n", b"1\n2\n")]


def test_cases_are_in_natural_order(tmp_path):
    names = ["1", "2", "10", "a", "B2", "b10", "b10-1"]
    contents = {name + suffix: b"" for name in names for suffix in (".in", ".ans")}
    assert [case.name for case in cases_in(tmp_path, contents)] == names


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ({"notes.txt": b""}, "has no .in files"),
        ({"1.in": b""}, "1.in has no answer. Add 1.ans or 1.out"),
        ({"1.in": b"", "1.ans": b"", "2.ans": b""}, "2.ans has no input. Add 2.in"),
        ({"1.in": b"", "1.ans": b"", "1.out": b""}, "1.ans and .*1.out are both the answer"),
        ({"1.in": b"", "1.ans": "3\n".encode("utf-16")}, "1.ans has NUL bytes, as UTF-16 text does"),
    ],
)
def test_a_faulty_folder_of_cases_is_explained(tmp_path, contents, words):
    with pytest.raises(InputError, match=words):
        cases_in(tmp_path, contents)


def test_input_past_the_limit_is_refused_without_reading_it_all():
    stream = io.BytesIO(bytes(files.MAX_BYTES + 100))
    with pytest.raises(InputError, match="stdin is larger than 15 MiB"):
        files.read_stream(stream, "stdin")
    assert stream.read()
