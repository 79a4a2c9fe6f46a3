"""Each request in docs/grading.md gets the reply that is shown after it."""

import json
import re
from pathlib import Path

import pytest

GUIDE = (Path(__file__).parents[2] / "docs" / "grading.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```http\nPOST (\S+)\n\n(.*?)```\n\n```json\n(.*?)```", GUIDE, re.DOTALL)


def cut_to(shown, value):
    """The value without the fields that the guide leaves out."""
    if isinstance(shown, dict) and isinstance(value, dict):
        return {key: cut_to(shown[key], item) for key, item in value.items() if key in shown}
    if isinstance(shown, list) and isinstance(value, list) and len(shown) == len(value):
        return list(map(cut_to, shown, value))
    return value


def test_every_block_of_the_guide_is_part_of_an_example():
    assert GUIDE.count("```") == 4 * len(EXAMPLES) > 0


@pytest.mark.parametrize(("path", "body", "reply"), EXAMPLES, ids=[path for path, *_ in EXAMPLES])
async def test_an_example_gets_the_reply_shown(server, path, body, reply):
    shown = json.loads(reply)
    assert cut_to(shown, await server.call("POST", path, 422 if "code" in shown else 200, data=body)) == shown
