// What verifying found, in the page's own words and numbers.

import { Mistake, reworded } from "./mistakes.js";

const SIDES = { duplicate_case: "input", solution_fails: "expected", exact_float: "expected" };

function wordsOf({ code, message }) {
  if (code === "duplicate_case") return message.replace(/\d+$/, (index) => Number(index) + 1);
  return code === "solution_fails" ? message.replaceAll("_", " ") : reworded(message);
}

/** A finding or a warning, as a Mistake. */
export function mistakeIn(finding) {
  const place = finding.case === null ? undefined : `cases[${finding.case}].${SIDES[finding.code] ?? ""}`;
  return new Mistake(place, wordsOf(finding));
}
