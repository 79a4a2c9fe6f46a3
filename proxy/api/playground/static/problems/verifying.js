// Runs a stored problem's own solutions, one at a time.

import { call } from "../api.js";
import { cell, element, row, table } from "../dom.js";
import { pointsOf, verdictCell } from "../report.js";
import { duration, figure, inWords, note, verdict } from "../results.js";
import { pathOf } from "./storing.js";

const HEADINGS = ["Solution", "Filed under", "Got", "Points", "Slowest case"];

function rowsOf(run) {
  const [sign, tone] = { true: ["✓", "good"], false: ["✗", "bad"], null: ["–", "muted"] }[run.ok];
  const words = { true: "As expected", false: "Not as expected", null: "Not run" }[run.ok];
  const first = element(
    "tr",
    {},
    cell([element("b", { className: tone, role: "img", ariaLabel: words }, sign), ` ${run.name}`], "name"),
    cell(inWords(run.filed_under)),
    verdictCell(run.verdict),
    cell(run.verdict && pointsOf(run)),
    cell(run.slowest_case && `${duration(run.max_cpu_ms)} of ${duration(run.cpu_limit_ms)}`),
  );
  for (const each of [...first.cells].slice(1)) each.dataset.title = HEADINGS[each.cellIndex];
  const why = element("td", { className: `printed ${tone}`, colSpan: HEADINGS.length }, run.message);
  return run.message ? [first, element("tr", {}, why)] : [first];
}

export async function verify({ id, solutions }, { signal, say }) {
  if (!solutions.length) return note("The problem has no solutions of its own, so there is nothing to run.");
  const [runs, soFar] = [[], table(HEADINGS, [])];
  soFar.classList.add("stacks");
  for (const name of solutions) {
    say(`Running ${name}…`, soFar);
    const path = `${pathOf(id)}/verify?${new URLSearchParams({ solution: name })}`;
    const [run] = (await call(path, { method: "POST", asAuthor: true, signal })).solutions;
    runs.push(run);
    soFar.querySelector("tbody").append(...rowsOf(run));
  }
  const right = runs.filter((run) => run.ok).length;
  const isReady = right > 0 && runs.every((run) => run.ok !== false);
  const headline = isReady ? verdict("Ready for students", "good") : verdict("Needs work", "warn");
  return [row(headline, figure("As expected", `${right} of ${runs.length}`)), soFar];
}
