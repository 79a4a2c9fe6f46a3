"""A compile here prints a fresh random word, so the words that come back count the compiles."""

import secrets

import pytest

from tests.support import judge0 as j
from tests.support.faber import INFO
from tests.support.judge0 import code, finished, project, run, submit_batch
from tests.support.server import Server

HEADER = "#include <bits/stdc++.h>\nint main() { int n; std::cin >> n; std::cout << n * n; }"


def cases(count, ending="true"):
    files = {
        "compile": f"cat /proc/sys/kernel/random/uuid; {ending} # {secrets.token_hex()}",
        "run": "cat >> seen; cat seen",
    }
    program = project(files)
    return [program | {"stdin": str(number)} for number in range(count)]


def compiles(results):
    return len({result["compile_output"] for result in results})


@pytest.fixture(scope="module")
async def uncached(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"), STEP_CACHE_MAX_BYTES=0, COUNT=2)
    try:
        yield await server.start()
    finally:
        await server.stop()


@pytest.mark.parametrize("cache", ["on", "off"])
async def test_a_batch_compiles_each_program_once_and_no_case_sees_anothers_files(server, uncached, cache):
    server = server if cache == "on" else uncached
    programs = [cases(4) for _ in range(12)]
    mixed = [case for same_number in zip(*programs, strict=True) for case in same_number]
    results = await finished(server, await submit_batch(server, mixed))
    assert [result["stdout"] for result in results] == [case["stdin"] for case in mixed]
    assert compiles(results) == 12


@pytest.mark.parametrize("cache", ["on", "off"])
async def test_a_batch_fails_to_compile_once(server, uncached, cache):
    server = server if cache == "on" else uncached
    results = await finished(server, await submit_batch(server, cases(20, "false")))
    assert {result["status_id"] for result in results} == {j.COMPILE_ERROR}
    assert compiles(results) == 1


@pytest.mark.parametrize(("cache", "ending", "owed"), [("on", "true", 1), ("on", "false", 3), ("off", "true", 3)])
async def test_one_by_one_only_a_good_compile_is_kept_and_only_by_the_cache(server, uncached, cache, ending, owed):
    assert compiles([await run(server if cache == "on" else uncached, case) for case in cases(3, ending)]) == owed


async def test_repeated_runs_compile_once_with_the_cache_off(uncached):
    before = (await uncached.call("GET", INFO))["cache"]["hits"]
    await run(uncached, cases(1)[0] | {"number_of_runs": 5})
    assert (await uncached.call("GET", INFO))["cache"]["hits"] == before + 4


async def test_cases_with_their_own_limits_share_a_cpp_compile(server):
    source = f"{HEADER} // {secrets.token_hex()}"
    batch = [code(source, j.CPP, stdin=str(n), memory_limit=64000 + n, cpu_time_limit=1 + n / 10) for n in range(20)]
    before = (await server.call("GET", INFO))["cache"]["hits"]
    results = await finished(server, await submit_batch(server, batch))
    assert [result["stdout"] for result in results] == [str(n * n) for n in range(20)]
    assert (await server.call("GET", INFO))["cache"]["hits"] == before + 19


async def test_other_options_are_another_compile(server):
    batch = [code("int main() { return N; }", j.C, compiler_options=f"-DN={n}") for n in (1, 2, 1)]
    assert [result["exit_code"] for result in await finished(server, await submit_batch(server, batch))] == [1, 2, 1]


def precompiled(listing):
    """g++ -H marks with ! the precompiled header that it used."""
    return any(line.startswith("! ") and "stdc++.h.gch" in line for line in listing.splitlines())


@pytest.mark.parametrize(
    "options",
    [
        *("", "-g", "-O3 -Wall -Wextra -pthread", "-O2 -DONLINE_JUDGE -lm", "-std=c++14 -O2"),
        *("-std=c++17", "-std=c++17 -O2", "-g -std=gnu++17 -O2", "-std=c++20", "-std=c++20 -O2"),
        *(pytest.param(f"-g -O2 -static -std={standard}", marks=pytest.mark.all) for standard in ("c++11", "gnu++20")),
    ],
)
@pytest.mark.all
async def test_the_usual_flags_use_the_precompiled_header(server, options):
    result = await run(server, code(HEADER, j.CPP, stdin="9", compiler_options=f"-H {options}"))
    assert (result["stdout"], precompiled(result["compile_output"])) == ("81", True)


async def test_other_flags_compile_without_it(server):
    result = await run(server, code(HEADER, j.CPP, stdin="9", compiler_options="-H -std=c++11"))
    assert (result["stdout"], precompiled(result["compile_output"])) == ("81", False)


async def test_fabers_plain_gpp_uses_it_too(server):
    (result,) = await server.execute({"cmd": "g++", "args": ["-H", "main.cpp"], "files": {"main.cpp": HEADER}})
    assert (result["exit_code"], precompiled(result["stderr"])) == (0, True)
