"""The programs that are timed."""

PYTHON = "print(6*7)"
CPP = """#include <bits/stdc++.h>
using namespace std;
int main() {
    int n;
    cin >> n;
    vector<long long> values(n);
    for (auto &value : values) cin >> value;
    sort(values.begin(), values.end());
    cout << accumulate(values.begin(), values.end(), 0LL) << "\\n";
}
"""
CPP_CASES = [(f"2\n{number} 1\n", f"{number + 1}\n") for number in range(20)]

TOTAL = {"name": "total", "returns": "long", "params": [{"name": "nums", "type": "int[]"}]}
TOTALS = {
    "python": "def total(nums):\n    return sum(nums)\n",
    "cpp": "long long total(vector<int>& nums) { return accumulate(nums.begin(), nums.end(), 0LL); }\n",
    "java": "class Solution { long total(int[] nums) { return Arrays.stream(nums).asLongStream().sum(); } }\n",
}

EXCHANGES = 100_000
ASKER = r"""#include <stdio.h>
int main(int argc, char **argv) {
    long count, reply;
    if (argc < 2 || fscanf(fopen(argv[1], "r"), "%ld", &count) != 1) return 1;
    for (long number = 1; number <= count; number++) {
        printf("%ld\n", number);
        fflush(stdout);
        if (scanf("%ld", &reply) != 1 || reply != 2 * number) return 43;
    }
    puts("0");
    return 42;
}
"""
ANSWERER = r"""#include <stdio.h>
int main(void) {
    for (long number; scanf("%ld", &number) == 1 && number; fflush(stdout)) printf("%ld\n", 2 * number);
}
"""
OVER_BARE_PIPES = "./answerer <back | ./asker count >back; [ $? = 42 ]"

CALLS = 1000
ADDS = "def add(a, b):\n    return a + b\n"
RESOLVER = f"""import json, userCode
with open("_output.json", "w") as file:
    json.dump(sum(userCode.add(n, 1) == n + 1 for n in range({CALLS})), file)
"""

ECHOER = "printf ready; exec cat"
KEY_SECONDS = 0.02
"""Between keystrokes, so that each finds every process asleep."""

# A header of the same name earlier in the search path has no precompiled form beside it.
WITHOUT_PCH = "mkdir -p /tmp/plain/bits && cp /usr/include/*/c++/*/bits/stdc++.h /tmp/plain/bits"
PLAIN_COMPILE = ["g++", "-I/tmp/plain", "main.cpp"]

SCALA_JARS = "/opt/scala/library.jar:/opt/scala/library3.jar"
PLAIN_COMMANDS = {
    "go": ("rm -rf /tmp/cold && GOCACHE=/tmp/cold go build main.go && ./main <stdin", 1 / 10),
    "java": ("javac Main.java && java Main <stdin", 1 / 2),
    "kotlin": (
        "PATH=/opt/kotlin/libexec/kotlin/bin:$PATH && kotlinc -nowarn Main.kt && kotlin MainKt <stdin",
        1 / 2,
    ),
    "scala": (
        f"java -cp '/opt/scala/compiler/*:{SCALA_JARS}' dotty.tools.dotc.Main -classpath {SCALA_JARS} Main.scala"
        f" && java -cp {SCALA_JARS}:. Main <stdin",
        1 / 2,
    ),
}
"""Each toolchain's own way to compile and run, and the target for our time over that."""
