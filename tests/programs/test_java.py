import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.paths import workspace_path
from proxy.programs.java import names_of

MAIN = "public static void main(String[] args) {}"
DECOYS = st.lists(st.sampled_from(["public class No ", "package no;", "{", "}", MAIN, "'", "//", "/* "])).map("".join)


@pytest.mark.parametrize(
    ("source", "file", "main_class"),
    [
        ("", "Main", "Main"),
        ("public class Main { @ }", "Main", "Main"),
        ("public class Solution { @ }", "Solution", "Solution"),
        ("class Solution { @ }", "Main", "Solution"),
        ("public class Solution {}", "Solution", "Solution"),
        ("package a . b;\r\npublic\r\nfinal class $Ü_1<T> { @ }", "$Ü_1", "a.b.$Ü_1"),
        ("public class Solution { @ } class Main { @ }", "Solution", "Main"),
        ("class First { @ } public class Second { @ } class Main {}", "Second", "Second"),
        ("public class Library {} class Driver { @ }", "Library", "Driver"),
        ("class Outer { public class Inner {} @ }", "Main", "Outer"),
        ("public enum Day { MON; @ }", "Day", "Day"),
        ("public record Point(int x) { @ }", "Point", "Point"),
        ("public interface Shape { @ }", "Shape", "Shape"),
        ("class A { char c = '{', d = '\\'', e = '\"'; } public class B { @ }", "B", "B"),
        ('class A { String s = "\\\\", t = "\\"{"; } public class B { @ }', "B", "B"),
        ('class A { String s = """\n "" { \\""" {\n"""; } public class B { @ }', "B", "B"),
        ("record Point(int x) {} void main() {}", "Main", "Main"),
        ("public class Open { @ } /* never closed", "Open", "Open"),
        (f"public class {'A' * 300} {{ @ }}", "Main", "Main"),
    ],
)
def test_the_file_and_the_class_to_run(source, file, main_class):
    assert names_of(source.replace("@", MAIN).encode()) == (f"{file}.java", main_class)


@given(DECOYS, st.sampled_from(["// %s\n", "/* %s */", '@Note("%s")', '@Note("""\n%s\n""")']))
def test_comments_and_strings_never_count(decoy, hiding_place):
    hidden = hiding_place % decoy
    source = f"{hidden} package p; {hidden} public {hidden} class Real {{ {hidden} {MAIN} }}"
    assert names_of(source.encode()) == ("Real.java", "p.Real")


@given(st.sampled_from([b"", b"public class ", b"package "]), st.binary())
def test_any_bytes_give_a_plain_file_name_and_a_class_that_is_no_option(start, rest):
    file, main_class = names_of(start + rest)
    assert workspace_path(file) == file
    assert re.fullmatch(r"[\w$.]+", main_class)


@pytest.mark.parametrize("piece", ["/*", '"""\\', '"\\', "void ", "package a.", "class ", " ", "a"])
def test_a_huge_repetitive_source_is_got_through(piece):
    assert names_of(f"public class Big {{ {MAIN} {piece * 2_000_000}".encode()) == ("Big.java", "Big")
