"""The work that a load test sends. Each job's answer is its own, so a mixed-up or cached reply is a wrong one."""

import random
from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct

Expectation = Literal["accepted", "wrong_answer", "time_limit", "runtime_error"]
Language = Literal["python", "c", "cpp", "java", "javascript"]


class Limits(NamedTuple):
    cpu_ms: int
    memory_bytes: int


class Case(Struct, frozen=True):
    stdin: str
    answer: str


class Exercise(Struct, frozen=True):
    language: Language
    source: str
    cases: list[Case]
    verdict: Expectation = "accepted"
    """What a correct server says of every case, or `only` of those."""
    only: tuple[int, ...] | None = None
    user: str | None = None
    limits: Limits | None = None
    """Of a problem, which also compiles as contests do."""

    @property
    def verdicts(self) -> list[str]:
        return [self.verdict if self.only is None or at in self.only else "accepted" for at in range(len(self.cases))]


CPP = """#include <bits/stdc++.h>
using namespace std;
int main() {{
    vector<long long> values{{istream_iterator<long long>(cin), {{}}}};
    sort(values.begin(), values.end());
    cout << values.back() + {salt} << "\\n";
}}
"""
JAVA = """import java.util.*;
public class Main {{
    public static void main(String[] args) {{
        long value = new Scanner(System.in).nextLong();
        while ({endless} && value >= 0);
        System.out.println(value + {salt}L);
    }}
}}
"""
PYTHON = "value = int(input())\nwhile {endless}:\n    pass\nprint(value + {salt})\n"


def hello(chance: random.Random) -> Exercise:
    number = chance.randrange(10**9)
    return Exercise("python", "print(int(input()) + 1)", [Case(f"{number}\n", f"{number + 1}\n")])


def contest(chance: random.Random) -> Exercise:
    salt = chance.randrange(10**9)
    inputs = [[chance.randrange(10**9) for _ in range(100)] for _ in range(20)]
    cases = [Case(" ".join(map(str, values)) + "\n", f"{max(values) + salt}\n") for values in inputs]
    return Exercise("cpp", CPP.format(salt=salt), cases)


def classroom(chance: random.Random) -> Exercise:
    """Seven in ten are Python and the rest Java; a fifth are wrong, and one in twenty never ends."""
    verdicts: list[Expectation] = ["accepted", "wrong_answer", "time_limit"]
    (verdict,) = chance.choices(verdicts, [75, 20, 5])
    salt, number = chance.randrange(10**9), chance.randrange(10**9)
    cases = [Case(f"{number}\n", f"{number + salt + (verdict == 'wrong_answer')}\n")]
    if chance.random() < 0.7:
        return Exercise("python", PYTHON.format(salt=salt, endless=verdict == "time_limit"), cases, verdict)
    endless = "true" if verdict == "time_limit" else "value < 0"
    return Exercise("java", JAVA.format(salt=salt, endless=endless), cases, verdict)


SCENARIOS: dict[str, Callable[[random.Random], Exercise]] = {"hello": hello, "contest": contest, "classroom": classroom}
