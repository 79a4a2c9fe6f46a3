"""From a class's files to each student's program, or the reason that there is none."""

import codecs
import io
import os
import stat
import unicodedata
import zipfile
from contextlib import ExitStack

import pytest

from contracts.errors import InputError
from proxy.clients.marking.students import students_in
from proxy.clients.sources import online_text, programs
from proxy.clients.sources.languages import Languages

LANGUAGES = Languages("")
CODE = "print(1)\n"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def written(folder, files):
    for name, content in files.items():
        (folder / name if name.endswith("/") else (folder / name).parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def found_in(*sources, taken=(), known_by=""):
    """Each student's program, or the reason."""
    found = {}
    with ExitStack() as stack:
        for student in students_in(sources, frozenset(), LANGUAGES.is_source, stack):
            try:
                found[student.name] = programs.program_of(student.files, student.pages, LANGUAGES, taken, known_by)
            except InputError as error:
                found[student.name] = str(error)
    return found


def paths_in(*sources, **asked):
    found = found_in(*sources, **asked)
    return {name: each if isinstance(each, str) else sorted(each.files) for name, each in found.items()}


@pytest.fixture(params=["folder", "zip", "wrapped", "zip in a zip"])
def export(request, tmp_path):
    def export(files):
        if request.param == "folder":
            return written(tmp_path / "class", files)
        wrapped = {f"Week 1/{name}": content for name, content in files.items()} | {"__MACOSX/._Week 1": b"\0"}
        content = {"zip": files, "wrapped": wrapped, "zip in a zip": {"inner.zip": zipped(files)}}[request.param]
        return written(tmp_path, {"class.ZIP": zipped(content)}) / "class.ZIP"

    return export


def test_moodle(export):
    files = {
        "Ann Lee_11_assignsubmission_file_/sum.py": CODE,
        "Ann Lee_11_assignsubmission_file_/report.pdf": b"%PDF",
        "Ann Lee_11_assignsubmission_onlinetext_/onlinetext.html": "<p>See my file</p>",
        "Ann Lee_12_assignsubmission_file/Main.JAVA": CODE,
        "Ann Lee_12_assignsubmission_file/Main.class": b"\xca\xfe",
        "李 雷_13_assignsubmission_file_main.c": CODE,
        "李 雷_13_assignsubmission_file_my_sum.h": CODE,
        unicodedata.normalize("NFD", "Émile_14_assignsubmission_file_/work.zip"): zipped({"work\\a.py": CODE}),
        ". Sukarno_15_assignsubmission_file_/a.py.txt": CODE,
        "Default group_assignsubmission_file/a.py": CODE,
        "Zed_16_assignsubmission_onlinetext_onlinetext.html": "<p>print(1)</p>",
        "محمد_17_assignsubmission_file_/": "",
        ".DS_Store": b"\0",
        "Thumbs.db": b"\0",
    }
    assert list(paths_in(export(files)).items()) == [
        (". Sukarno", ["a.py"]),
        ("Ann Lee (11)", ["sum.py"]),
        ("Ann Lee (12)", ["Main.JAVA"]),
        ("Default group", ["a.py"]),
        ("Émile", ["a.py"]),
        ("Zed", "Nothing tells the language of the online text. Pass --language"),
        ("محمد", "There are no files"),
        ("李 雷", ["main.c", "my_sum.h"]),
    ]


def test_canvas(export):
    files = {
        "leeann_LATE_123_456_Main-1.java": CODE,
        "leeann_LATE_123_457_Sum-12.java": CODE,
        "leeann_124_458_lab_1_2_a.py": CODE,
        "иванов_125_459_a-1.py": CODE,
        "иванов_125_460_a-2.py": CODE,
        "group_a_126_461_hw.zip": zipped({"hw/main.py": CODE}),
        "anon_Ab3xZ_462_a.py": CODE,
        "LATE_anon_Qq111_463_a.py": CODE,
        "poe_127_link.html": "<a>",
    }
    assert paths_in(export(files)) == {
        "leeann (123)": ["Main.java", "Sum.java"],
        "leeann (124)": ["lab_1_2_a.py"],
        "иванов": ["a-1.py", "a-2.py"],
        "group_a": ["main.py"],
        "anon_Ab3xZ": ["a.py"],
        "anon_Qq111": ["a.py"],
        "poe": "There is no source file, only 'link.html'",
    }


def test_a_teachers_own_names(export):
    files = dict.fromkeys(["j.smith.py", "j.smith.pdf", "b.c", "b.h", "s10/x.py", "s2/src/x.py"], CODE)
    files |= dict.fromkeys(["cs_101_2030_ann.py", "cs_101_2030_bob.py"], CODE)
    files |= {"zoe.zip": zipped({"a.py": CODE}), "empty/": "", "r.tar.gz": b"\0"}
    assert list(paths_in(export(files)).items()) == [
        ("b", ["b.c", "b.h"]),
        ("cs_101_2030_ann", ["cs_101_2030_ann.py"]),
        ("cs_101_2030_bob", ["cs_101_2030_bob.py"]),
        ("empty", "There are no files"),
        ("j.smith", ["j.smith.py"]),
        ("r", "r.tar.gz is not a zip, and no other archive is opened. Unpack it"),
        ("s2", ["x.py"]),
        ("s10", ["x.py"]),
        ("zoe", ["a.py"]),
    ]


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["ann/a.py"], ["ann"]),
        (["ann/main.py", "ann/b.py"], ["ann"]),
        (["ann_1_2_a.py"], ["ann"]),
        (["j.jones.txt", "j.smith.txt", "j.py", "kim.c.txt", "kim.pdf"], ["j", "j.jones", "j.smith", "kim"]),
        (["o'neil--ann_late_1_2_a.py", "2030_1_bob.py", "2030_2_cy.py"], ["2030_1_bob", "2030_2_cy", "o'neil--ann"]),
        (["all/ann.py", "all/solution.py", "all/index.html"], ["ann", "index", "solution"]),
        (["A/ann_1_2_a.py", "A/bob_3_4_a.py", "B/Cy_5_assignsubmission_file_/a.py"], ["ann", "bob", "Cy"]),
        (["ann/hw_1_2_a.py", "bob/hw_1_2_a.py"], ["ann", "bob"]),
        (["ann/hw_1_2_a.py", "ann/hw_2_1_a.py", "bob/a.py"], ["ann", "bob"]),
    ],
)
def test_a_folder_of_students_is_told_from_a_students_folder(export, files, names):
    assert list(found_in(export(dict.fromkeys(files, CODE)))) == names


