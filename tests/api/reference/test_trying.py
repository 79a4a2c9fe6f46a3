"""The reference page's requests, sent and copied in a real browser."""

import asyncio
import json
import re

import pytest

from contracts.judge0 import Status
from proxy.api.reference.document import document_of
from proxy.api.reference.page import operations_in
from tests.support.chromium import launched, page_in
from tests.support.server import configured, environment, eventually

pytestmark = pytest.mark.all
CONFIG = """
API_KEY = "root-key"

[classes.exam]
API_KEY = "other-key"
AUTHOR_KEY = "author-clé"
AUTHN_TOKEN = "judge0-key"
AUTHN_HEADER = "X-Other"
AUTHZ_TOKEN = "privileged-key"
ENABLE_SUBMISSION_DELETE = true
"""
CANNOT_BE_SENT = {"connect", "installPackage", "removePackage"}


@pytest.fixture(scope="module")
async def keyed(tmp_path_factory):
    async with configured(tmp_path_factory.mktemp("keyed"), CONFIG) as server:
        yield server


@pytest.fixture(scope="module")
async def tab():
    async with launched() as browser, page_in(browser, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield page


@pytest.fixture
async def page(tab, keyed):
    await tab.goto(f"{keyed.url}/classes/exam/docs")
    return tab


async def press(page, name, button="Send"):
    """The heading and the text that the route then shows."""
    result = page.locator(f"#{name} .result")
    await page.locator(f"#{name} button", has_text=button).click()
    await result.locator("h4", has_text=re.compile("^(Reply|No reply)" if button == "Send" else "^Cop")).wait_for()
    return await result.locator("h4").text_content(), await result.locator("pre").text_content()


async def give_keys(page, **keys):
    for name, key in keys.items():
        await page.fill(f"dialog [name={name}]", key)
    await page.keyboard.press("Enter")


async def test_a_batch_is_sent_with_a_key_and_read_back(page):
    assert "MAX_SUBMISSION_BATCH_SIZE, which is 500" in await page.inner_text("#createBatch")
    assert (await press(page, "createBatch"))[0] == "Reply: 401 Unauthorized"
    await give_keys(page, authToken="judge0-key")
    heading, text = await press(page, "createBatch")
    assert (heading, [list(each) for each in json.loads(text)]) == ("Reply: 201 Created", [["token"], ["token"]])
    shown = json.loads(await page.text_content("#getBatch pre"))["submissions"]

    async def finished():
        read = json.loads((await press(page, "getBatch"))[1])["submissions"]
        return all(each["status"]["id"] > 2 for each in read) and read

    assert await eventually(finished) == [each | sent for each, sent in zip(shown, json.loads(text), strict=True)]
    await page.locator("#getBatch p").get_by_role("link", name="Status").click()
    meanings = await page.inner_text(":target")
    assert [each for each in Status if not re.search(rf"\n{each}\s+{re.escape(each.description)}: \w", meanings)] == []


async def test_every_example_succeeds_as_it_stands(page):
    await page.click("#createSubmission .keys")
    await give_keys(page, bearer="author-clé", authUser="privileged-key")
    await page.set_input_files("#uploadFile input", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"<u>a"})
    operations = sorted(operations_in(document_of("", "", "")), key=lambda each: each["method"] == "DELETE")
    replies = {}
    for name in (each["operationId"] for each in operations if each["operationId"] not in CANNOT_BE_SENT):
        replies[name] = await press(page, name)
    assert {name: reply for name, reply in replies.items() if not reply[0].startswith("Reply: 2")} == {}
    assert await page.locator("article form").count() == len(replies)
    assert replies["downloadFile"][1] == "<u>a"
    assert re.search(r"… and [\d,]+ more characters$", replies["openapi"][1])


async def test_a_copied_command_sends_what_is_on_screen_and_has_no_key(page, tmp_path):
    async def reply_to_copy(name, **variables):
        shown = (await press(page, name, "Copy as curl"))[1]
        assert await page.evaluate("navigator.clipboard.readText()") == shown
        assert "-key" not in shown
        shell = await asyncio.create_subprocess_exec(
            "sh", "-c", shown, env=environment(no_proxy="*", **variables), cwd=tmp_path, stdout=asyncio.subprocess.PIPE
        )
        return json.loads((await shell.communicate())[0])

    await page.click("#createSubmission .keys")
    await give_keys(page, bearer="other-key", authToken="judge0-key", authUser="privileged-key")
    text = 'it\'s "$HOME" `x` \\ é\n'
    await page.fill("#createSubmission textarea", json.dumps({"language_id": 46, "source_code": "cat", "stdin": text}))
    await page.fill("#createSubmission [name=fields]", "stdout")
    assert (await reply_to_copy("createSubmission", JUDGEPORT_KEY="judge0-key"))["stdout"] == text
    assert "meta" in await reply_to_copy("listSubmissions", JUDGEPORT_KEY="judge0-key", AUTHZ_TOKEN="privileged-key")
    (tmp_path / "it's a;b.txt").write_text("four")
    await page.set_input_files("#uploadFile input", tmp_path / "it's a;b.txt")
    assert (await reply_to_copy("uploadFile", JUDGEPORT_KEY="other-key"))["size"] == 4

    await page.evaluate("delete Navigator.prototype.clipboard")  # as on plain HTTP
    heading, command = await press(page, "health", "Copy as curl")
    assert (heading, await page.evaluate("String(getSelection())")) == ("Copy this command", command)
    await page.route("**/health", lambda route: route.abort(), times=1)
    assert (await press(page, "health"))[0] == "No reply came"
