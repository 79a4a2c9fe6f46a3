"""A statement's text, as its source has it."""

import re

from contracts.errors import InputError
from contracts.plan import MIB
from proxy.packages.settings import text_of
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload

MAX_BYTES = MIB // 2
MAX_TITLE_LENGTH = 200
TEX_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}\n]{0,500}\}|\\verb(\W).{0,200}?\2|\\.)|%.*")


def text_among(files: list[Entry]) -> Entry | None:
    return next((file for file in files if file.suffix in (".md", ".tex")), None)


def statement_of(files: list[Entry], upload: Upload) -> str:
    """From the first that is text. TeX's comments are left out, as an author does not expect them to be read."""
    if not (file := text_among(files)):
        if files:
            upload.warn(f"{files[0].path!r} is not used, as a statement has to be Markdown or TeX")
        return ""
    try:
        text = text_of(file.read(MAX_BYTES))
    except InputError as error:
        upload.warn(f"The statement is not used: {error}")
        return ""
    return TEX_COMMENT.sub(lambda match: match[1] or "", text) if file.suffix == ".tex" else text
