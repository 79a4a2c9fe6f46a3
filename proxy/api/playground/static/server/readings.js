// The last minute's readings of the metrics, and the figures and plots that follow from them.
//
// A reading is {time, samples, rises}. `samples` is null where the server gave none or was not asked, and `rises`, which
// is how far the counters rose since the reading before, is null unless that one was good too.

import { element } from "../dom.js";
import { duration, figure } from "../results.js";
import { quantile, risesBy, sum } from "./metrics.js";
import { plot, WINDOW_MS } from "./plot.js";

export const GAUGES = {
  "Slots": "faber_execution_slots",
  "In use": "faber_execution_slots_in_use",
  "Running": "judgeport_queue_working",
  "Waiting": "judgeport_queue_size",
};
const LONGEST_STEP_MS = 5000;
const OUTCOME_TONES = { exited: "good", timed_out: "warn", signaled: "violet", not_started: "muted" };
const CAUSE_TONES = ["bad", "warn", "violet", "blue"];

/** A terminal lasts as long as its user likes, which says nothing of the server. */
const unattended = (samples) => samples.filter(({ labels }) => labels.kind !== "live");

const risesOf = (before, after) => ({
  tasks: risesBy(before, after, "faber_tasks_total", "outcome"),
  refusals: risesBy(before, after, "judgeport_refusals_total", "cause"),
  latency: risesBy(unattended(before), unattended(after), "judgeport_job_duration_seconds_bucket", "le"),
});

/** With one more, which has failed if it has no samples. */
export function withReading(readings, time, samples) {
  const last = readings.at(-1);
  const startOf = (each) => sum(each, "process_start_time_seconds");
  const follows = last && time - last.time <= LONGEST_STEP_MS;
  const isSameRun = follows && samples && last.samples && startOf(samples) === startOf(last.samples);
  const gap = last && !follows ? [{ time, samples: null, rises: null }] : [];
  const reading = { time, samples, rises: isSameRun ? risesOf(last.samples, samples) : null, failed: !samples };
  return [...readings.filter((each) => time - each.time <= WINDOW_MS), ...gap, reading];
}

function totalsOf(readings, counter) {
  const totals = new Map();
  for (const [key, rise] of readings.flatMap(({ rises }) => [...(rises?.[counter] ?? [])])) {
    totals.set(key, (totals.get(key) ?? 0) + rise);
  }
  return totals;
}

export function figuresOf(readings) {
  const [latency, refusals] = [totalsOf(readings, "latency"), totalsOf(readings, "refusals")];
  const taken = (share) => (quantile(latency, share) === null ? "–" : duration(quantile(latency, share) * 1000));
  return [
    element("h2", {}, "In these plots"),
    figure("Jobs ended", `${latency.get("+Inf") ?? 0}`),
    figure("Requests refused", `${[...refusals.values()].reduce((total, count) => total + count, 0)}`),
    figure("Median", taken(0.5)),
    figure("p90", taken(0.9)),
    figure("p99", taken(0.99)),
  ];
}

export function plotsOf(readings) {
  const gauge = (name, tone) => ({
    name,
    tone,
    values: readings.map(({ samples }) => samples && sum(samples, GAUGES[name])),
  });

  /** A series for each label that has risen, and for `always`. */
  function rates(counter, toneOf, always) {
    const perSecond =
      (key) =>
      ({ time, rises }, index) =>
        rises && index ? ((rises[counter].get(key) ?? 0) * 1000) / (time - readings[index - 1].time) : null;
    const risen = [...totalsOf(readings, counter)].filter(([, total]) => total).map(([key]) => key);
    const series = (key, at) => ({
      name: key.replaceAll("_", " "),
      tone: toneOf(key, at),
      values: readings.map(perSecond(key)),
    });
    return (risen.length ? risen : [always]).map(series);
  }

  function latency(name, tone, share) {
    const seconds = readings.map(({ rises }) => rises && quantile(rises.latency, share));
    return { name, tone, values: seconds.map((value) => value && value * 1000) };
  }

  return [
    plot("Slots for /execute and grading", readings, [gauge("Slots", "muted"), gauge("In use", "accent")]),
    plot("Queue of submissions", readings, [gauge("Running", "accent"), gauge("Waiting", "warn")]),
    plot("Latency of jobs in ms, rounded down", readings, [
      latency("Median", "accent", 0.5),
      latency("p90", "violet", 0.9),
    ]),
    plot(
      "Tasks a second, by outcome",
      readings,
      rates("tasks", (key) => OUTCOME_TONES[key] ?? "bad", "exited"),
    ),
    plot(
      "Refusals a second, by cause",
      readings,
      rates("refusals", (_, at) => CAUSE_TONES[at % CAUSE_TONES.length], "refused"),
    ),
  ];
}
