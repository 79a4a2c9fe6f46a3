"""An author's interactor, which talks to the submission through pipes, from a sandbox of its own."""

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.jobs import Verdict
from contracts.plan import CORE_IMAGE, Joint, Outcome, Task, TaskResult
from contracts.problems import Checking, Marking
from proxy.grading.session import Session
from proxy.grading.stdio.checker import Checker, Ruled
from proxy.grading.stdio.conventions import Texts
from proxy.programs.program import Program
from proxy.programs.verdicts import failure_of

MARGIN_MS = 1000


def language_key(session: Session, checking: Checking) -> str:
    """Every image is built on `core`, so such an interactor can run wherever the submission does."""
    known = session.catalogue.by_key
    for key in checking.program.languages:
        if key in known and known[key].image == CORE_IMAGE:
            return key
    names = sorted(key for key, each in known.items() if each.image == CORE_IMAGE and each.kind in ("source", "java"))
    raise InputError(f"`interactor.language`: an interactor has to be in one of: {', '.join(names)}")


class Interactor(Checker):
    role = "interactor"

    def __init__(self, session: Session, checking: Checking, image: str = CORE_IMAGE) -> None:
        program = replace(checking.program, languages=(language_key(session, checking),))
        super().__init__(session, replace(checking, program=program))
        self.code = replace(self.code, language=replace(self.code.language, image=image))

    def _task(self, texts: Texts, arguments: tuple[str, ...], students: Task, recorded_bytes: int) -> Task:
        """It outlasts the submission, so that a dialogue without end is the submission's fault."""
        more_ms = students.limits.wall_ms + MARGIN_MS
        limits = replace(self._limits, cpu_ms=self._limits.cpu_ms + more_ms, wall_ms=self._limits.wall_ms + 2 * more_ms)
        task = self._session.task(self.code, (*self._convention.arguments, *arguments), limits)
        joint = Joint(role="host", recorded_bytes=recorded_bytes, peer_cpu_ms=students.limits.cpu_ms)
        return replace(self._convention.talking(task, texts), joint=joint)

    async def talk(
        self, code: Program, task: Task, texts: Texts, arguments: tuple[str, ...], recorded_bytes: int
    ) -> tuple[TaskResult, TaskResult]:
        """The submission's result, and the interactor's."""
        peer_cpu_ms = min(self._limits.cpu_ms, self._limits.wall_ms)
        joint = Joint(recorded_bytes=recorded_bytes, peer_cpu_ms=peer_cpu_ms, outlives=self._convention.accepting)
        own = self._task(texts, arguments, task, recorded_bytes)
        return await self._session.run_joined((code, replace(task, joint=joint)), (self.code, own))

    def decide(self, code: Program, run: TaskResult, own: TaskResult, marking: Marking) -> Ruled:
        """A submission that ran out of time was cut off by us, so whatever the interactor makes of that is no fault.
        Only one that goes on even then is at fault."""
        ruled, failure = self.ruled(own, marking), failure_of(code.language, run)
        if failure is Verdict.TIME_LIMIT and own.outlasted_peer and own.outcome is not Outcome.TIMED_OUT:
            return Ruled(failure, {}, None)
        if ruled.verdict is Verdict.JUDGE_ERROR:
            return ruled
        if ruled.verdict is Verdict.WRONG_ANSWER and not ruled.shown.get("score") and not own.outlasted_peer:
            return ruled
        return Ruled(failure, {}, None) if failure else ruled
