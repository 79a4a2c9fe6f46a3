const assertEquals = (() => {
  // A learner's function named process would hide the global, and an import statement would take require away.
  const [fs, util] = ["fs", "util"].map(globalThis.process.getBuiltinModule);

  class UnitTest {
    records = fs.openSync("assertions.jsonl", "w");

    // JSON where that says it all, and otherwise as the console would print it.
    shown(value) {
      try {
        if (util.isDeepStrictEqual(JSON.parse(JSON.stringify(value)), value)) return value;
      } catch {}
      return util.inspect(value);
    }

    assertEquals = (actual, expected, test = -1) => {
      const passed = actual === expected || util.isDeepStrictEqual(actual, expected);
      const record = { test, passed, actual: this.shown(actual), expected: this.shown(expected) };
      fs.writeSync(this.records, JSON.stringify(record) + "\n");
    };
  }

  return new UnitTest().assertEquals;
})();
