import asyncio
import re
from pathlib import Path

README = (Path(__file__).parents[1] / "README.md").read_text()


async def test_the_first_request_gets_the_reply_that_is_shown(server):
    command, reply = re.search(r"```sh\n(.*?)```\s*```json\n(.*?)\n```", README, re.DOTALL).groups()
    curl = await asyncio.create_subprocess_shell(
        command.replace("http://127.0.0.1:2358", server.url), stdout=asyncio.subprocess.PIPE
    )
    assert (await curl.communicate())[0].decode() == reply


async def test_the_root_answers_as_health_checks_written_for_judge0_expect(server):
    assert "judgeport" in await server.call("GET", "/")
