// What there is to say of a stored problem: to a student, and to its author.

import { cell, element, row, table } from "../dom.js";
import { valueCells } from "../report.js";
import { counted, duration, figure, note, output, rounded, size } from "../results.js";
import { kindOf, VALUES } from "../values.js";

const KINDS = {
  stdio: "A program on standard input and output",
  function: "A function",
  class: "A class",
  resolver: "A function under a resolver",
  assertions: "Code under assertions",
  tests: "Code under unit tests",
};
const LIMITS = {
  cpu_ms: ["CPU time", duration],
  wall_ms: ["Wall time", duration],
  memory_bytes: ["Memory", size],
  stack_bytes: ["Stack", size],
  output_bytes: ["Output", size],
};
const MOST_EXAMPLES = 20;

const section = (title, content) => element("div", { className: "output" }, element("h3", {}, title), content);

const line = (...cells) => element("tr", {}, cells);

function limitsOf(limits, names) {
  const figures = (given) => names.map((name) => given[name] && figure(LIMITS[name][0], LIMITS[name][1](given[name])));
  const ofLanguages = Object.entries(limits.by_language ?? {}).map(([name, own]) => row(`In ${name}:`, figures(own)));
  return [row(figures(limits)), ofLanguages];
}

function signatureOf(problem) {
  const called = ({ name, params }) => `${name}(${params.map((param) => `${param.name}: ${param.type}`).join(", ")})`;
  const whole = (each) => `${called(each)}${each.mutates ? `, which changes ${each.mutates}` : ` → ${each.returns}`}`;
  if (problem.class) return [called(problem.class), ...problem.class.methods.map(whole)].join("\n  .");
  return problem.function ? whole(problem.function) : problem.func_name;
}

function examplesOf(problem) {
  const [kind, shown] = [kindOf(problem), problem.cases.slice(0, MOST_EXAMPLES)];
  if (!VALUES[kind]) return Object.entries(problem.tests ?? {}).map(([path, text]) => output(path, text));
  const headings = kind === "assertions" ? ["Test"] : ["Input", "Expected"];
  const rows = shown.map((each) => line(valueCells(each, kind).slice(0, headings.length)));
  const title = shown.length < problem.cases.length ? `The first ${shown.length} examples` : "Examples";
  return shown.length > 0 && section(title, table(headings, rows));
}

const heading = (problem) => element("h2", { className: "title" }, problem.title || problem.id);

export async function forStudent(problem) {
  const groups = problem.groups.map(({ name, points }) => line(cell(name, "name"), cell(rounded(points))));
  return [
    heading(problem),
    limitsOf(problem.limits, ["cpu_ms", "memory_bytes"]),
    problem.statement ? (await import("./statement.js")).statementOf(problem.statement) : note("It has no statement."),
    output("Signature", signatureOf(problem)),
    examplesOf(problem),
    groups.length > 1 && table(["Group", "Points"], groups),
  ];
}

function groupsOf({ groups, outline = [] }) {
  const countIn = (name) => `${outline.filter((each) => each.group === name).length}`;
  const rows = groups.map(({ name, points }) => line(cell(name, "name"), cell(countIn(name)), cell(rounded(points))));
  return rows.length > 0 && table(["Group", "Cases", "Points"], rows);
}

function outlineOf({ outline, groups }) {
  if (!outline?.length) return null;
  const rows = outline.map((each, index) =>
    line(
      cell(`${index + 1}`),
      cell(each.name, "name"),
      groups.length > 0 && cell(each.group, "name"),
      cell(each.public ? "Public" : "Private"),
    ),
  );
  const shown = table(["Case", "Name", ...(groups.length ? ["Group"] : []), "Seen"], rows);
  Object.assign(shown, { className: "scrolls tall", tabIndex: 0, role: "region", ariaLabel: "Cases" });
  const privates = outline.filter((each) => !each.public).length;
  return section(`${counted(outline.length, "case")}, ${privates} of them private`, shown);
}

function pointsWarning({ groups, outline = [] }) {
  const pointsOf = (each) => groups.find(({ name }) => name === each.group)?.points;
  const earns = (each) => (groups.length ? pointsOf(each) > 0 : !each.public);
  const isUneven = outline.some(earns) && outline.some((each) => each.public && !earns(each));
  return isUneven && element("p", { className: "warn" }, "Its public cases carry no points.");
}

export const forAuthor = (problem) => [
  heading(problem),
  note(
    `${KINDS[kindOf(problem)]}, in ${problem.languages?.join(", ") ?? "any language"}. Revision ${problem.revision}.`,
  ),
  limitsOf(problem.limits, Object.keys(LIMITS)),
  output("Signature", signatureOf(problem)),
  groupsOf(problem),
  outlineOf(problem),
  pointsWarning(problem),
  examplesOf(problem),
];
