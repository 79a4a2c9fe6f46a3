"""A problem's limits for one case, within the operator's maxima."""

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import CaseLimits, ProblemLimits
from contracts.languages import Language
from contracts.plan import MIB, Limits
from proxy.languages.catalogue import Names
from proxy.settings.limits import ClassLimits

STACK_BYTES = 64 * MIB
WALL_MARGIN_MS = 1000


def usual_stack_bytes(memory_bytes: int) -> int:
    """At most a quarter of the memory, so that an endless recursion overflows the stack first."""
    return min(STACK_BYTES, memory_bytes // 4)


def _given(asked: CaseLimits) -> dict[str, int]:
    return {name: value for name in CaseLimits.__struct_fields__ if (value := getattr(asked, name))}


def _limits(of_class: ClassLimits, general: dict[str, int], own: dict[str, int], field: str) -> Limits:
    given, maxima = general | own, of_class.problem_maxima
    for name, value in given.items():
        for bound in {name, "wall_ms"} if name == "cpu_ms" and "wall_ms" not in given else {name}:
            if bound in maxima and value > maxima[bound].most:
                most, setting = maxima[bound]
                raise InputError(f"`{field}.{name}` is {value}, and the most is {most}. To allow it, raise {setting}.")
    # A wall limit for all languages gives way to the margin above one language's own CPU limit.
    if "cpu_ms" in given and "wall_ms" not in (own if "cpu_ms" in own else given):
        margin_ms = min(2 * given["cpu_ms"] + WALL_MARGIN_MS, maxima["wall_ms"].most)
        given["wall_ms"] = max(margin_ms, general.get("wall_ms", 0))
    memory_bytes = given.get("memory_bytes", of_class.task.memory_bytes)
    if given.setdefault("stack_bytes", usual_stack_bytes(memory_bytes)) > memory_bytes:
        raise InputError(f"`{field}`: the stack is larger than the memory, which is {memory_bytes} bytes")
    return replace(of_class.task, **given)


class SessionLimits:
    """Every language's are checked, so that a mistake shows with the first submission."""

    def __init__(
        self, asked: ProblemLimits | None, language: Language | None, names: Names, of_class: ClassLimits
    ) -> None:
        asked = asked or ProblemLimits()
        self.given = general = _given(asked)
        self.student = _limits(of_class, {}, general, "limits")
        seen: dict[str, str] = {}
        for name, own in asked.by_language.items():
            field = f"limits.by_language.{name[:40]}"
            if not (named := names.named(name)):
                raise InputError(f"`{field}`: no language has this name")
            if seen.setdefault(named.key, name) != name:
                raise InputError(f"`{field}`: {seen[named.key]} is the same language")
            limits = _limits(of_class, general, _given(own), field)
            if language and named.key == language.key:
                self.student, self.given = limits, general | _given(own)
        self._of_class = of_class

    def of_author(self, asked: CaseLimits | None = None) -> Limits:
        """For a checker or a reference, which a tight problem must not starve."""
        usual = _limits(self._of_class, {}, _given(asked) if asked else {}, "checker.limits")
        names = CaseLimits.__struct_fields__
        return replace(usual, **{name: max(getattr(usual, name), getattr(self.student, name)) for name in names})
