// What the Grade view holds on a first visit.

const USUAL = {
  order: "false",
  tolerance: "",
  scored: "private",
  cpuMs: "",
  memoryMib: "",
  id: "",
  title: "",
  statement: "",
  starters: {},
  replaced: {},
};

export const FUNCTION = {
  ...USUAL,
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

export const CLASS = {
  ...USUAL,
  signature: {
    name: "Counter",
    params: [{ name: "start", type: "int" }],
    methods: [
      { name: "add", returns: "void", params: [{ name: "amount", type: "int" }] },
      { name: "total", returns: "int", params: [] },
    ],
  },
  cases: [
    { public: true, fields: ["1"], calls: [{ method: 0, fields: ["2"] }, { method: 1, fields: [], result: "3" }] },
    { public: false, fields: ["5"], calls: [{ method: 0, fields: ["-9"] }, { method: 1, fields: [], result: "-4" }] },
  ],
  sources: {
    python: `class Counter:
    def __init__(self, start: int):
        self.count = start

    def add(self, amount: int) -> None:
        self.count += amount

    def total(self) -> int:
        return self.count
`,
  },
};