def test_several_sources_and_students_of_one_name(tmp_path, monkeypatch):
    files = ["a/ann.py", "a/ann.c", "b/Ann/x.py", "b/bob.py", "cy.py", "di_1_2_main.py", "di_1_3_b.py"]
    monkeypatch.chdir(written(tmp_path, dict.fromkeys(files, CODE) | {"none/": ""}))
    sources = [path.relative_to(tmp_path) for path in sorted(tmp_path.iterdir())]
    found = paths_in(*sources, sources[0])
    assert list(found) == ["ann (a/ann.c)", "ann (a/ann.py)", "Ann (b/Ann)", "bob", "cy", "di", "none"]
    assert found["di"] == ["b.py", "main.py"]
    with pytest.raises(InputError, match="There is nothing to grade in none"):
        found_in(sources[-1])


def one(tmp_path, files, **asked):
    return found_in(written(tmp_path, {f"ann/{name}": each for name, each in files.items()} | {"b/": ""}), **asked)[
        "ann"
    ]


@pytest.mark.parametrize(
    ("files", "taken", "languages", "paths"),
    [
        ("A.PY run.sh __pycache__/a.pyc .git/x.c", (), "python", "A.PY run.sh"),
        ("p/main.py p/in.txt p/env/pyvenv.cfg p/env/x.py README.md", (), "python", "in.txt main.py"),
        ("main.cpp old.c build/CMakeCache.txt build/id.cpp", (), "cpp", "main.cpp old.c"),
        ("MAIN.C", (), "c", "MAIN.C"),
        ("a.cs obj/project.assets.json obj/b.cs", (), "csharp csharp-mono", "a.cs"),
        ("a.py", ("c", "pypy"), "pypy", "a.py"),
        ("stack.H notes.pdf", ("cpp",), "cpp", "stack.H"),
        ("p/src/a.c p/include/a.h", (), "c", "include/a.h src/a.c"),
        ("notes.txt p/in.txt p/src/a.py", (), "python", "a.py in.txt notes.txt"),
        ("a.m", ("octave",), "octave", "a.m"),
        ("answer.txt README.txt", ("c",), "c", "main.c"),
    ],
)
def test_the_language_and_the_files(tmp_path, files, taken, languages, paths):
    program = one(tmp_path, dict.fromkeys(files.split(), CODE), taken=taken)
    assert (list(program.languages), sorted(program.files)) == (languages.split(), paths.split())


@pytest.mark.parametrize(
    ("files", "known_by", "paths"),
    [
        ({"hw/shop/cart.py": CODE}, "from shop.cart import Cart", ["shop/cart.py"]),
        ({"p/src/a.py": "open('src/in.txt')"}, "", ["src/a.py"]),
        ({"stack/stack.py": CODE}, "from stack import Stack", ["stack.py"]),
        ({"src/shop/Cart.java": "package shop;"}, "", ["shop/Cart.java"]),
    ],
)
def test_a_package_keeps_its_folder(tmp_path, files, known_by, paths):
    assert list(one(tmp_path, files, known_by=known_by).files) == paths


