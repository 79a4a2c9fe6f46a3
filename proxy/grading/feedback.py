"""Why a program failed, in plain words, and its runtime's report with nothing in it but what is the student's."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from contracts.jobs import Verdict
from contracts.signals import SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGTRAP

NEVER = "(?!)"
LONGEST_REPEAT = 12
SEARCHED = 32 * 1024
"""Of each end of a report, once it is folded."""
MAX_SUMMARY = 300

SIGNALS = {
    SIGSEGV: "SIGSEGV (a segmentation fault). That usually means a null pointer, an index out of bounds, recursion "
    "that went too deep, or a function that ended without its `return`",
    SIGFPE: "SIGFPE (an arithmetic error). That usually means an integer division or remainder by zero",
    SIGABRT: "SIGABRT (it aborted). That usually means a failed assertion, an uncaught exception, or memory that was "
    "freed twice or overwritten",
    SIGILL: "SIGILL (an illegal instruction). That usually means a failed safety check, a division by zero, or a "
    "function that ended without returning a value",
    SIGTRAP: "SIGTRAP (a trap). That usually means a failed safety check, such as for an overflow or a null",
    SIGBUS: "SIGBUS (a bus error). That usually means a bad pointer",
    SIGKILL: "SIGKILL",
}
LIMITS = {
    Verdict.TIME_LIMIT: "The program passed its time limit. Look for a loop that never ends, or a faster algorithm.",
    Verdict.MEMORY_LIMIT: "The program passed its memory limit. Look for a collection or a recursion that never stops "
    "growing.",
    Verdict.OUTPUT_LIMIT: "The program wrote more than its output limit. Look for a loop that never stops printing.",
    Verdict.RESTRICTED_FUNCTION: "The program made a system call that is not allowed here, as by starting a process.",
}
RECURSION = "The recursion went too deep{}, and the stack overflowed. Look for a base case that is never reached."
UNLIKE_THE_CLASS = re.compile(r"^The source lacks the starter's (?:class|constructor|method)\b", re.MULTILINE)

FENCE = re.compile(r"[ \t]*+(?:```++|~~~++)[ \t]*+[\w+#.-]*+[ \t]*+$", re.MULTILINE)
NOT_CODE = re.compile(
    rf"(?P<fence>^{FENCE.pattern})"
    r"""| /\*.*?(?:\*/|\Z) | "{3}.*?(?:"{3}|\Z) | '{3}.*?(?:'{3}|\Z) | `[^`]*+`? | (?://|\#(?!include)|--\ )[^\n]*+
    | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'?
    | (?P<look_alike>[\u2018\u2019\u201c-\u201e\u2013\u2014\u2212\xa0\u200b])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
"""What is no code in any language, and around it comments and strings, as most languages write them."""


class Patterns(Struct, frozen=True, forbid_unknown_fields=True):
    """feedback.toml; resolvers/README.md describes it."""

    error: str = NEVER
    line: str = NEVER
    innermost: Literal["first", "last"] = "first"
    stack_overflow: str = NEVER
    compile_error: str = r"^{file}\D{1,7}\d++\b.*?\b[Ee]rror\b(?:\[\w+\]| \w+(?=:))?:? *+(.*)"
    compile_line: str = r"^{file}\D{1,7}(\d{1,9})\b.*?\b[Ee]rror\b"
    hints: dict[str, str] = {}
    hide: tuple[str, ...] = ()


class Source(Struct, frozen=True):
    """The student's code, as a report may refer to it."""

    text: str
    file: str
    patterns: Patterns
    function: str = ""
    methods: tuple[str, ...] = ()
    """With any, `function` is the name of their class."""

    def compiled(self, pattern: str) -> re.Pattern[str]:
        return re.compile(pattern.replace("{file}", re.escape(self.file)), re.MULTILINE)

    def found(self, pattern: str, report: str, last: bool = False) -> list[str]:
        """The group that took part in each match, the innermost first."""
        groups = [match[match.lastindex or 0] for match in self.compiled(pattern).finditer(report)]
        return groups[::-1] if last else groups

    def lines(self, pattern: str, report: str, last: bool = False) -> list[int]:
        count = self.text.count("\n") + 1
        return [line for line in map(int, self.found(pattern, report, last)) if line <= count]


def _place(lines: list[int]) -> str:
    return f" on line {lines[0]}" if lines else ""


def _repeat(lines: list[str], at: int) -> tuple[int, int]:
    """The size of the block that starts here, and how many times it stands in a row, if that is many."""
    for size in range(1, min(LONGEST_REPEAT, (len(lines) - at) // 4) + 1):
        block, times = lines[at : at + size], 1
        while lines[at + times * size : at + (times + 1) * size] == block:
            times += 1
        if times >= 4 and times * size >= 8:
            return size, times
    return 1, 1


def folded(report: str) -> str:
    lines, kept, at = report.split("\n"), [], 0
    while at < len(lines):
        size, times = _repeat(lines, at)
        kept += lines[at : at + size]
        if times > 1:
            what = "line above repeats" if size == 1 else f"{size} lines above repeat"
            kept.append(f"[The {what} {times - 1} more times]")
        at += size * times
    return "\n".join(kept)


def cleaned(report: str, source: Source) -> str:
    for pattern in source.patterns.hide:
        report = source.compiled(pattern).sub("", report)
    return folded(report)


def _ends(report: str) -> str:
    return report if len(report) <= 2 * SEARCHED else f"{report[:SEARCHED]}\n{report[-SEARCHED:]}"


def _outside_code(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    line, counted = 1, 0
    for match in NOT_CODE.finditer(text):
        if match.lastgroup:
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            yield line, match


def pasted(text: str, failed_to_parse: bool, error_lines: Collection[int] = ()) -> str | None:
    """What a chat or a word processor did to the source. A look-alike on a line with no error is harmless, as it is
    in a pattern or in a kind of comment that NOT_CODE does not know."""
    lines, blamed = text.strip().split("\n"), set(error_lines)
    outside = _outside_code(text if failed_to_parse else "")
    suspects = ((line, match) for line, match in outside if match.lastgroup == "fence" or not blamed or line in blamed)
    line, match = next(suspects, (0, None))
    if FENCE.fullmatch(lines[0]) or FENCE.fullmatch(lines[-1]) or (match and match.lastgroup == "fence"):
        return "The source has a Markdown fence in it. Remove the ``` lines, and any text outside them."
    if not match:
        return None
    name = unicodedata.name(match[0]).lower()
    if "quotation" in name:
        return f"Line {line} has curly quotes ({match[0]}), as a word processor types them. Retype them as \" or '."
    return (
        f"Line {line} has a {name} (U+{ord(match[0]):04X}), which is not the character that it looks like. Retype it."
    )


