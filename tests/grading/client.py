"""Short ways to write the grading API's requests and to read its replies."""

from tests.support.faber import metrics

BASE = "/api/v1"
PRIVATE_FIELDS = {"verdict", "public", "cpu_ms", "memory_bytes"}


async def post(server, path, expect=200, **body):
    return await server.call("POST", f"{BASE}/{path}", expect, json=body)


async def stdio(server, source, *cases, language="python", **fields):
    """A case may be a pair of stdin and expected."""
    cases = [case if isinstance(case, dict) else {"stdin": case[0], "expected": case[1]} for case in cases]
    return await post(server, "grade/stdio", language=language, source=source, cases=cases, **fields)


def signature(name, returns, /, **params):
    return {"name": name, "returns": returns, "params": [{"name": key, "type": kind} for key, kind in params.items()]}


def case(result, /, public=True, **arguments):
    return {"input": arguments, "expected": {"result": result}, "public": public}


async def function(server, source, shape, *cases, language="python", path="grade/function", **fields):
    return await post(server, path, language=language, source=source, function=shape, cases=cases, **fields)


def life(new, *calls):
    """A class's case. Each call is a method, its arguments and its result."""
    made = [{"method": method, "args": args} for method, args, _ in calls]
    return {"input": {"new": new, "calls": made}, "expected": {"result": [result for *_, result in calls]}}


async def design(server, source, shape, *cases, language="python", path="grade/function", **fields):
    return await post(server, path, language=language, source=source, cases=cases, **{"class": shape}, **fields)


async def compiles_in(server, request):
    """How many tasks really ran, beside the cases, for a request that is accepted."""
    before = await metrics(server)
    reply = await request
    after = await metrics(server)
    assert reply["verdict"] == "accepted", reply
    tasks, hits = (after[key] - before[key] for key in (("faber_tasks_total", "exited"), ("faber_cache_hits_total",)))
    return tasks - hits - len(reply["cases"])


def verdicts(reply):
    return [each["verdict"] for each in reply["cases"]]


def codes(findings):
    return [(finding["code"], finding["case"]) for finding in findings]


def as_saved_on_windows(text):
    return "\ufeff" + text.replace("    ", "\t").replace("\n", "\r\n").rstrip()
