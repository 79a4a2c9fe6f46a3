// The Server view, from /info and /metrics. It asks the server only while it is in sight.

import { call, NoKeyError, pause } from "./api.js";
import { callAndShow, showCurl } from "./curl.js";
import { byId, element, fill, table } from "./dom.js";
import { TRAFFIC } from "./examples.js";
import { parseMetrics, quantile, risesBy, sum, sumsBy } from "./metrics.js";
import { plot, WINDOW_MS } from "./plot.js";
import { problem } from "./results.js";

const METRICS = "api/v1/metrics";
const POLL_MS = 1000;
const PYTHON = 71;
const GAUGES = {
  "Slots": "faber_execution_slots",
  "In use": "faber_execution_slots_in_use",
  "Running": "judgeport_queue_working",
  "Waiting": "judgeport_queue_size",
};
const OUTCOME_TONES = { exited: "good", timed_out: "warn", signaled: "violet", not_started: "muted" };

function plotsOf(readings) {
  const times = readings.map(({ time }) => time);
  const gauge = (name, tone) => ({ name, tone, values: readings.map(({ samples }) => sum(samples, GAUGES[name])) });
  const rises = (metric, label) =>
    readings.map(({ samples }, index) => risesBy(readings[Math.max(index - 1, 0)].samples, samples, metric, label));

  const ended = rises("faber_tasks_total", "outcome");
  const perSecond = (count, index) => (index ? (count * 1000) / (times[index] - times[index - 1]) : null);
  const outcomes = [...ended[0].keys()]
    .map((name) => ({
      name: name.replaceAll("_", " "),
      tone: OUTCOME_TONES[name] ?? "bad",
      values: ended.map((counts, index) => perSecond(counts.get(name), index)),
    }))
    .filter(({ name, values }) => name === "exited" || values.some(Boolean));

  function latency(name, tone, histogram, share) {
    const seconds = rises(`${histogram}_duration_seconds_bucket`, "le").map((buckets) => quantile(buckets, share));
    return { name, tone, values: seconds.map((value) => value && value * 1000) };
  }

  return [
    plot("Slots for /execute and grading", times, [gauge("Slots", "muted"), gauge("In use", "accent")]),
    plot("Queue of submissions", times, [gauge("Running", "accent"), gauge("Waiting", "warn")]),
    plot("Tasks a second, by outcome", times, outcomes),
    plot("Latency in ms, estimated", times, [
      latency("Submissions p50", "accent", "judgeport_submission", 0.5),
      latency("p95", "violet", "judgeport_submission", 0.95),
      latency("/execute p50", "blue", "faber_execute", 0.5),
    ]),
  ];
}

/** Returns a function that updates the figures. The links stay in place, as one may have the focus. */
function showClasses(info) {
  const cells = [];
  const rows = info.classes.map((name) => {
    const title = name === info.class ? name : element("a", { href: `classes/${name}/` }, name);
    const figures = Object.values(GAUGES).map((metric) => ({ name, metric, cell: element("td") }));
    cells.push(...figures);
    return element("tr", {}, element("td", {}, title), figures.map(({ cell }) => cell));
  });
  fill(byId("classes"), table(["Class", ...Object.keys(GAUGES)], rows));
  return (samples) => {
    for (const { name, metric, cell } of cells) cell.textContent = sumsBy(samples, metric, "class").get(name);
  };
}

function verdictsOf(samples) {
  const total = sum(samples, "judgeport_submissions_total");
  if (!total) return element("p", { className: "muted" }, "None yet.");
  const counts = [...sumsBy(samples, "judgeport_submissions_total", "status")].filter(([, count]) => count);
  const rows = counts.map(([status, value]) => {
    const percent = `${Math.round((100 * value) / total)}%`;
    const bar = element("div", { className: status === "Accepted" ? "good" : "bad", role: "img", ariaLabel: percent });
    bar.style.width = percent;
    const share = element("td", { className: "share" }, bar);
    return element("tr", {}, element("td", {}, status), element("td", {}, `${value}`), share);
  });
  return table(["Verdict", "Count", "Share"], rows);
}

async function sendTraffic() {
  const submission = (_, index) => ({ language_id: PYTHON, ...TRAFFIC[index % TRAFFIC.length] });
  const submissions = Array.from({ length: 20 }, submission);
  fill(byId("traffic-problem"));
  try {
    await callAndShow(byId("server-curl"), "submissions/batch", { submissions });
  } catch (error) {
    fill(byId("traffic-problem"), problem(error.message));
  }
}

let readings = [];
let updateClasses = null;
let watching = false;

async function refresh() {
  if (!updateClasses) {
    const info = await call("api/v1/info");
    const scope = info.classes.length > 1 ? "all classes together" : `the class ${info.class}`;
    byId("about").textContent = `judgeport ${info.version}: ${scope}`;
    updateClasses = showClasses(info);
    showCurl(byId("server-curl"), METRICS);
  }
  const samples = parseMetrics(await call(METRICS));
  const time = performance.now();
  readings = [...readings.filter((reading) => time - reading.time <= WINDOW_MS), { time, samples }];
  fill(byId("plots"), plotsOf(readings));
  fill(byId("verdicts"), verdictsOf(samples));
  updateClasses(samples);
}

/** Goes on until the view is hidden, or a request for the key is turned down. */
export async function watchServer() {
  byId("traffic").onclick = sendTraffic;
  if (watching) return;
  watching = true;
  while (!byId("server").hidden) {
    try {
      if (!document.hidden) await refresh();
      fill(byId("server-problem"));
    } catch (error) {
      if (byId("server-problem").textContent !== error.message) fill(byId("server-problem"), problem(error.message));
      if (error instanceof NoKeyError) break;
    }
    await pause(POLL_MS);
  }
  watching = false;
}
