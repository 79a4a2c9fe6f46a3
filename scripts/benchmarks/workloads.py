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
