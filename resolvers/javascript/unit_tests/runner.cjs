// Runs the tests that the orders name in the first of their files. It is also the reporter that Node's runner loads.
const { AsyncLocalStorage } = require("node:async_hooks");
const { readFileSync, unlinkSync } = require("node:fs");
const real = require("node:test");
const { setImmediate } = require("node:timers");
const { pathToFileURL } = require("node:url");
const { format, promisify } = require("node:util");
const declaring = require("./declaring.cjs");

const MESSAGE_LENGTH = 2000;
const adapter = declaring[Symbol.for("adapter")];
delete declaring[Symbol.for("adapter")];
const { record } = adapter;
const exit = process.exit.bind(process);
const [mark, ...lines] = readFileSync(`${__dirname}/orders`, "utf8").trimEnd().split("\n");
unlinkSync(`${__dirname}/orders`);
adapter.mark = mark;
const orders = lines.map((line) => line.split("\t"));
const unit = orders[0][0];
const ended = new Map(orders.filter(([file]) => file === unit).map(([, key, ...indexes]) => [key, indexes.map(Number)]));
/** The scopes of the tests that have yet to end, by their names, which get a tag that cannot be seen. */
const due = new Map();
/** For each suite around a declaration, the scopes of its tests that are to run. It is null in a test's body. */
const within = new AsyncLocalStorage();
let declared = 0, isLoaded = false, failure, ofHook, running;

// Output that waited in a buffer would be lost at a crash, or come after its test's record.
for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking(true);

function described(error) {
  if (error?.failureType === "cancelledByParent") error = ofHook ?? error;
  while (error?.code === "ERR_TEST_FAILURE" && error.cause) error = error.cause;
  const isAssertion = error?.code === "ERR_ASSERTION";
  const said = isAssertion ? error.message : error instanceof Error ? `${error.name}: ${error.message}` : format("%s", error);
  const place = `${error?.stack}`.match(/\/box\/(?!\.judgeport\/)([^\n:]+:\d+)/);
  const message = said.split("\nRequire stack:")[0].trim().slice(0, MESSAGE_LENGTH) + (place ? `\nat ${place[1]}` : "");
  return [isAssertion ? "wrong_answer" : "runtime_error", message];
}

function leaveIfDone() {
  if (!isLoaded || due.size) return;
  record("done");
  exit(0);
}

// Node's runner would wait for ever on a promise that nothing can settle. The later tests get a new process.
process.on("beforeExit", () => {
  if (due.has(running)) record("end", due.get(running), "runtime_error", "The test waits for a promise that nothing can settle");
  exit(0);
});

/** The reporter hears of a test's end a little later, and must do so before more code can hang or exit. */
function afterReports(body, suites) {
  const call = (...given) => new Promise((resolve) => setImmediate(resolve)).then(() => within.run(suites, () => body?.call(given[0], ...given)));
  return body?.length === 2 ? (context, done) => void call(context, done).catch(done) : (context) => call(context);
}

/** A suite's `before` or `after` is to blame for that suite's tests alone, and runs only if one of them does. */
const once = (name, body, scopes) => async (context) => {
  if (scopes) {
    for (const suite of adapter.suites) await suite;
    if (!scopes.length) return;
    record("begin", scopes[0], scopes.slice(1));
  }
  try {
    await (body.length === 2 ? promisify(body) : body).call(context, context);
  } catch (error) {
    if (name === "before") ofHook = error; // Node says only that its tests were cancelled
    throw error;
  }
};
adapter.isInTest = () => within.getStore() === null;
adapter.hook = (name, body, options) =>
  real[name](afterReports(name.endsWith("Each") ? body : once(name, body, within.getStore()?.at(-1))), options);
adapter.suite = ({ name, options, body }) => {
  if (adapter.isInTest()) return real.describe(name, options, body);
  const suites = [...(within.getStore() ?? []), []];
  return real.describe(name, options, function (context) {
    const declaring = within.run(suites, () => body?.call(this, context));
    adapter.suites.push(Promise.allSettled([declaring]));
    return declaring;
  });
};
adapter.test = ({ name, options, body, key, index }) => {
  if (adapter.isInTest()) return real.test(name, options, body); // with no tag, it counts toward its parent
  if (ended.get(key)?.includes(index) ?? true) return Promise.resolve();
  const tagged = name + (declared++).toString(2).replaceAll("0", "\u200b").replaceAll("1", "\u200c");
  due.set(tagged, [unit, key, index]);
  for (const scopes of within.getStore() ?? []) scopes.push(due.get(tagged));
  return real.test(tagged, options, afterReports(body, null));
};

module.exports = async function* (events) {
  for await (const { type, data } of events) {
    const scope = due.get(data.name);
    if (type === "test:fail" && !data.todo && data.details.type !== "suite") failure ??= described(data.details.error);
    if (type === "test:dequeue" && scope) {
      running = data.name;
      record("begin", scope);
    }
    if (!scope || (type !== "test:pass" && type !== "test:fail")) continue;
    const isSkipped = data.skip !== undefined || data.todo !== undefined;
    record("end", scope, ...(failure ?? [isSkipped ? "skipped" : "accepted", ""]));
    failure = undefined;
    due.delete(data.name);
    leaveIfDone();
  }
};

(async () => {
  record("begin", [unit]);
  try {
    await import(pathToFileURL(unit));
    for (const suite of adapter.suites) await suite;
    for (const key of ended.keys()) record("count", unit, key, adapter.counts.get(key) ?? 0);
  } catch (error) {
    record("end", [unit], error instanceof SyntaxError ? "compile_error" : "runtime_error", described(error)[1]);
    due.clear();
  }
  isLoaded = true;
  leaveIfDone();
})();
