"""What the readers of one package share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from contracts.plan import MIB
from contracts.problems import Case
from proxy.languages.catalogue import Names
from proxy.packages.data import Data
from proxy.packages.tree import Entry
from proxy.settings.limits import Maximum

MAX_WARNINGS = 100
OUTPUT_BYTES = 8 * MIB


@dataclass(frozen=True)
class Upload:
    top: Entry
    data: Data
    names: Names
    maxima: Mapping[str, Maximum]
    warnings: list[str] = field(default_factory=list)

    def warn(self, warning: str) -> None:
        if len(self.warnings) < MAX_WARNINGS and warning[:1000] not in self.warnings:
            self.warnings.append(warning[:1000])

    def usual(self, name: str, usual: int, what: str) -> int:
        """A limit that the package leaves to the system, within the operator's maximum."""
        most, setting = self.maxima[name]
        if usual > most:
            unit, scale = ("s", 1000) if name.endswith("_ms") else ("MiB", MIB)
            self.warn(f"{what} is {most / scale:g} {unit}, the most that {setting} allows. {usual / scale:g} is usual.")
        return min(usual, most)

    def output_bytes(self, cases: Iterable[Case[Entry]]) -> int | None:
        """For a package that states no limit. With None, the grader makes room for each case's answer."""
        most = self.maxima["output_bytes"].most
        longest_answer_bytes = max((case.expected.size for case in cases if case.expected), default=0)
        if longest_answer_bytes * 1.25 > most:
            return None
        return max(self.usual("output_bytes", OUTPUT_BYTES, "The output limit"), min(2 * longest_answer_bytes, most))
