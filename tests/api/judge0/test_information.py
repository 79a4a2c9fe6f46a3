"""The routes about the server and its languages. info.json holds Judge0's replies, for their shapes."""

import json
import re
from pathlib import Path

import pytest

from tests.support import judge0 as j
from tests.support.judge0 import code, run

RECORDED = json.loads(Path(__file__).with_name("info.json").read_text())


def shape(value, key=None):
    if isinstance(value, dict) and key != "last_30_days":
        return {name: shape(each, name) for name, each in value.items()}
    return [shape(each) for each in value[:1]] if isinstance(value, list) else type(value)


@pytest.mark.parametrize("path", ["/config_info", "/workers", "/statistics"])
async def test_a_reply_has_judge0s_shape(server, path):
    await run(server, code("true"))
    assert shape(await server.call("GET", path)) == shape(RECORDED[path])


async def test_the_defaults_are_judge0s_but_for_a_few(server):
    ours = {"max_queue_size": 10_000, "max_submission_batch_size": 500, "submission_cache_duration": 0}
    assert await server.call("GET", "/config_info") == RECORDED["/config_info"] | ours | {"allow_enable_network": False}


async def test_system_info_describes_the_machine(server):
    facts = await server.call("GET", "/system_info")
    assert int(facts["CPU(s)"]) > 0
    assert re.fullmatch(r"[\d.]+Gi", facts["Mem"])


async def test_the_server_gives_judge0s_version_and_says_what_it_is(server):
    about = await server.call("GET", "/about")
    assert about.pop("version") == "1.13.1"
    assert about.keys() == {"homepage", "source_code", "maintainer"}
    for text in [*about.values(), await server.call("GET", "/isolate"), await server.call("GET", "/license")]:
        assert "judgeport" in text


async def test_statistics_count_each_catalogues_submissions(server):
    async def totals():
        return [(await server.call("GET", f"{base}/statistics"))["submissions"]["total"] for base in ("", "/extra")]

    main, extra = await totals()
    await run(server, code("true"))
    assert await totals() == [main + 1, extra]


@pytest.mark.parametrize("language_id", [71, 92, 100, 109, 113])
async def test_a_languages_name_has_the_version_that_runs(server, language_id):
    result = await run(server, code("import platform; print(platform.python_version(), end='')", language_id))
    listed = {"id": language_id, "name": f"Python ({result['stdout']})"}
    assert result["language"] == listed
    assert listed in await server.call("GET", "/languages")


async def test_archived_languages_are_listed_apart(server):
    archived = {each["id"] for each in await server.call("GET", "/languages/all") if each["is_archived"]}
    assert archived == set(range(1, 43))
    assert archived.isdisjoint(each["id"] for each in await server.call("GET", "/languages"))


async def test_extra_has_its_own_ids_and_higher_defaults(server):
    assert await server.call("GET", "/extra/version") == "1.13.1-extra"
    assert (await server.call("GET", "/extra/languages/4"))["name"].startswith("Java")
    await run(server, code("true"), 422, base="/extra")
    result = await run(server, j.project({"run": "head -c 5000000 /dev/zero > file"}), base="/extra")
    names = ("status_id", "cpu_time_limit", "wall_time_limit", "max_processes_and_or_threads", "max_file_size")
    assert [result[name] for name in names] == [j.ACCEPTED, "15.0", "20.0", 100, 5120]
