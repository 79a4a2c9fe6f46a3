"""Code that was typed into a web form, out of the page that an export keeps it in."""

import html
import re

TAG = re.compile(r"<(/?[A-Za-z!][^\s<>/]*+)[^<>]*+>")
"""The platform has cleaned the page. `html.parser` takes minutes over one that it has not."""
REFERENCE = re.compile(r"&#?\w{1,32};")
CANVAS_INDENT = re.compile(r'(?<=<div style="width: 600px)([^>]{0,200}>)\n  ')
BLOCKS = {"p", "div", "pre", "li", "tr", "h2", "h3", "h4", "h5", "h6"}
NOT_TYPED = {"title", "style", "script", "h1"}
"""Canvas heads the page with the student's name."""


def code_in(page: str) -> str:
    """As a browser would show it, but with the blanks that start a line."""
    parts = ["", *TAG.split(CANVAS_INDENT.sub(r"\1", page, count=1))]
    pieces, is_hidden, is_verbatim = ["\n"], False, False
    for tag, text in zip(parts[::2], parts[1::2], strict=True):
        name, opens = tag.lower().removeprefix("/"), not tag.startswith("/")
        is_hidden = opens if name in NOT_TYPED else is_hidden
        is_verbatim = opens if name == "pre" else is_verbatim
        if name == "br" or (name in BLOCKS and not pieces[-1].endswith("\n")):
            pieces.append("\n")
        if not is_verbatim and "\n" in text and not text.strip(" \t\n"):
            continue
        if not is_verbatim and pieces[-1].endswith("\n"):
            text = text.removeprefix("\n")
        if text and not is_hidden:
            pieces.append(REFERENCE.sub(lambda match: html.unescape(match[0]), text).replace("\xa0", " "))
    return "".join(pieces).strip("\n") + "\n"
