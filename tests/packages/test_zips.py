"""The zip itself, and plain folders."""

import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.plan import MIB, Stored
from proxy.grading.stdio import texts
from proxy.packages import data
from tests.packages.building import Link, cases, kattis, read, refusal, zipped

ONE = cases("t", 1) | cases("u", 2)


def shown(files):
    return [(case.name, case.public, case.stdin, case.expected) for case in read(files).problem.cases]


def test_a_plain_folder_is_read_as_people_make_it():
    files = {
        "hw 1\\10.in": "\ufeffa\r\nb",
        "hw 1\\10.OUT": "c\r\n",
        "hw 1/2.IN": "",
        "hw 1/2.ans": "d",
        "hw 1/deep/Sample/é.in": "e\n",
        "hw 1/deep/Sample/é.ans": "f\n",
        "hw 1/.DS_Store": "x",
        "__MACOSX/hw 1/._2.in": "x",
    }
    assert shown(files) == [
        ("2", False, b"", b"d"),
        ("10", False, b"a\nb\n", b"c\n"),
        ("deep/Sample/é", True, b"e\n", b"f\n"),
    ]
    assert read(files).warnings == []
    assert "'checker.cpp'" in read(ONE | {"checker.cpp": ""}).warnings[0]


def test_a_wrapping_folder_named_sample_makes_nothing_public():
    assert [case[:2] for case in shown(cases("sample", 1))] == [("sample/1", True)]
    files = cases("sample/sample", 1) | cases("sample/secret", 2)
    assert [case[:2] for case in shown(files)] == [("sample/1", True), ("secret/2", False)]


def test_problem_json_is_handed_back():
    assert read({"a/problem.json": "{}", "a/1.in": ""}) == b"{}"


@given(st.lists(st.text("\r\na", max_size=4).map(str.encode), max_size=6), st.booleans())
def test_cleaning_in_pieces_is_that_of_a_request(pieces, marked):
    pieces = [b"\xef\xbb\xbf", *pieces] if marked else pieces
    assert b"".join(data.as_input(pieces)) == texts.as_input(b"".join(pieces))


def test_data_is_kept_in_pieces_and_once_for_all_its_links():
    kept = []

    def keep(pieces):
        kept.append([len(piece) for piece in pieces])
        return Stored(str(len(kept)), sum(kept[-1]))

    files = {"a/1.in": "1" * 3 * MIB, "a/1.ans": "2", "a/2.in": Link("1.in"), "a/2.ans": Link("../b/./1.ans")}
    read_cases = read(files | {"b": Link("a/")}, keep).problem.cases
    assert [case.name for case in read_cases] == ["a/1", "a/2", "b/1", "b/2"]
    assert {case.stdin for case in read_cases} == {Stored("2", 3 * MIB + 1)}
    assert len(kept) == 2
    assert max(kept[1]) <= MIB


def test_a_link_may_leave_the_package_for_hidden_files_of_the_zip():
    files = {"p/1.in": Link("../.shared/in"), "p/1.ans": "2", ".shared/in": "1\n"}
    assert shown(files) == [("1", False, b"1\n", b"2")]


DOUBLING = {f"d{level}/{side}": Link(f"../d{level + 1}") for level in range(40) for side in "ab"} | {"d40/x": ""}
CHAIN = {f"l{number}": Link(f"l{number + 1}") for number in range(2000)}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"../x.in": ""}, "'../x.in' has '..'"),
        ({"t\\..\\..\\x": ""}, "has '..'"),
        ({"/x.in": ""}, "'/x.in' is absolute"),
        ({"C:\\x.in": ""}, "is absolute"),
        ({"./t/1.in": ""}, "'t/1.in' is given twice"),
        ({"t/1.in/x": ""}, "goes through a file"),
        ({"t/1.ans": None}, "'t/1.ans'"),
        ({"t/1.in": None}, "'t/1.in' is missing"),
        ({"t/1.in": Link("/t/1.ans")}, "'t/1.in' is missing: it is a link"),
        ({"t/1.ans": Link("../../t/1.in")}, "'t/1.ans' is missing: it is a link"),
        ({"t/1.in": Link("1.ans"), "t/1.ans": Link("1.in")}, "is missing: it is a link"),
        ({"more": Link("../more")}, "'more' is missing"),
        ({"t/again": Link("..")}, "'t/again' is a link to a folder that it is in"),
        (CHAIN, "chain of more than 40 links"),
        (DOUBLING, "too many files, folders and links"),
        (cases("many", *range(999)), "more than 1000 cases"),
        ({"a/problem.yaml": "", "b/problem.yaml": ""}, "'a/problem.yaml' is not at the top"),
        (dict.fromkeys(ONE) | {"notes.txt": ""}, "no NAME.in"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_before_any_data_is_inflated(files, words):
    assert words in refusal(ONE | files)


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("file_size", 256 * MIB + 1, "'t/1.in' is 268435457 bytes"),
        ("file_size", 250 * MIB, "more than 2048 MiB"),
        ("flag_bits", 1, "'t/1.in' is encrypted"),
        ("compress_type", zipfile.ZIP_LZMA, "other than deflate"),
        ("compress_size", 2000, "overlap"),
    ],
)
def test_the_directory_alone_can_refuse_a_zip(field, value, words):
    assert words in refusal(zipped(cases("t", *range(1, 6)), lambda entry: setattr(entry, field, value)))


def test_a_member_that_is_longer_than_it_says_is_not_inflated_further():
    lying = zipped({"1.in": "0" * MIB, "1.ans": "0" * MIB}, lambda entry: setattr(entry, "file_size", 10))
    assert "'1.ans' cannot be read" in refusal(lying, b"".join)


def test_too_many_entries_and_what_is_no_zip_are_refused(monkeypatch):
    assert "The zip cannot be read" in refusal(b"kind: stdio")
    monkeypatch.setattr("proxy.packages.members.MAX_ENTRIES", 3)
    assert "more than 3 entries" in refusal(ONE)


def test_links_cannot_multiply_what_is_held_in_memory():
    links = {f"data/secret/2.files/{number}": Link("../../../big") for number in range(40)}
    assert "links repeat over 32 MiB" in refusal(kattis("", links | {"big": "0" * MIB}), b"".join)
    links = {f"output_validator/{number}.h": Link("../big") for number in range(40)}
    assert "come to over 32 MiB" in refusal(kattis("", links | {"big": "0" * MIB}))
