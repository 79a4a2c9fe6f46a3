// Reads a case's arguments, calls the student's function, and writes what it returns.
// A type is a list of kinds from the outside in, such as ["array", "map", "int"].
"use strict";

const fs = require("node:fs");
const util = require("node:util");

globalThis.ListNode = function ListNode(val = 0, next = null) {
  this.val = val;
  this.next = next;
};

globalThis.TreeNode = function TreeNode(val = 0, left = null, right = null) {
  this.val = val;
  this.left = left;
  this.right = right;
};

const input = fs.readFileSync(0, "latin1");
let position = 0;

function fail(message) {
  console.error(message);
  process.exit(1);
}

function word() {
  const start = position;
  position = input.indexOf("\n", start) + 1;
  return input.slice(start, position - 1);
}

const many = (readOne) => Array.from({ length: Number(word()) }, readOne);

function node(Node, val, links) {
  return Object.assign(new Node(val), { val }, links);
}

function readTree(Node) {
  const nodes = many(word).map((entry) =>
    entry === "null" ? null : node(Node, Number(entry), { left: null, right: null }),
  );
  let child = 1;
  for (const parent of nodes.filter(Boolean)) {
    parent.left = nodes[child++] ?? null;
    parent.right = nodes[child++] ?? null;
  }
  return nodes[0] ?? null;
}

function reader([kind, ...item], scope) {
  const readItem = item.length > 0 && reader(item, scope);
  const string = () => Buffer.from(word().slice(1), "hex").toString();
  const number = () => Number(word());
  return {
    int: number,
    float: number,
    long() {
      const digits = word();
      return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
    },
    bool: () => word() === "1",
    string,
    array: () => many(readItem),
    map: () => Object.fromEntries(many(() => [string(), readItem()])),
    ListNode: () => many(number).reduceRight((next, val) => node(scope.ListNode, val, { next }), null),
    TreeNode: () => readTree(scope.TreeNode),
  }[kind];
}

// What was returned has no JSON, and this is written instead.
class Mistake {
  constructor(mistake, type) {
    Object.assign(this, { mistake, type });
  }
}

const wrongType = (value) => new Mistake("type", (typeof value === "object" && value.constructor?.name) || typeof value);

// Brent's method on each path from the root: a cycle comes back to a marked node before the next is marked.
function checkNodes(root, links, cycle) {
  for (const pending = [[root, 1, null]]; pending.length > 0; ) {
    const [each, depth, marked] = pending.pop();
    if (each === null || each === undefined) continue;
    if (each.val === undefined) throw wrongType(each);
    if (each === marked) throw new Mistake(cycle);
    for (const link of links) pending.push([each[link], depth + 1, depth & (depth - 1) ? marked : each]);
  }
}

function listEntries(head) {
  checkNodes(head, ["next"], "list_cycle");
  const entries = [];
  for (let each = head; each; each = each.next) entries.push(each.val);
  return entries;
}

function treeEntries(root) {
  checkNodes(root, ["left", "right"], "tree_cycle");
  const nodes = [root];
  for (const each of nodes) if (each) nodes.push(each.left, each.right);
  while (nodes.length > 0 && !nodes.at(-1)) nodes.pop();
  return nodes.map((each) => (each ? each.val : null));
}

function json(value, type) {
  const kind = type[0];
  if (kind === "ListNode" || kind === "TreeNode") {
    return json(kind === "ListNode" ? listEntries(value) : treeEntries(value), ["array", "int"]);
  }
  if (kind === "long" && typeof value === "number" && !Number.isSafeInteger(value)) {
    fail(`RangeError: The returned long ${value} is not a safe integer, so it may have been rounded. Use a BigInt.`);
  }
  if (value === null || value === undefined) return "null";
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean") return String(value);
  const item = type.slice(1);
  if (kind === "array" && (Array.isArray(value) || util.types.isTypedArray(value))) {
    return `[${Array.from(value, (each) => json(each, item)).join()}]`;
  }
  if (kind === "map" && (value instanceof Map || [Object.prototype, null].includes(Object.getPrototypeOf(value)))) {
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    if (entries.some(([key]) => typeof key !== "string")) throw new Mistake("type", "Map with keys that are not strings");
    return `{${entries.map(([key, each]) => `${JSON.stringify(key)}:${json(each, item)}`).join()}}`;
  }
  throw wrongType(value);
}

function result(value, returnType) {
  try {
    return returnType === "void" ? "{}" : `{"result":${json(value, returnType.split("_"))}}`;
  } catch (thrown) {
    if (thrown instanceof Mistake) return JSON.stringify(thrown);
    throw thrown;
  }
}

// The student's function, and the names in scope at the end of the source.
function load(path, name) {
  const builtIn = globalThis[name];
  const exported = require(path);
  const scope = globalThis.judgeport ?? globalThis;
  const own = (owner) => owner && Object.hasOwn(owner, name) && typeof owner[name] === "function";
  const main = exported?.default ?? exported;
  for (const Solution of [scope.Solution, exported?.Solution, main]) {
    if (own(Solution?.prototype)) return [(...values) => new Solution()[name](...values), scope];
    if (own(Solution)) return [(...values) => Solution[name](...values), scope];
  }
  const found = [scope.free, exported?.[name], main].find((each) => typeof each === "function" && each !== builtIn);
  if (found) return [found, scope];
  // A method written as `name = () => ...` is on the instance alone.
  const instance = scope.Solution && new scope.Solution();
  if (own(instance)) return [instance[name].bind(instance), scope];
  fail(`There is no function named ${name}, on its own or in a class Solution`);
}

const readers = (types, scope) => types.map((type) => reader(type.split("_"), scope));
const readAll = (each) => each.map((read) => read());

function finish(lines) {
  fs.writeFileSync("result.json", `${lines.join("\n")}\n`);
  process.exit(0);
}

exports.call = (path, name, parameterTypes, resultType, changed) => {
  const [solve, scope] = load(path, name);
  const each = readers(parameterTypes, scope);
  finish(
    many(() => {
      const values = readAll(each);
      const value = solve(...values);
      return result(changed < 0 ? value : values[changed], resultType);
    }),
  );
};

exports.design = (path, name, parameterTypes, methods) => {
  const [builtIn, exported] = [globalThis[name], require(path)];
  const scope = globalThis.judgeport ?? globalThis;
  const Class = [scope.free, exported?.[name]].find((each) => typeof each === "function" && each !== builtIn);
  if (!Class) fail(`The source lacks the starter's class ${name}`);
  const prepared = methods.map(([method, types, returns]) => [method, readers(types, scope), returns]);
  const life = () => {
    const made = new Class(...readAll(readers(parameterTypes, scope)));
    return many(() => {
      const [method, each, returns] = prepared[Number(word())];
      if (!(method in made)) fail(`The source lacks the starter's method ${method}`);
      return result(made[method](...readAll(each)), returns);
    });
  };
  finish(many(life).flat());
};
