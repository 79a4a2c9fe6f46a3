"""The pages of the docs, as tests read them."""

import re


def prose_of(page):
    """Its text without the fenced blocks."""
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)
