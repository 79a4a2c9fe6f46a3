// Lists the tests of the files in its arguments, with stand-ins for the modules that a submission will bring.
const { AsyncLocalStorage } = require("node:async_hooks");
const { readFileSync } = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const adapter = require("./declaring.cjs")[Symbol.for("adapter")];

const within = new AsyncLocalStorage();
let tests, decided = false;

/** Any value at all. To go through it is to let the submission decide how many tests there are. */
function standIn(name) {
  const self = new Proxy(function () {}, {
    get(_, key) {
      if (key === Symbol.toPrimitive) return (hint) => (hint === "number" ? ((decided = true), 1) : name);
      if (key === "prototype") return {};
      if (key === "toJSON") return () => name;
      if (key === "name") return self;
      if (key === "then") return undefined;
      if (![Symbol.iterator, "forEach", "map", "entries"].includes(key)) return typeof key === "string" ? standIn(key) : undefined;
      decided = true;
      return Array.prototype[key].bind([self]);
    },
    ownKeys() {
      throw new Error(`The tests go through the keys of ${name}, so the submission would decide which tests there are`);
    },
    apply: () => self,
    construct: () => self,
  });
  return self;
}

function missing(file) {
  adapter.record("needs", path.relative(".", path.extname(file) ? file : `${file}.js`));
  return standIn;
}
globalThis[Symbol.for("stand-in")] = missing;
const load = Module._load;
Module._load = function (request, parent) {
  try {
    Module._resolveFilename(request, parent);
  } catch (error) {
    if (!/^[./]/.test(request)) throw error;
    return missing(path.resolve(parent.path, request))("submission");
  }
  return load.apply(this, arguments);
};
Module.register("./stand_ins.mjs", pathToFileURL(__filename));

const isOff = (options) => [options.skip, options.todo].some((flag) => flag && typeof flag !== "function");
adapter.hook = () => {};
adapter.suite = ({ name, options, body }) => {
  if (!isOff(options)) adapter.suites.push(within.run([...within.getStore(), name], () => body?.call({ name }, { name })));
};
adapter.test = ({ name, options, body, key }) => {
  if (!tests.has(key)) tests.set(key, []);
  tests.get(key).push(isOff(options) || !body ? null : [...within.getStore(), name].join(" > "));
};

(async () => {
  for (const file of process.argv.slice(2)) {
    tests = new Map();
    await within.run([], () => import(pathToFileURL(file)));
    for (const suite of adapter.suites) await suite;
    for (const [key, names] of tests) {
      const name = names.find(Boolean);
      if (name) adapter.record("test", path.normalize(file), key, name, decided ? null : names, decided);
    }
    for (const [, name] of readFileSync(file, "utf8").matchAll(/\brequire\(["'](\.[^"'\n]+)/g)) {
      try {
        Module.createRequire(path.resolve(file)).resolve(name);
      } catch {
        missing(path.resolve(path.dirname(file), name)); // which a test may ask for only as it runs
      }
    }
    decided = false;
  }
  process.exit(0);
})();
