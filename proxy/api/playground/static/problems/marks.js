// A stored problem's marks, from the server's own sheet, and the submission behind each.

import { call } from "../api.js";
import { cell, download, element, row, smallButton, table } from "../dom.js";
import { pointsOf, reportOf, verdictCell } from "../report.js";
import { counted, note, output, percent } from "../results.js";
import { kindOf } from "../values.js";
import { pathOf } from "./storing.js";

const CELL = /(?:"((?:[^"]|"")*)"|([^,\r]*))(,|\r\n)/gy;
const BYTE_ORDER_MARK = "\ufeff";

/** Each row by its columns' names. An unquoted cell is a number, and an empty one is null. */
function rowsIn(sheet) {
  const rows = [[]];
  for (const [, quoted, bare, end] of sheet.matchAll(CELL)) {
    const text = quoted?.replaceAll('""', '"').replace(/(^|;)'(?=\s*[=+@-])/g, "$1"); // that ' is for spreadsheets
    rows.at(-1).push(rows.length === 1 ? bare : bare ? Number(bare) : text || null);
    if (end !== ",") rows.push([]);
  }
  return rows.slice(1, -1).map((cells) => Object.fromEntries(rows[0].map((name, at) => [name, cells[at]])));
}

const nameOf = ({ user }) => user ?? "No name";

/** `open` gets the mark whose submission the author wants to read. */
export async function marksOf({ id }, open, signal) {
  const sheet = await call(`${pathOf(id)}/submissions?format=csv`, { asAuthor: true, signal });
  const marks = rowsIn(sheet);
  if (!marks.length) return note("Nobody has submitted yet.");
  const rows = marks.map((mark) =>
    element(
      "tr",
      {},
      cell(element("button", { className: "link", onclick: () => open(mark) }, nameOf(mark)), "name"),
      verdictCell(mark.verdict),
      cell(mark.score !== null && percent(mark.score)),
      cell(mark.max_points !== null && pointsOf(mark)),
      cell([
        `${mark.submissions}`,
        mark.ungraded > 0 && element("span", { className: "warn" }, `, ${mark.ungraded} ungraded`),
      ]),
    ),
  );
  const shown = table(["Student", "Verdict", "Score", "Points", "Submissions"], rows);
  shown.classList.add("tall");
  const save = smallButton("Download as CSV", () => download(`${id}.csv`, BYTE_ORDER_MARK + sheet));
  const summary = note(
    `The best submission of ${marks.length > 1 ? "each of " : ""}${counted(marks.length, "student")}.`,
  );
  return [element("div", { className: "row spread" }, summary, save), shown];
}

export async function submissionOf(problem, mark, signal) {
  const found = await call(`${pathOf(problem.id)}/submissions/${mark.submission}?preview=true`, {
    asAuthor: true,
    signal,
  });
  const { source, files = {}, learner } = found.sent;
  return [
    row(element("h2", {}, nameOf(mark)), note(`${found.language}, on revision ${found.revision}`)),
    output("Source", source ?? learner?.code),
    Object.entries(files).map(([path, text]) => output(path, text)),
    found.state === "done" ? reportOf(found, { kind: kindOf(problem) }) : note("It has yet to be graded."),
  ];
}
