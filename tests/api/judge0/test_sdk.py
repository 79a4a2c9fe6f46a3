"""Judge0's official SDK. Every call names its client and language: without them it sends code to Judge0's cloud."""

import asyncio

import judge0
import pytest
from judge0 import Client, File, Filesystem, Status, Submission


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
async def client(server):
    return await asyncio.to_thread(Client, server.url)


async def run(client, **arguments):
    assert isinstance(client, Client)
    return await asyncio.to_thread(judge0.run, client=client, **arguments)


async def test_a_run(client):
    result = await run(client, source_code="print(input() * 2)", stdin="né", language=judge0.PYTHON)
    assert (result.status, result.stdout, result.exit_code) == (Status.ACCEPTED, "néné\n", 0)
    assert result.created_at <= result.finished_at
    assert result.memory > 0


async def test_test_cases(client):
    source = '#include <stdio.h>\nint main() { int n; scanf("%d", &n); printf("%d\\n", 12 / n); }'
    cases = [("3", "4"), ("4", "4"), ("6", "2")]
    results = await run(client, source_code=source, language=judge0.C, test_cases=cases)
    assert [result.status for result in results] == [Status.ACCEPTED, Status.WRONG_ANSWER, Status.ACCEPTED]


async def test_a_batch(client):
    submissions = [
        Submission(source_code="console.log(1)", language=judge0.JAVASCRIPT),
        Submission(source_code="echo 2; exit 5", language=judge0.BASH),
        Submission(source_code="int main() { three }", language=judge0.CPP),
    ]
    results = await run(client, submissions=submissions)
    assert [(result.status, result.stdout) for result in results] == [
        (Status.ACCEPTED, "1\n"),
        (Status.RUNTIME_ERROR_NZEC, "2\n"),
        (Status.COMPILATION_ERROR, None),
    ]
    assert "three" in results[2].compile_output


async def test_additional_files(client):
    files = Filesystem(content=[File(name="data/n.txt", content="21"), File(name="two.py", content="TWO = 2")])
    source = "from two import TWO\nprint(TWO * int(open('data/n.txt').read()))"
    result = await run(client, source_code=source, language=judge0.PYTHON, additional_files=files)
    assert (result.status, result.stdout) == (Status.ACCEPTED, "42\n")


async def test_extra_ce(server):
    client = await asyncio.to_thread(Client, f"{server.url}/extra")
    source = "class Main { public static void main(String[] a) { System.out.println(7); } }"
    result = await run(client, source_code=source, language=judge0.JAVA)
    assert (client.version, result.stdout, result.cpu_time_limit) == ("1.13.1-extra", "7\n", 15)
