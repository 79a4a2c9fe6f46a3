"""Many tasks, a tenth of them abusive: every verdict is right, and nothing is left behind."""

import time

from proxy.sandbox.docker import connect
from scripts.soaks.leaks import promise_no_leak, settled
from scripts.soaks.traffic import SETTINGS, Traffic
from scripts.soaks.trial import Trial, logged_errors, serving
from tests.support import judge0 as j

WARM_UP_TASKS = 2000


async def soak(trial: Trial) -> None:
    async with connect() as docker, serving(**SETTINGS) as server:
        warm_up, traffic = Traffic(server), Traffic(server)
        await warm_up.run(lambda: warm_up.checked.total() >= min(WARM_UP_TASKS, trial.sizes.tasks / 2), trial.show)
        before = await settled(server, docker)

        started = time.monotonic()
        await traffic.run(lambda: traffic.checked.total() >= trial.sizes.tasks, trial.show)
        seconds, total = time.monotonic() - started, traffic.checked.total()

        trial.note("Tasks", f"{total:,} in {seconds:.0f} s, {total / seconds:.0f} a second")
        trial.note("Abusive tasks; requests that were hung up on", f"{traffic.abusive:,}; {traffic.hang_ups:,}")
        trial.note("By kind", ", ".join(f"{kind} {count:,}" for kind, count in traffic.checked.most_common()))
        faults = [fault for each in (warm_up, traffic) for fault in (*each.wrong, *each.unserved)]
        trial.promise_none("Every verdict is right", faults, f"{len(faults)} not")
        statuses = await traffic.stored_statuses()
        unjudged = sum(statuses[status] for status in (j.IN_QUEUE, j.PROCESSING, j.INTERNAL_ERROR))
        trial.promise("Every stored submission is judged", not unjudged, f"{unjudged} of {statuses.total():,} not")
        containers, errors = len(server.events("container_started")), logged_errors(server)
        trial.promise("One container serves throughout", containers == 1, f"{containers} started")
        trial.promise_none("The log has no error", errors, f"{len(errors)}")
        await promise_no_leak(trial, server, docker, before)
