// What the Run view holds on a first visit. The programs are keyed by language id, or else by the editor's mode.

export const STDIN = "world\n19 23\n";

export const PROGRAMS = {
  python: `name = input("Name? ")
print(f"Hello, {name}!")

numbers = [int(word) for word in input("Some numbers? ").split()]
print("The sum is", sum(numbers))
`,
  70: `print "Hello, %s!" % raw_input("Name? ")
print "The sum is", sum(map(int, raw_input("Some numbers? ").split()))
`,
  c: `#include <stdio.h>

int main(void) {
    char name[64] = "";
    printf("Name? ");
    scanf(" %63[^\\n]", name);
    printf("Hello, %s!\\n", name);

    long first = 0, second = 0;
    printf("Two numbers? ");
    scanf("%ld %ld", &first, &second);
    printf("The sum is %ld\\n", first + second);
}
`,
  cpp: `#include <bits/stdc++.h>

int main() {
    std::string name;
    std::cout << "Name? ";
    std::getline(std::cin, name);
    std::cout << "Hello, " << name << "!\\n";

    long first = 0, second = 0;
    std::cout << "Two numbers? ";
    std::cin >> first >> second;
    std::cout << "The sum is " << first + second << "\\n";
}
`,
  java: `import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        System.out.print("Name? ");
        System.out.println("Hello, " + in.nextLine() + "!");

        System.out.print("Two numbers? ");
        System.out.println("The sum is " + (in.nextLong() + in.nextLong()));
    }
}
`,
  javascript: `const input = require("readline").createInterface({ input: process.stdin });
const lines = input[Symbol.asyncIterator]();

async function ask(question) {
    process.stdout.write(question);
    return (await lines.next()).value;
}

async function main() {
    console.log("Hello, " + (await ask("Name? ")) + "!");

    const words = (await ask("Two numbers? ")).trim().split(/ +/);
    console.log("The sum is", Number(words[0]) + Number(words[1]));
    input.close();
}

main();
`,
  shell: `read -rp "Name? " name
echo "Hello, $name!"

read -rp "Two numbers? " first second
echo "The sum is $((first + second))"
`,
};
