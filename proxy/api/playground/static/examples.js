// What the views hold on a first visit. The programs are keyed by language id, or else by the editor's mode.

export const STDIN = "world\n3 1 4 1 5 9 2 6\n";

export const PROGRAMS = {
  python: `name = input()
numbers = [int(word) for word in input().split()]

print(f"Hello, {name}!")
print("The sum is", sum(numbers))
`,
  70: `print "Hello, %s!" % raw_input()
print "The sum is", sum(map(int, raw_input().split()))
`,
  c: `#include <stdio.h>

int main(void) {
    char name[64] = "";
    long sum = 0;
    scanf("%63s", name);
    for (long number; scanf("%ld", &number) == 1;) sum += number;
    printf("Hello, %s!\\nThe sum is %ld\\n", name, sum);
}
`,
  cpp: `#include <bits/stdc++.h>

int main() {
    std::string name;
    std::getline(std::cin, name);
    long sum = 0;
    for (long number; std::cin >> number;) sum += number;
    std::cout << "Hello, " << name << "!\\nThe sum is " << sum << "\\n";
}
`,
  java: `import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        System.out.println("Hello, " + in.nextLine() + "!");
        long sum = 0;
        while (in.hasNextLong()) sum += in.nextLong();
        System.out.println("The sum is " + sum);
    }
}
`,
  javascript: `const [name, line] = require("fs").readFileSync(0, "utf8").split("\\n");
const sum = line.split(" ").reduce((total, word) => total + Number(word), 0);

console.log("Hello, " + name + "!");
console.log("The sum is", sum);
`,
  shell: `read -r name
read -ra numbers
for number in "\${numbers[@]}"; do ((sum += number)); done

echo "Hello, $name!"
echo "The sum is $sum"
`,
};

export const PROBLEM = {
  signature: {
    name: "twoSum",
    returns: "int[]",
    params: [
      { name: "nums", type: "int[]" },
      { name: "target", type: "int" },
    ],
  },
  cases: [
    { public: true, fields: ["[4, 9, 1, 6]", "10"], result: "[1, 2]" },
    { public: true, fields: ["[5, 5]", "10"], result: "[0, 1]" },
    { public: false, fields: ["[-3, 8, 3]", "0"], result: "[0, 2]" },
  ],
  sources: {
    python: `def twoSum(nums: list[int], target: int) -> list[int]:
    """The indices of the first two numbers that add up to the target."""
    seen = {}
    for index, number in enumerate(nums):
        if target - number in seen:
            return [seen[target - number], index]
        seen[number] = index
    return []
`,
  },
};

export const TRAFFIC = [
  { source_code: "print(sum(range(10**6)))" },
  { source_code: "print(6 * 7)", expected_output: "42" },
  { source_code: "import time; time.sleep(0.5)" },
  { source_code: "print(6 * 9)", expected_output: "42" },
  { source_code: "print(1 / 0)" },
];
