// Starter code for a whole program, which has no signature for the server to write one from. By the editor's mode.

export const SKELETONS = {
  python: `import sys

words = sys.stdin.read().split()
`,
  c: `#include <stdio.h>

int main(void) {
    return 0;
}
`,
  cpp: `#include <bits/stdc++.h>
using namespace std;

int main() {
    return 0;
}
`,
  java: `import java.util.*;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
    }
}
`,
  javascript: `const words = require("fs").readFileSync(0, "utf8").trim().split(/\\s+/);
`,
};