def _unlike_the_class(source: Source) -> str:
    words = set(re.findall(r"\w+", source.text))
    if source.function not in words:
        return f"There is no class named {source.function}."
    if missing := [name for name in source.methods if name not in words]:
        return f"The class {source.function} has no method named {missing[0]}."
    return f"The class {source.function} must have the public constructor and methods that the starter has."


def _hint(report: str, source: Source) -> str | None:
    if source.methods and UNLIKE_THE_CLASS.search(report):
        return _unlike_the_class(source)
    names = f"(?:{'|'.join((source.function or NEVER, *source.methods))})"
    for pattern, sentence in source.patterns.hints.items():
        if source.compiled(pattern.replace("{name}", names)).search(report):
            if source.methods and "{name}" in sentence:
                return _unlike_the_class(source)
            return sentence.replace("{name}", source.function)
    return None


def _summary(pattern: str, report: str, source: Source, last: bool = False) -> str:
    return re.sub(r"\n\s*", " ", next(iter(source.found(pattern, report, last)), "").strip())[:MAX_SUMMARY]


def of_compile(output: str, source: Source) -> tuple[str, str]:
    """The compiler's output as it is shown, and the message."""
    report, shown, patterns = _ends(output), cleaned(output, source), source.patterns
    lines = source.lines(patterns.compile_line, report)
    place, summary = _place(lines), _summary(patterns.compile_error, report, source)
    first_error = f" The first error{place and ' is'}{place}: {summary}" if summary else ""
    message = pasted(source.text, failed_to_parse=True, error_lines=lines) or _hint(report, source)
    message = message or f"The source does not compile.{first_error}"
    return shown if shown.strip() else message, message


def of_run(verdict: Verdict, stderr: str, exit_code: int, signal: int | None, source: Source) -> tuple[str, str | None]:
    """stderr as it is shown, and the message, if there is one to give without knowing the answer."""
    if verdict in (Verdict.ACCEPTED, Verdict.JUDGE_ERROR):
        return stderr, None
    if verdict is Verdict.WRONG_ANSWER:
        return stderr, pasted(source.text, failed_to_parse=False)
    report, shown, patterns = _ends(stderr), cleaned(stderr, source), source.patterns
    last = patterns.innermost == "last"
    lines = source.lines(patterns.line, report, last)
    place = _place(lines)
    if source.compiled(patterns.stack_overflow).search(report):
        return shown, RECURSION.format(place)
    if verdict in LIMITS:
        return shown, LIMITS[verdict]
    if cause := pasted(source.text, failed_to_parse=bool(stderr), error_lines=lines) or _hint(report, source):
        return shown, cause
    if summary := _summary(patterns.error, report, source, last):
        return shown, f"The program stopped with an error{place}: {summary}"
    if signal:
        return shown, f"The program was ended{place} by {SIGNALS.get(signal, f'signal {signal}')}."
    return shown, f"The program exited with code {exit_code}{place}, and not with 0." if exit_code else None
