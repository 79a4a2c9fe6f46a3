"""What a solution should get, by its folder and by `submissions.yaml`."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from contracts.errors import InputError
from contracts.jobs import Verdict
from proxy.packages.programs import CRASHES, FAILS, TOO_SLOW, WRONG
from proxy.packages.settings import Settings, number_of
from proxy.packages.upload import Upload

NOTHING = frozenset[Verdict]()
VERDICTS = {"AC": frozenset({Verdict.ACCEPTED}), "WA": WRONG, "TLE": TOO_SLOW, "RTE": CRASHES}
KEYS = ("permitted", "required", "score", "language", "entrypoint", "use_for_time_limit", "authors", "model_solution")
MAX_PATTERNS = 1000
BRACES = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Expected:
    permitted: frozenset[Verdict] = FAILS
    required: frozenset[Verdict] = NOTHING
    points: tuple[float, float] | None = None
    sets_time_limit: bool | None = None
    """None leaves it to what is permitted."""
    language: str = ""
    entry: str = ""

    def and_also(self, other: "Expected") -> "Expected":
        """Of two sets of required verdicts, the narrower is checked."""
        points = [each for each in (self.points, other.points) if each]
        return Expected(
            self.permitted & other.permitted,
            min(filter(None, (other.required, self.required)), key=len, default=NOTHING),
            (max(least for least, _ in points), min(most for _, most in points)) if points else None,
            self.sets_time_limit if other.sets_time_limit is None else other.sets_time_limit,
            other.language or self.language,
            other.entry or self.entry,
        )


BY_FOLDER = {
    "accepted": Expected(NOTHING),
    "wrong_answer": Expected(WRONG, WRONG),
    "time_limit_exceeded": Expected(TOO_SLOW, TOO_SLOW),
    "run_time_error": Expected(CRASHES, CRASHES),
    "rejected": Expected(FAILS, FAILS),
    "brute_force": Expected(TOO_SLOW | CRASHES, TOO_SLOW | CRASHES),
}
IN_LEGACY = BY_FOLDER | {
    "time_limit_exceeded": Expected(TOO_SLOW | WRONG, TOO_SLOW),
    "run_time_error": Expected(FAILS, CRASHES),
}


def _verdicts(rule: Settings, key: str) -> frozenset[Verdict]:
    words = [word.upper() for word in rule.words(key)]
    if not words or not VERDICTS.keys() >= set(words):
        raise InputError(f"{rule.where(key)} should list some of: {', '.join(VERDICTS)}")
    return frozenset(verdict for word in words for verdict in VERDICTS[word])


def _over(usual: Expected, rule: Settings) -> Expected:
    expected = replace(usual, language=rule.text("language"), entry=rule.text("entrypoint"))
    if "permitted" in rule:
        expected = replace(expected, permitted=_verdicts(rule, "permitted") & FAILS)
    if "required" in rule:
        required = _verdicts(rule, "required")
        expected = replace(expected, required=NOTHING if Verdict.ACCEPTED in required else required)
    if scores := [number_of(word, rule.where("score")) for word in rule.words("score")]:
        expected = replace(expected, points=(min(scores), max(scores)))
    use = rule.choice("use_for_time_limit", "true", "false", "lower", "upper")
    return expected if use == "true" else replace(expected, sets_time_limit=use == "lower")


def _patterns(glob: str, room: int) -> list[list[str]]:
    """With its braces expanded, and each as the names of its path. Only `*` is special in these."""
    done, left = list[list[str]](), [glob]
    while left:
        if len(glob) > 500 or len(done) + len(left) > room:
            raise InputError(f"With {glob[:100]!r}, submissions.yaml has too many patterns, or one that is too long")
        if braces := BRACES.search(pattern := left.pop()):
            left += (pattern[: braces.start()] + each + pattern[braces.end() :] for each in braces[1].split(","))
        else:
            done.append(re.sub(r"[\[?]", r"[\g<0>]", pattern).strip("/").split("/"))
    return done


class Expectations:
    def __init__(self, stated: Settings, by_folder: dict[str, Expected], upload: Upload) -> None:
        self._by_folder = dict(by_folder)
        self._rules: list[tuple[list[str], Expected]] = []
        for glob in stated.values:
            rule = stated.section(glob)
            rule.warn_of_others(KEYS, upload)
            if glob in by_folder:
                self._by_folder[glob] = _over(by_folder[glob], rule)
            else:
                expected = _over(Expected(), rule)
                self._rules += ((pattern, expected) for pattern in _patterns(glob, MAX_PATTERNS - len(self._rules)))

    def of(self, folder: str, name: str) -> Expected | None:
        expected = self._by_folder.get(folder.lower())
        for pattern, rule in self._rules:
            if len(pattern) <= 2 and all(map(fnmatchcase, (folder, name), pattern)):
                expected = expected.and_also(rule) if expected else rule
        return expected
