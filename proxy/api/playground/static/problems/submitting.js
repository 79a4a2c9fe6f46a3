// Submits to a stored problem, and follows the submission by its events.

import { call, pause, UnreachableError } from "../api.js";
import { fill } from "../dom.js";
import { parse } from "../json.js";
import { casesTable, reportOf, rowsOf } from "../report.js";
import { counted } from "../results.js";
import { kindOf } from "../values.js";
import { pathOf } from "./storing.js";

const RETRY_MS = 2000;

/** Resolves to the finished submission, or to null if the browser gives the stream up. */
function follow(path, kind, { signal, say }) {
  const [events, soFar] = [new EventSource(`${path}/events`), casesTable([], kind)];
  const rows = soFar.querySelector("tbody");
  return new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(null));
    events.addEventListener("compile", () => {
      fill(rows);
      say("Grading…");
    });
    events.addEventListener("case", ({ data }) => {
      const graded = parse(data);
      rows.append(...rowsOf(graded, graded.index, kind));
      say(`Grading: ${counted(graded.index + 1, "case")} so far…`, soFar);
    });
    events.addEventListener("end", ({ data }) => resolve(parse(data)));
    events.onerror = () => {
      say("The connection was lost. The submission is kept, and this is trying again…");
      if (events.readyState === EventSource.CLOSED) resolve(null);
    };
  }).finally(() => {
    events.close();
    soFar.remove();
  });
}

export async function submit(problem, body, job) {
  const { id } = await call(`${pathOf(problem.id)}/submissions?preview=false`, { body, signal: job.signal });
  const [path, kind] = [`${pathOf(problem.id)}/submissions/${id}`, kindOf(problem)];
  job.say("Waiting for the first case…");
  let finished;
  while (!(finished = await follow(path, kind, job))) {
    await pause(RETRY_MS);
    // A stream does not tell why it was refused, but a plain request does.
    await call(`${path}?preview=false`, { signal: job.signal }).catch((error) => {
      if (!(error instanceof UnreachableError || error.status === 503)) throw error;
    });
  }
  return reportOf(finished, {
    kind,
    limits: { ...problem.limits, ...problem.limits.by_language?.[finished.language] },
  });
}
