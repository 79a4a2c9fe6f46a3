"""What a learner waits for: one new source, from its request to its verdict."""

from functools import partial
from typing import Any

import aiohttp

from proxy.languages.loader import load_toolchains
from scripts.benchmarks.measure import expect, fresh, medians, report, timed
from scripts.benchmarks.workloads import CPP, PYTHON

SHARES = {"typescript": 1 / 4, "java": 2 / 3, "kotlin": 1 / 2, "scala": 1 / 2, "csharp": 1 / 2, "fsharp": 1 / 2}
"""The target for each language's time, over that of the first release."""
CPP_OPTIONS = ("-g", "-O2 -g", "-std=c++11 -O2", "-std=c++17 -O2 -Wall", "-std=gnu++20 -O2 -DONLINE_JUDGE")


async def _submit(http: aiohttp.ClientSession, source: str, stdout: str, base: str = "", **fields: Any) -> None:
    async with http.post(f"{base}/submissions?wait=true", json=fields | {"source_code": fresh(source)}) as reply:
        result = await reply.json()
    expect(result.get("stdout") == stdout or result, True)


async def waits(ours: aiohttp.ClientSession, other: aiohttp.ClientSession | None) -> None:
    """`other` is another judgeport, which takes turns with ours."""
    hello = {"python": (PYTHON, 71), "javascript": ("console.log(6*7)", 63)}
    runs = {key: partial(_submit, ours, source, "42\n", language_id=number) for key, (source, number) in hello.items()}
    took = await medians(5, **{key: timed(run, 10) for key, run in runs.items()})
    report("JavaScript hello", took["javascript"], "Python's", took["python"], 3.5)

    cpp = partial(_submit, ours, CPP, "3\n", language_id=54, stdin="2 1 2")
    took = await medians(3, **{each: timed(partial(cpp, compiler_options=each)) for each in ("", *CPP_OPTIONS)})
    for options in CPP_OPTIONS:
        report(f"New C++, {options}", took[options], "no options", took[""])

    servers = {"ours": ours, "other": other} if other else {"ours": ours}
    languages = load_toolchains().languages
    for key, most in ({"python": None, "javascript": None} | SHARES).items():
        language = languages[key]
        test, base = language.self_test, "" if language.ids else "/extra"
        fields = {"language_id": (language.ids or language.extra_ids)[0], "stdin": test.stdin}
        runs = {
            name: partial(_submit, http, test.source, test.stdout, base, **fields) for name, http in servers.items()
        }
        took = await medians(3 if most else 20, **{name: timed(run) for name, run in runs.items()})
        if other:
            report(f"A new source in {key}", took["ours"], "the other server", took["other"], most)
        else:
            print(f"{f'A new source in {key}':<44}{took['ours'] * 1000:>9.2f} ms", flush=True)
