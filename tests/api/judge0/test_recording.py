"""cases.json holds exchanges recorded from Judge0 1.13.1. An `instead` is the better reply that we owe."""

import json
import re
from pathlib import Path

import pytest
from yarl import URL

from tests.support.judge0 import PROCESSING, listening
from tests.support.server import Server, eventually

GROUPS = json.loads(Path(__file__).with_name("cases.json").read_text())
SEEDS = [case for case in GROUPS["auth"]["cases"] if case["name"].startswith("index seed")]
ADMIN = {"X-Auth-Token": "key1", "X-Auth-User": "admin"}
UUID = re.compile(r"[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}")
SECONDS, MOMENT = re.compile(r"\d+\.\d+"), re.compile(r"\d{4}(-\d\d){2}T(\d\d:){2}\d\d\.\d+Z")
FORMS = {"token": UUID, "time": SECONDS, "wall_time": SECONDS, "created_at": MOMENT, "finished_at": MOMENT}
BY_TOOLCHAIN = ("memory", "compile_output", "compile_cmd", "run_cmd")
LEAST_STATUS = {"started": PROCESSING, "done": PROCESSING + 1}


def steady(value, rules, key=None):
    """The value with what varies by run or by toolchain replaced by its kind."""
    if isinstance(value, dict):
        return {name: steady(each, rules, name) for name, each in value.items()}
    if isinstance(value, list):
        return [steady(each, rules, key) for each in value]
    if key in (*BY_TOOLCHAIN, *rules.get("loose", ())):
        return type(value)
    if not isinstance(value, str):
        return type(value), value  # or else True would equal 1, and 5 equal 5.0
    if key in FORMS and FORMS[key].fullmatch(value):
        return f"a {key}"
    if key == "name":
        return value.partition(" (")[0]
    return value.replace("\n", "") if rules.get("base64") else value


def cut_to(recorded, value, only_its_keys):
    """The value with the recording's wildcards put in, and perhaps without the keys that it leaves out."""
    if isinstance(recorded, dict) and isinstance(value, dict):
        kept = {name: each for name, each in value.items() if name in recorded or not only_its_keys}
        return {name: cut_to(recorded.get(name), each, only_its_keys) for name, each in kept.items()}
    if isinstance(recorded, list) and isinstance(value, list) and len(recorded) == len(value):
        return [cut_to(*pair, only_its_keys) for pair in zip(recorded, value, strict=True)]
    return recorded if recorded == "<any>" and value else value


async def answer(server, exchange, marks):
    def filled(text):
        return re.sub(r"\{(listener|tokens?)\}", lambda match: marks[match[1]], text)

    async def ask():
        async with server.http.request(
            exchange["method"],
            URL(server.url + filled(exchange["path"]), encoded=True),
            data=filled(exchange["body"]).encode() or None,
            headers={name: filled(value) for name, value in exchange["headers"].items()},
            skip_auto_headers=("Accept", "Content-Type"),
        ) as reply:
            text = await reply.text()
        body = json.loads(text) if text and reply.content_type == "application/json" else text
        if least := LEAST_STATUS.get(exchange.get("poll")):
            shown = [each for each in body.get("submissions", [body]) if each and "status" in each]
            if reply.ok and any(each["status"]["id"] < least for each in shown):
                return None
        return reply, body

    return await eventually(ask)


async def play(server, case):
    async with listening() as listener:
        marks = {"listener": listener.url}
        for exchange in case["exchanges"]:
            reply, body = await answer(server, exchange, marks)
            if tokens := UUID.findall(str(body)):
                marks = {"token": tokens[0], "tokens": ",".join(tokens)} | marks

            owed = exchange.get("instead") or exchange["judge0"]
            assert reply.status == owed["status"], body
            for name, value in owed.get("headers", {}).items():
                assert (name in reply.headers) == (value is not None), name
            if (owed_body := owed.get("body", "")) != "":
                body = cut_to(owed_body, body, "instead" in exchange or reply.status in (400, 404, 503))
                assert steady(body, exchange) == steady(owed_body, exchange)

        if owed := case.get("callback"):
            await listener.until_called()
            assert [(call.method, call.path) for call in listener.calls] == [("PUT", owed["path"])]
            assert steady(listener.bodies(), {"base64": True}) == steady([owed["body"]], {"base64": True})


@pytest.fixture(scope="module")
async def server_of(tmp_path_factory):
    """Gives a group's server, and starts it on first use."""
    servers = {}

    async def server_of(group):
        if group not in servers:
            servers[group] = Server(tmp_path_factory.mktemp("server"), **GROUPS[group]["settings"])
            await servers[group].start()
        return servers[group]

    yield server_of
    for server in servers.values():
        await server.stop()


async def stock(server, seeds):
    """Leaves the store with only what these cases put in it."""
    for listed in (await server.call("GET", "/submissions?per_page=100&fields=token", headers=ADMIN))["submissions"]:
        await server.call("DELETE", f"/submissions/{listed['token']}?fields=token", headers=ADMIN)
    for seed in seeds:
        await play(server, seed)


@pytest.mark.parametrize(
    ("group", "case"),
    [pytest.param(name, case, id=f"{name}: {case['name']}") for name in GROUPS for case in GROUPS[name]["cases"]],
)
async def test_the_reply_is_judge0s_or_the_better_one(server_of, group, case):
    server = await server_of(group)
    if group == "auth" and case["name"].startswith("index "):  # these list the whole store
        await stock(server, [] if case["name"] == "index empty" else SEEDS)
    await play(server, case)
