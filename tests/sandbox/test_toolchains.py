"""Every toolchain in the core image works under the default profile, with the default memory and process limits."""

import pytest

from tests.sandbox.tasks import output_of

C = '#include <stdio.h>\nint main(void) { int n; scanf("%d", &n); printf("%d\\n", 2 * n); }'
CPP = """#include <bits/stdc++.h>
int main() { int n; std::cin >> n; std::thread([&] { n *= 2; }).join(); std::cout << n << "\\n"; }"""
PYTHON = """import multiprocessing, subprocess
with multiprocessing.Pool(2) as pool:
    subprocess.run(["echo", str(sum(pool.map(int, [input()] * 2)))])"""
NODE = """const n = require("fs").readFileSync("/dev/stdin", "utf8") * 2;
require("fs").promises.writeFile("n", n + "\\n")
    .then(() => process.stdout.write(require("child_process").execSync("cat n")));"""
JAVA = """public class Main { public static void main(String[] args) {
    System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }"""

TOOLCHAINS = {
    "gcc": ({"main.c": C}, ["gcc -O2 main.c", "./a.out"]),
    "g++": ({"main.cpp": CPP}, ["g++ -O2 -std=c++17 main.cpp", "./a.out"]),
    "make": ({"main.c": C, "Makefile": "main: main.o\n"}, ["make -j2", "./main"]),
    "python3": ({"main.py": PYTHON}, ["python3 main.py"]),
    "node": ({"main.js": NODE}, ["node main.js"]),
    "java": ({"Main.java": JAVA}, ["javac Main.java", "java Main"]),
    "bash": ({"main.sh": "read -r n < <(cat); cat <<<$((2 * n))"}, ["bash main.sh"]),
}


@pytest.mark.parametrize(("files", "commands"), TOOLCHAINS.values(), ids=TOOLCHAINS)
async def test_a_toolchain_builds_and_runs_a_program(server, files, commands):
    tasks = [{"cmd": cmd, "args": args, "stdin": "21\n"} for cmd, *args in map(str.split, commands)]
    tasks[0]["files"] = files
    results = await server.execute(*tasks)
    assert list(map(output_of, results))[-1] == "42\n"
    assert [result["stderr"] for result in results] == [""] * len(results)
