"""What DOMjudge adds: `domjudge-problem.ini`, `.timelimit`, and expected results in a solution's source."""

import re
from collections.abc import Iterable
from typing import Literal

from contracts.errors import InputError
from contracts.jobs import Verdict
from proxy.packages import settings
from proxy.packages.programs import CRASHES, TOO_LARGE, TOO_SLOW, WRONG
from proxy.packages.settings import Settings, number_of, text_of
from proxy.packages.upload import Upload

INI, TIME_LIMIT = "domjudge-problem.ini", ".timelimit"
KEYS = (
    "name timelimit points special_run special_compare special_compare_args "
    "probid short-name externalid color allow_submit allow_judge"
).split()
EXPECTED = re.compile(rb"@EXPECTED_RESULTS@:([\w ,\t-]{1,200})", re.IGNORECASE)
RESULTS = {
    **dict.fromkeys(("correct", "accepted", "ac"), frozenset({Verdict.ACCEPTED})),
    **dict.fromkeys(("wrong_answer", "no_output", "wa"), WRONG),
    **dict.fromkeys(("timelimit", "time_limit", "time_limit_exceeded", "tle"), TOO_SLOW),
    **dict.fromkeys(("run_error", "run_time_error", "runtime_error", "rte"), CRASHES),
    **dict.fromkeys(("memory_limit", "memory_limit_exceeded", "mle"), TOO_LARGE),
    **dict.fromkeys(("output_limit", "output_limit_exceeded"), frozenset({Verdict.OUTPUT_LIMIT})),
    **dict.fromkeys(("compiler_error", "compile_error"), frozenset({Verdict.COMPILE_ERROR})),
}


def ini_of(upload: Upload) -> Settings:
    file = upload.top.find(INI)
    lines = text_of(file.read(settings.MAX_BYTES)).splitlines() if file else []
    pairs = (line.split("=", 1) for line in lines if "=" in line and not line.lstrip().startswith((";", "#")))
    values = {key.strip().lower(): _unquoted(value.strip()) or None for key, value in pairs}
    ini = Settings(INI, values)
    ini.warn_of_others(KEYS, upload)
    return ini


def _unquoted(value: str) -> str:
    if value[:1] in ("'", '"'):
        return value[1:].rpartition(value[0])[0]
    return value.partition(";")[0].strip()


def check_usual(ini: Settings, script: Literal["run", "compare"]) -> None:
    """For a package that has no program of its own in that place."""
    if ini.text(key := f"special_{script}", script) != script:
        raise InputError(f"{ini.where(key)} names a program outside the package, which is not supported")


def time_limit_ms(upload: Upload, limits: Settings, ini: Settings) -> int | None:
    seconds = limits.number("time_limit", least=0.001) or ini.number("timelimit", least=0.001)
    if file := upload.top.find(TIME_LIMIT):
        own = number_of(text_of(file.read(100)).strip(), repr(TIME_LIMIT), 0.001)
        if seconds and seconds != own:
            other = limits.where("time_limit") if "time_limit" in limits else ini.where("timelimit")
            raise InputError(f"{TIME_LIMIT!r} is {own:g} seconds, and {other} is {seconds:g}")
        seconds = own
    return round(seconds * 1000) or None


def expected_of(folder: str, sources: Iterable[bytes]) -> tuple[str, frozenset[Verdict]] | None:
    """The author's words, and the verdicts of which a solution should get one."""
    said = next((match[1].decode().strip() for match in map(EXPECTED.search, sources) if match), folder)
    words = [word.strip().lower().replace("-", "_") for word in said.split(",")]
    if not all(word in RESULTS for word in words):
        return None
    return said, frozenset(verdict for word in words for verdict in RESULTS[word])
