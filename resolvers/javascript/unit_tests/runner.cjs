// Runs the tests that the orders name in the first of their files. It is also the reporter that Node's runner loads.
const { readFileSync, unlinkSync } = require("node:fs");
const real = require("node:test");
const { setImmediate } = require("node:timers");
const { pathToFileURL } = require("node:url");
const { format } = require("node:util");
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
let declared = 0, isLoaded = false, failure, ofHook;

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

/** The reporter hears of a test's end a little later, and must do so before more code can hang or exit. */
function afterReports(body) {
  const reports = () => new Promise((resolve) => setImmediate(resolve));
  if (body?.length === 2) return (context, done) => void reports().then(() => body.call(context, context, done)).catch(done);
  return (context) => reports().then(() => body?.call(context, context));
}

/** When a `before` fails, Node says only that its tests were cancelled. */
const noted = (body) => async (context) => {
  try {
    await body(context);
  } catch (error) {
    throw (ofHook = error);
  }
};
adapter.hook = (name, body, options) =>
  real[name](name === "before" && body.length < 2 ? noted(afterReports(body)) : afterReports(body), options);
adapter.suite = ({ name, options, body }) =>
  real.describe(name, options, function (context) {
    const declaring = body?.call(this, context);
    adapter.suites.push(Promise.allSettled([declaring]));
    return declaring;
  });
adapter.test = ({ name, options, body, key, index }) => {
  if (ended.get(key)?.includes(index) ?? true) return Promise.resolve();
  const tagged = name + (declared++).toString(2).replaceAll("0", "\u200b").replaceAll("1", "\u200c");
  due.set(tagged, [unit, key, index]);
  return real.test(tagged, options, afterReports(body));
};

module.exports = async function* (events) {
  for await (const { type, data } of events) {
    const scope = due.get(data.name);
    if (type === "test:fail" && !data.todo && data.details.type !== "suite") failure ??= described(data.details.error);
    if (type === "test:dequeue" && scope) record("begin", scope);
    if (!scope || (type !== "test:pass" && type !== "test:fail")) continue;
    const isSkipped = data.skip !== undefined || data.todo !== undefined;
    record("end", scope, ...(failure ?? [isSkipped ? "skipped" : "accepted", ""]));
    // A promise that nothing can settle also cancels every later test. Those get a new process.
    if (data.details.error?.failureType === "cancelledByParent" && /still pending/.test(data.details.error.message)) exit(0);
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
