"""A course's deadline: one problem, and all its submissions at once."""

import math
import random
from string import Template
from typing import Any

from proxy.clients.load.scenarios import Case, Exercise, Expectation, Language, Limits

MODULUS = 1_000_003
LIMITS = Limits(cpu_ms=500, memory_bytes=256 * 2**20)
SMALL_CASES, LARGE_CASES = 8, 2
LANGUAGES: dict[Language, int] = {"python": 50, "cpp": 20, "java": 15, "c": 10, "javascript": 5}
VERDICTS: dict[Expectation, int] = {"accepted": 65, "wrong_answer": 20, "runtime_error": 10, "time_limit": 5}
"""Both in percent."""

SOURCES = {
    "python": r"""def power(a, b):
    r = 1
    while $slow and b:
        r, b = r * a % 1000003, b - 1
    return r * pow(a, b, 1000003) % 1000003

attempt, n = $salt, int(input())
assert n != $crashes
for _ in range(n):
    print(power(*map(int, input().split())) + (n == $errs))
""",
    "c": r"""#include <stdio.h>
long long attempt = $salt;
long long power(long long a, long long b) {
    long long r = 1;
    if ($slow) for (; b > 0; b--) r = r * a % 1000003;
    for (; b > 0; b /= 2, a = a * a % 1000003) if (b % 2 == 1) r = r * a % 1000003;
    return r;
}
int main(void) {
    long long n, a, b;
    if (scanf("%lld", &n) != 1 || n == $crashes) *(volatile int *)0 = 0;
    while (scanf("%lld %lld", &a, &b) == 2) printf("%lld\n", power(a, b) + (n == $errs));
}
""",
    "cpp": r"""#include <bits/stdc++.h>
using namespace std;
long long attempt = $salt;
long long power(long long a, long long b) {
    long long r = 1;
    if ($slow) for (; b > 0; b--) r = r * a % 1000003;
    for (; b > 0; b /= 2, a = a * a % 1000003) if (b % 2 == 1) r = r * a % 1000003;
    return r;
}
int main() {
    long long n, a, b;
    cin >> n;
    assert(n != $crashes);
    while (cin >> a >> b) cout << power(a, b) + (n == $errs) << "\n";
}
""",
    "java": r"""import java.util.*;
public class Main {
  static long attempt = ${salt}L;
  static long power(long a, long b) {
    long r = 1;
    if ($slow == 1) for (; b > 0; b--) r = r * a % 1000003;
    for (; b > 0; b /= 2, a = a * a % 1000003) if (b % 2 == 1) r = r * a % 1000003;
    return r;
  }
  public static void main(String[] args) {
    Scanner in = new Scanner(System.in);
    int n = in.nextInt();
    if (n == $crashes) throw new IllegalStateException();
    for (int i = 0; i < n; i++) System.out.println(power(in.nextLong(), in.nextLong()) + (n == $errs ? 1 : 0));
  }
}
""",
    "javascript": r"""const attempt = $salt;
function power(a, b) {
    let r = 1;
    if ($slow) for (; b > 0; b--) r = r * a % 1000003;
    for (; b > 0; b = Math.floor(b / 2), a = a * a % 1000003) if (b % 2 == 1) r = r * a % 1000003;
    return r;
}
const [n, ...words] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
if (n === $crashes) throw new RangeError();
for (let i = 0; i < n; i++) console.log(String(power(words[2 * i], words[2 * i + 1]) + (n === $errs)));
""",
}


def cases_of(chance: random.Random) -> list[Case]:
    """Powers to a modulus. Each case has another number of them, by which a mistake picks its case."""
    cases = []
    for index in range(SMALL_CASES + LARGE_CASES):
        count, most = (index + 1, 1000) if index < SMALL_CASES else (200 + index, 10**15)
        pairs = [(chance.randrange(2, MODULUS), chance.randrange(most // 10, most)) for _ in range(count)]
        stdin = f"{count}\n" + "".join(f"{a} {b}\n" for a, b in pairs)
        cases.append(Case(stdin, "".join(f"{pow(a, b, MODULUS)}\n" for a, b in pairs)))
    return cases


def problem_of(cases: list[Case]) -> dict[str, Any]:
    return {
        "kind": "stdio",
        "title": "Powers, for a load test",
        "limits": LIMITS._asdict(),
        "cases": [{"stdin": case.stdin, "expected": case.answer, "public": at < 2} for at, case in enumerate(cases)],
    }


def submissions_of(cases: list[Case], count: int, chance: random.Random) -> list[Exercise]:
    """Three for each user. The mix is the same in every run, and only the sources and the data differ."""
    mix, salt, jobs = random.Random(1), chance.randrange(10**12), []
    languages = [key for key, share in LANGUAGES.items() for _ in range(share)]
    verdicts = [verdict for verdict, share in VERDICTS.items() for _ in range(share)]
    for number in range(count):
        if number % 100 == 0:
            mix.shuffle(languages)
            mix.shuffle(verdicts)
        language, verdict, at = languages[number % 100], verdicts[number % 100], mix.randrange(len(cases))
        size = cases[at].stdin.partition("\n")[0]
        source = Template(SOURCES[language]).substitute(
            salt=salt + number,
            slow=int(verdict == "time_limit"),
            errs=size if verdict == "wrong_answer" else -1,
            crashes=size if verdict == "runtime_error" else -1,
        )
        only = tuple(range(SMALL_CASES, len(cases))) if verdict == "time_limit" else (at,)
        jobs.append(Exercise(language, source, cases, verdict, only, f"user{number % math.ceil(count / 3)}", LIMITS))
    return jobs
