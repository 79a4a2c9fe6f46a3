"""Each example in the README, the docs and the OpenAPI document gets the reply that is shown with it.

An example is a fenced block of `http`, or of `sh` or `python` that names the server, and then a block
of `json` or `text`. A JSON reply may leave out fields. A guide is followed from top to bottom, on servers that its
own commands start.
"""

import asyncio
import json
import re
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import pytest

from proxy.api.reference.document import document_of
from proxy.api.reference.page import operations_in
from proxy.settings import load, read_env_file
from proxy.settings.classes import load_classes, read_config
from tests.support.languages import LANGUAGES
from tests.support.pages import prose_of
from tests.support.server import Server, environment

ROOT = Path(__file__).parents[1]
SERVER = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):2358")
INTERPRETERS = {"sh": ("bash", "-euo", "pipefail", "-c"), "python": (sys.executable, "-c")}
PROGRESS = re.compile(r"^[\w ]+ \(\d+ s\): .*\n", re.MULTILINE)
SLOWEST_CASE = re.compile(r" +\d+( / \d+ ms) +\S+ *")


class Block(NamedTuple):
    place: str
    kind: str
    text: str


def blocks_in(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(f"{page.name}:{len(text[: match.start()].splitlines()) + 1}", *match.groups())
        for match in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    ]


def example_line(operation):
    given = {
        each["name"]: json.dumps(each["example"]).strip('"') for each in operation["parameters"] if "example" in each
    }
    path = re.sub(r"\{(\w+)\}", lambda match: given.pop(match[1]), operation["path"])
    return f"{operation['method']} {path}?{urlencode(given)}"


def blocks_in_the_reference():
    for operation in operations_in(document_of("", "", "")):
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            reply = operation["responses"][min(operation["responses"])]["content"]["application/json"]
            yield Block(operation["operationId"], "http", f"{example_line(operation)}\n\n{json.dumps(body['example'])}")
            yield Block(operation["operationId"], "json", json.dumps(reply["example"]))


def is_request(block):
    return block.kind == "http" or (block.kind in INTERPRETERS and SERVER.search(block.text))


GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = [*(block for page in PAGES for block in blocks_in(page)), *blocks_in_the_reference()]
EXAMPLES = [pytest.param(block, BLOCKS[at + 1], id=block.place) for at, block in enumerate(BLOCKS) if is_request(block)]


def cut_to(shown, value):
    """The value without the fields that the example leaves out. A token differs every time."""
    if isinstance(shown, dict) and isinstance(value, dict):
        return {key: shown[key] if key == "token" else cut_to(shown[key], value[key]) for key in value if key in shown}
    if isinstance(shown, list) and isinstance(value, list) and len(shown) == len(value):
        return list(map(cut_to, shown, value))
    return value


def readers_variables():
    variables = environment(no_proxy="*")
    return variables | {"PATH": f"{Path(sys.executable).parent}:{variables['PATH']}"}


async def output_of(kind, text, folder, variables, stderr=None):
    process = await asyncio.create_subprocess_exec(
        *(*INTERPRETERS[kind], text),
        env=variables,
        cwd=folder,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=stderr,
    )
    output = (await process.communicate())[0].decode()
    assert process.returncode == 0, output
    return output


async def reply_to(request, server, folder):
    if request.kind == "http":
        line, _, body = request.text.partition("\n\n")
        async with server.http.request(*line.split(), data=body) as reply:
            return await reply.text()
    return await output_of(request.kind, SERVER.sub(server.url, request.text), folder, readers_variables())


def check_is_shown(reply, shown):
    if shown.kind == "json":
        assert cut_to(json.loads(shown.text), json.loads(reply)) == json.loads(shown.text), reply
    else:
        assert (shown.kind, reply.rstrip()) == ("text", shown.text.rstrip()), reply


@pytest.mark.parametrize(("asked", "shown"), EXAMPLES)
async def test_an_example_gets_the_reply_shown(server, tmp_path, asked, shown):
    check_is_shown(await reply_to(asked, server, tmp_path), shown)


def without_timings(text):
    """Also without what a terminal does not keep, and the spacing that follows from a time's width."""
    text = PROGRESS.sub("", text).replace("\r\n", "\n").removeprefix("\ufeff")
    return re.sub(r" +(Slowest  Case) *", r" \1", SLOWEST_CASE.sub(r"\1", text))


@pytest.mark.all
@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
async def test_a_guide_can_be_followed(tmp_path, guide):
    """Every block is run, and prints what the next one shows, or else nothing. What it exports stays set."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "judge0.conf").write_text("REDIS_HOST=redis\nAUTHN_TOKEN=\nCPU_TIME_LIMIT=2")
    blocks, variables, server = blocks_in(guide), readers_variables(), None
    assert not re.search(r"^\n {4}\S", prose_of(guide), re.MULTILINE), "A command outside a fence is not run"
    try:
        while blocks:
            place, kind, text = blocks.pop(0)
            if text.startswith("judgeport serve"):
                if server:
                    await server.stop()
                server = Server(tmp_path, command=text.split(), PATH=variables["PATH"])
                await server.start()
                continue
            text = SERVER.sub(server.url, text) if server else text
            text += "env -0 >.exported" if kind == "sh" else ""
            output = await output_of(kind, text, tmp_path, variables, asyncio.subprocess.STDOUT)
            if kind == "sh":
                variables = dict(each.split("=", 1) for each in (tmp_path / ".exported").read_text().split("\0")[:-1])
            shown = blocks.pop(0) if blocks and blocks[0].kind not in INTERPRETERS else Block(place, "text", "")
            check_is_shown(without_timings(output), shown._replace(text=without_timings(shown.text)))
    finally:
        if server:
            await server.stop()


def test_no_request_or_reply_is_outside_an_example():
    in_examples = {block for example in EXAMPLES for block in example.values}
    talk = {block for block in BLOCKS if block.kind == "json" or re.search(r"\bcurl |judge0\.run", block.text)}
    assert talk
    assert talk <= in_examples


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [*PAGES, *GUIDES, ROOT / "CHANGELOG.md", ROOT / "examples/README.md"]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_counts_the_languages():
    assert f"| Languages | [{len(LANGUAGES)}]" in (ROOT / "README.md").read_text()


def test_the_examples_of_settings_files_load(tmp_path):
    (config,) = (block.text for block in BLOCKS if block.kind == "toml" and "classes" in tomllib.loads(block.text))
    (env_file,) = (block.text for block in BLOCKS if block.text.startswith("# judgeport.env"))
    (tmp_path / "config").write_text(config)
    (tmp_path / "env").write_text(env_file)
    assert load_classes(read_config(tmp_path / "config"))["small"].faber.memory_max == 64 * 2**20
    assert load(read_env_file(tmp_path / "env")).access.api_key == ("first-key", "second-key")


async def test_the_root_answers_as_health_checks_written_for_judge0_expect(server):
    assert "judgeport" in await server.call("GET", "/")
