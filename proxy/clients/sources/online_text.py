"""Code that was typed into a web form, out of the page that an export keeps it in."""

import re
from html.parser import HTMLParser

BLOCKS = {"p", "div", "pre", "li", "tr", "h2", "h3", "h4", "h5", "h6"}
NOT_TYPED = {"title", "style", "script", "h1"}
"""Canvas heads the page with the student's name. Neither editor offers an `h1`."""


class _Text(HTMLParser):
    """As a browser would show it, but with the blanks that start a line."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self._hidden = self._is_verbatim = False

    def _edge(self, tag: str, opens: bool) -> None:
        if tag in NOT_TYPED:
            self._hidden = opens
        elif tag == "pre":
            self._is_verbatim = opens
        if (tag == "br" and opens) or (tag in BLOCKS and not self.pieces[-1].endswith("\n")):
            self.pieces.append("\n")

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._edge(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        self._edge(tag, opens=False)

    def handle_data(self, data: str) -> None:
        if not self._is_verbatim:
            data = "" if "\n" in data and not data.strip(" \t\n") else data
            data = data.removeprefix("\n") if self.pieces[-1].endswith("\n") else data
        if data and not self._hidden:
            self.pieces.append(data.replace("\xa0", " "))


def code_in(page: str) -> str:
    parser = _Text()
    parser.feed(re.sub(r"(<div style=\"width: 600px[^>]{0,200}>)\n  ", r"\1", page, count=1))  # Canvas's own indent
    parser.close()
    return "".join(parser.pieces).strip("\n") + "\n"
