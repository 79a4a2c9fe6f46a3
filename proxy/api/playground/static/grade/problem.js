// The problem that is being edited, as the API takes it.

import { parse } from "../json.js";
import { checkNames, toRequest } from "./case.js";
import { Mistake } from "./mistakes.js";

const MIB = 2 ** 20;
const GROUP = "all";

const paramsOf = (params) => params.map(({ name, type }) => ({ name, type }));

function functionOf({ name, returns, params }) {
  const mutates = params.find(({ mutated }) => mutated)?.name;
  return { name, returns: mutates === undefined ? returns : "void", params: paramsOf(params), mutates };
}

/** As {function} or {class}. */
export function signatureOf(signature) {
  const { name, params, methods } = signature;
  return methods
    ? { class: { name, params: paramsOf(params), methods: methods.map(functionOf) } }
    : { function: functionOf(signature) };
}

/** Undefined for an empty field. */
function numberOf(text, least, place, words) {
  if (!text.trim()) return undefined;
  const number = Number(text);
  if (!(Number.isFinite(number) && number >= least))
    throw new Mistake(place, `${words} must be a number from ${least} up.`);
  return number;
}

export function limitsOf({ cpuMs, memoryMib }) {
  const cpu = numberOf(cpuMs, 1, "limits.cpu_ms", "The time limit");
  const memory = numberOf(memoryMib, 2, "limits.memory_bytes", "The memory limit");
  return (cpu || memory) && { cpu_ms: cpu && Math.round(cpu), memory_bytes: memory && Math.round(memory * MIB) };
}

/** Throws a Mistake, if it has one. */
export function problemOf(edited) {
  const { signature, cases, order, tolerance, scored } = edited;
  checkNames(signature);
  if (!cases.length) throw new Error("Add a case first.");
  const group = scored === "all" ? GROUP : undefined;
  return {
    ...signatureOf(signature),
    cases: cases.map((each, index) => ({ ...toRequest(each, signature, `cases[${index}]`), group })),
    groups: group && [{ name: group, points: cases.length, score: "sum" }],
    compare: { unordered: parse(order), tolerance: numberOf(tolerance, 0, "compare.tolerance", "The tolerance") },
    limits: limitsOf(edited),
  };
}

/** What the author should know of how it is scored, if anything. */
export function warningOn({ cases, scored }) {
  const isMixed = cases.some((each) => each.public) && cases.some((each) => !each.public);
  return isMixed && scored !== "all"
    ? "Public cases carry no points, so code that fails them can still score 100%."
    : "";
}