def encrypted():
    content = bytearray(zipped({"a.py": CODE}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


def nested(depth):
    return {"a.zip": zipped(nested(depth - 1))} if depth else {"a.py": CODE}


def link():
    entry = zipfile.ZipInfo("a.py")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({entry: "../b.py"})


REASONS = [
    ({"a.py": " \r\n"}, "a.py is empty"),
    ({"a.py": CODE.encode("utf-16")}, "a.py has NUL bytes, as UTF-16 text does. Save it as UTF-8"),
    ({"a.py": CODE, "A.java": CODE}, "There are sources in Java and Python: 'A.java', 'a.py'"),
    ({"a.m": CODE}, "a.m may be objective-c or octave. Pass --language"),
    ({"a.pdf": b"%PDF", "A.class": b""}, "There is no source file, only 'A.class', 'a.pdf'"),
    ({"a.zip": zipped({"a.py": CODE})[:-30]}, "a.zip cannot be read: it is damaged"),
    ({"a.zip": zipped({"a.py": CODE * 9}).replace(b"a.py", b"b.py", 1)}, "a.py cannot be read: it is damaged"),
    ({"a.zip": encrypted()}, "a.py is encrypted"),
    ({"a.zip": link()}, "a.py is a link"),
    ({"a.zip": zipped({"../../a.py": CODE})}, "../../a.py is a path that leaves its zip"),
    ({"a.zip": zipped({"a.py": CODE, "/a.py": CODE})}, "There are two files named a/a.py"),
    (nested(5), "a.zip is within 4 other zips"),
    ({"a.zip": zipped({"a.py": bytes(2**21)})}, "a.py is larger than 1 MiB"),
    ({"a.zip": zipped({f"{n}.py": "#" * 2**20 for n in range(5)})}, "the program is larger than 4 MiB"),
    ({"a.zip": zipped({f"{n}.py": CODE for n in range(1001)})}, "There are 1001 files, and a program may have 1000"),
    ({"a.zip": zipped({"d/" * 5000 + "a.py": CODE})}, "folders more than 40 deep"),
    ({"a.zip": b"PK\x01\x02" * 30_001}, "a.zip has more than 30000 entries"),
]


@pytest.mark.parametrize(("files", "reason"), REASONS, ids=[reason for _, reason in REASONS])
def test_what_cannot_be_graded_has_a_reason(tmp_path, files, reason):
    assert reason in one(tmp_path, files)


def test_zips_are_bounded_together(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "MAX_ZIP_BYTES", 2**20)
    big = zipped({"a.py": CODE, "noise": os.urandom(600_000)})
    assert one(tmp_path, {"a.zip": big, "b.zip": big}) == "The zips are larger than 1 MiB together"


def test_no_link_on_disk_is_followed_and_no_pipe_is_opened(tmp_path):
    folder = written(tmp_path, {"key/right.py": CODE, "class/cy/a.py": CODE, "class/bob/": ""}) / "class"
    for name, target in {"ann": "../key", "bob/a.py": "../../key/right.py", "cy/d": "../../key/right.py"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "di.py")
    found = found_in(folder)
    assert (found["cy"].files, found.pop("cy").notes) == (
        {"a.py": CODE},
        ["d is a link, and links are not followed, so it is left out"],
    )
    assert found == {
        "ann": "ann is a link, and links are not followed",
        "bob": "a.py is a link, and links are not followed",
        "di": "di.py is not a file or a folder",
    }


def test_a_source_is_the_same_however_it_was_saved_and_a_loss_is_noted(tmp_path):
    files = {"a.py": codecs.BOM_UTF8 + b"1\r\n2\r\n", "b.py": b"1\r2\r", "c.py": b"# \xe9\n", "x.zip": b"PK"}
    program = one(tmp_path, files | nested(4))
    assert (program.files["a.py"], program.files["b.py"], program.files["a/a/a/a/a.py"]) == ("1\n2\n", "1\n2\n", CODE)
    assert [note[:20] for note in program.notes] == ["x.zip cannot be read", "c.py is not UTF-8, s"]


CANVAS_PAGE = """<html><head><title>Sum: Ann</title></head>\n<body>\n<h1>Sum: Ann</h1>
<div style="width: 600px; margin: 20px auto;">\n  {}\n</div>\n</body></html>"""


@pytest.mark.parametrize("page", ["<!DOCTYPE html><html><body>{}</body></html>", CANVAS_PAGE])
@pytest.mark.parametrize(
    "typed",
    [
        "<p>if a &lt; b:</p>\n<p>&nbsp; &nbsp; c()</p>",
        "<div>if a &lt; b:<br />\n&nbsp;&nbsp;&nbsp;&nbsp;<span>c</span>()</div>",
        "<pre><code><b>if</b> a &lt; b:\n    c()\n</code></pre>",
        "if a &lt; b:<br>    c()",
    ],
)
def test_online_text_keeps_its_lines_and_their_indents(page, typed):
    assert online_text.code_in(page.format(typed)) == "if a < b:\n    c()\n"


@pytest.mark.parametrize("page", ["<a " * 300_000, "<![x" * 200_000, "&#" + "9" * 5000 + ";"], ids=len)
def test_what_is_not_markup_stays_as_it_was_typed(page):
    assert online_text.code_in(page) == page + "\n"


def test_two_sources_that_notepad_saved_under_one_name_are_two_students(export):
    assert list(paths_in(export({"ann.c.txt": CODE, "ann.py.TXT": CODE})).values()) == [["ann.c"], ["ann.py"]]
