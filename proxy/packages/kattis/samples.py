"""What students are shown of a sample whose input and answer may be for the validator alone."""

import textwrap

from contracts.plan import KIB
from contracts.problems import Content
from proxy.packages.data import as_text
from proxy.packages.kattis.description import INTERACTION, interactions
from proxy.packages.kattis.folders import Test
from proxy.packages.settings import text_of
from proxy.packages.upload import Upload

MAX_INTERACTIONS_BYTES = 256 * KIB
LEGEND = "Your program reads the lines that follow {} and writes those that follow {}."


def shown_of(test: Test, upload: Upload) -> dict[str, Content | None]:
    if not test.case.public:
        return {}
    stem = test.case.stdin.path.removesuffix(test.case.stdin.name) + test.case.stdin.stem
    if upload.top.find(stem + INTERACTION):
        return {"stdin": None, "expected": None}
    files = {
        "stdin": upload.top.find(f"{stem}.in.statement"),
        "expected": upload.top.find(f"{stem}.ans.statement") or upload.top.find(f"{stem}.out"),
    }
    return {field: upload.data.kept(file.present(), as_text) for field, file in files.items() if file}


def for_the_statement(upload: Upload, in_tex: bool) -> str:
    """An interaction may have no input, and so cannot be shown as a case."""
    parts, room_bytes = list[str](), MAX_INTERACTIONS_BYTES
    for file in interactions(upload.top):
        if file.is_missing or file.size > room_bytes:
            upload.warn(f"{file.path!r} is not shown, as it is missing or the samples' interactions are too long")
            continue
        room_bytes -= file.size
        title, text = f"Sample interaction {len(parts) + 1}", text_of(file.read(file.size)).strip("\r\n")
        text = text.replace("\r\n", "\n")
        if in_tex:
            text = text.replace("\\end{verbatim}", "\\end {verbatim}")
            parts.append(f"\\section*{{{title}}}\n\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}")
        else:
            parts.append(f"## {title}\n\n{textwrap.indent(text, '    ')}")
    legend = LEGEND.format(*(("$<$", "$>$") if in_tex else ("`<`", "`>`")))
    return "\n\n".join([*parts, legend]) + "\n" if parts else ""
