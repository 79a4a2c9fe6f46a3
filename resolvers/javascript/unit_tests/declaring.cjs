// What the author's files get for node:test. It tells the lister or the runner of each test and where it is declared.
const real = require("node:test");
const { writeSync } = require("node:fs");

const counts = new Map();
const adapter = { mark: "judgeport:", counts, suites: [] };
const { stringify } = JSON;

adapter.record = (...fields) => {
  const line = stringify(fields, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  for (const [stream, text] of [[2, adapter.mark], [1, `${adapter.mark}${line}\n`]]) {
    for (let rest = Buffer.from(text); rest.length; ) {
      try {
        rest = rest.subarray(writeSync(stream, rest));
      } catch (error) {
        if (error.code !== "EAGAIN") throw error;
      }
    }
  }
};

/** A test is known by its place in the source, since its name may be made from what the submission returns. */
function declarer(kind, flags) {
  return function declare(...given) {
    // To the lister, all that comes from the submission is a function, even a title.
    const body = given.findLast((each) => typeof each === "function");
    const name = given.find((each) => typeof each === "string") || `${given.find((each) => typeof each === "function")?.name ?? ""}`;
    const options = { ...given.find((each) => typeof each === "object"), ...flags, concurrency: false };
    const caller = {};
    Error.captureStackTrace(caller, declare);
    const key = caller.stack.split("\n")[1].match(/[^/]*:\d+:\d+/)[0];
    const index = counts.get(key) ?? 0;
    if (kind === "test" && !adapter.isInTest?.()) counts.set(key, index + 1);
    return adapter[kind]({ name: name || "<anonymous>", options, body, key, index });
  };
}

const [test, suite] = ["test", "suite"].map((kind) =>
  Object.assign(declarer(kind), {
    skip: declarer(kind, { skip: true }),
    todo: declarer(kind, { todo: true }),
    only: declarer(kind),
  }),
);
const hook = (name) => (body, options) => adapter.hook(name, body, options);

// Written out, so that `import` finds the names.
module.exports = test;
module.exports.test = test;
module.exports.it = test;
module.exports.describe = suite;
module.exports.suite = suite;
module.exports.before = hook("before");
module.exports.after = hook("after");
module.exports.beforeEach = hook("beforeEach");
module.exports.afterEach = hook("afterEach");
module.exports.mock = real.mock;
module.exports.skip = test.skip;
module.exports.todo = test.todo;
module.exports.only = test.only;
Object.defineProperty(test, Symbol.for("adapter"), { value: adapter, configurable: true });
