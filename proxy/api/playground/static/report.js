// Shows a graded submission, of any kind of problem.

import { cell, element, row, table } from "./dom.js";
import { around, firstDifference } from "./excerpts.js";
import {
  counted,
  duration,
  figure,
  inWords,
  note,
  output,
  percent,
  rounded,
  saver,
  size,
  toneOf,
  verdict,
} from "./results.js";
import { VALUES } from "./values.js";

const headingsOf = (kind) => (VALUES[kind] ? ["Input", "Expected", VALUES[kind].got] : []);

export const verdictCell = (name) => cell(name && inWords(name), toneOf(name));

export const pointsOf = ({ points, max_points }) =>
  `${points === null ? "–" : rounded(points)} of ${rounded(max_points)}`;

/** A long value shows where it first differs from the other. */
export function valueCells(each, kind) {
  const texts = VALUES[kind].of(each);
  const [, expected, got] = texts;
  const differs = each.verdict !== "accepted" && expected !== undefined && got !== undefined && expected !== got;
  const at = differs ? firstDifference(expected, got) : 0;
  return texts.map((text, index) => {
    const title = headingsOf(kind)[index];
    const shown = text && around(text, index && at);
    const isLeftOut = text === undefined && each.truncated;
    const made = cell(isLeftOut ? note("Too large to show") : [shown, shown !== text && saver(title, text)], "value");
    made.dataset.title = title;
    return made;
  });
}

function printedBy({ stdout, stderr, message, transcript }, kind) {
  const turns = transcript?.map(({ from, text }) => `${from === "submission" ? ">" : "<"} ${text.trimEnd()}`);
  return [
    kind !== "stdio" && output("Output", stdout),
    output("Standard error", stderr),
    output("Transcript", turns?.join("\n")),
    output("Message", message),
  ];
}

const LIMITS = {
  time_limit: ({ cpu_ms }) => cpu_ms && duration(cpu_ms),
  memory_limit: ({ memory_bytes }) => memory_bytes && size(memory_bytes),
  output_limit: ({ output_bytes }) => output_bytes && size(output_bytes),
};

/** With the limit's value, where it is known. */
function headlineOf(name, limits) {
  const value = LIMITS[name]?.(limits ?? {});
  return verdict(value ? `${inWords(name)} of ${value} exceeded` : inWords(name), toneOf(name));
}

export function rowsOf(graded, index, kind) {
  const isHidden = !graded.public && graded.cpu_ms === null;
  const hidden = element("td", { className: "muted", colSpan: 3 }, "Hidden from the student");
  const first = element(
    "tr",
    {},
    cell(`${graded.name || index + 1}${graded.public ? "" : ", private"}`, "name"),
    verdictCell(graded.verdict),
    VALUES[kind] && (isHidden ? hidden : valueCells(graded, kind)),
    cell(graded.memory_bytes ? duration(graded.cpu_ms) : ""),
    cell(graded.memory_bytes ? size(graded.memory_bytes) : ""),
  );
  const printed = printedBy(graded, kind);
  const below = element("td", { className: "printed", colSpan: 4 + headingsOf(kind).length }, printed);
  return printed.some(Boolean) ? [first, element("tr", {}, below)] : [first];
}

export function casesTable(cases, kind) {
  const rows = cases.map((graded, index) => rowsOf(graded, index, kind));
  const made = table(["Case", "Verdict", ...headingsOf(kind), "CPU", "Memory"], rows);
  made.classList.add("stacks");
  return made;
}

/** Says why the score is not the share of the cases that passed. */
function scoreNote({ cases, groups, score, points, max_points }, passed) {
  if (score === null || Math.abs(score - passed / cases.length) < 1e-9) return null;
  if (groups.length) return note("The score counts the groups' points. A case outside a group earns none.");
  if (cases.every((graded) => graded.public) || cases.every((graded) => !graded.public)) return null;
  const earned = `${rounded(points)} of ${counted(max_points, "point")}`;
  return note(`Only private cases carry points, and this earns ${earned}. Public cases are examples.`);
}

function groupsTable(groups) {
  const line = (group) =>
    element("tr", {}, cell(group.name, "name"), verdictCell(group.verdict), cell(pointsOf(group)));
  return groups.length > 1 && table(["Group", "Verdict", "Points"], groups.map(line));
}

export const listOf = (remarks) =>
  remarks.length > 0 &&
  element(
    "ul",
    { className: "warn" },
    remarks.map((remark) => element("li", {}, remark)),
  );

export const remarkOf = (finding) => `${finding.case === null ? "" : `Case ${finding.case + 1}: `}${finding.message}`;

export function reportOf(report, { kind, limits, headline, remarks = report.warnings.map(remarkOf) }) {
  const { cases, score } = report;
  const passed = cases.filter((graded) => graded.verdict === "accepted").length;
  const hasRun = cases.length > 0 && report.verdict !== "compile_error";
  return [
    row(
      headline ?? headlineOf(report.verdict, limits),
      figure("Passed", `${passed} of ${cases.length}`),
      figure("Score", score === null ? "none" : percent(score)),
    ),
    scoreNote(report, passed),
    listOf(remarks),
    !hasRun && output("Message", report.message ?? cases[0]?.message),
    output("Compiler", report.compile_output),
    output("Output", report.stdout),
    hasRun && [groupsTable(report.groups), casesTable(cases, kind)],
  ];
}
