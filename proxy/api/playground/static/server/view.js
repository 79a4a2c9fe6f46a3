// The Server view, from /info, /health and /metrics. It asks the server only while it is in sight.

import { call, NoAnswerError, NoKeyError, pause, UnreachableError } from "../api.js";
import { createCurl } from "../curl.js";
import { byId, fill } from "../dom.js";
import { problem, verdict } from "../results.js";
import { parseMetrics } from "./metrics.js";
import { figuresOf, plotsOf, withReading } from "./readings.js";
import { sharesOf, showClasses } from "./tables.js";

const METRICS = "api/v1/metrics";
const POLL_MS = 1000;
const ANSWER_MS = 3000;
const HEALTH_MS = 5000;
const PYTHON = 71;
const TRAFFIC = [
  { source_code: "print(sum(range(10**6)))" },
  { source_code: "print(6 * 7)", expected_output: "42" },
  { source_code: "import time; time.sleep(0.5)" },
  { source_code: "print(6 * 9)", expected_output: "42" },
  { source_code: "print(1 / 0)" },
];
const UP = { name: "Up", tone: "good" };

function stateOf(error) {
  if (error instanceof NoAnswerError) return { name: "Not answering", tone: "warn", why: error.message };
  if (error instanceof UnreachableError) return { name: "Down", tone: "bad", why: error.message };
  if (error.reply?.status === "shutting_down") return { name: "Shutting down", tone: "warn" };
  if (error.reply?.status === "unavailable") return { name: "Cannot take work", tone: "bad", why: error.message };
  return { name: "Not known", tone: "muted", why: error.message };
}

/** Returns a function that watches until the view is hidden, or a request for the key is turned down. */
export function startServer() {
  let [readings, updateClasses, isWatching] = [[], null, false];
  let [shownState, health, healthAt] = [null, UP, -Infinity];
  let request = { path: METRICS };
  const redrawCurl = createCurl(byId("server-curl"), () => request);

  function showState(state) {
    if (JSON.stringify(state) === JSON.stringify(shownState)) return; // or a screen reader would say it each second
    if (state === UP) fill(byId("traffic-problem"));
    shownState = state;
    fill(byId("server-state"), verdict(state.name, state.tone));
    fill(byId("server-problem"), state.why && problem(state.why));
  }

  /** It may take seconds, so the readings do not wait for it. */
  async function checkHealth() {
    healthAt = performance.now();
    const found = await call("api/v1/health", { timeoutMs: HEALTH_MS }).then(
      () => null,
      (error) => error,
    );
    health = found?.reply ? stateOf(found) : UP;
  }

  async function samplesNow() {
    if (!updateClasses || readings.at(-1)?.failed) {
      const info = await call("api/v1/info", { timeoutMs: ANSWER_MS });
      const scope = info.classes.length > 1 ? "all classes together" : `the class ${info.class}`;
      byId("about").textContent = `judgeport ${info.version}: ${scope}`;
      updateClasses = showClasses(byId("classes"), info);
      redrawCurl();
      await checkHealth();
    } else if (performance.now() - healthAt > HEALTH_MS) checkHealth();
    return parseMetrics(await call(METRICS, { timeoutMs: ANSWER_MS }));
  }

  function draw(samples) {
    readings = withReading(readings, performance.now(), samples);
    fill(byId("figures"), figuresOf(readings));
    fill(byId("plots"), plotsOf(readings));
    fill(byId("refusals"), sharesOf(samples, "judgeport_refusals_total", "cause", "Cause"));
    fill(byId("verdicts"), sharesOf(samples, "judgeport_submissions_total", "status", "Verdict"));
    updateClasses?.(samples);
  }

  async function sendTraffic() {
    const submissions = Array.from({ length: 20 }, (_, at) => ({
      language_id: PYTHON,
      ...TRAFFIC[at % TRAFFIC.length],
    }));
    request = { path: "submissions/batch", body: { submissions } };
    fill(byId("traffic-problem"));
    await call(request.path, request).catch((error) => fill(byId("traffic-problem"), problem(error.message)));
    redrawCurl();
  }

  byId("traffic").onclick = sendTraffic;
  return async function watch() {
    if (isWatching) return;
    isWatching = true;
    for (; !byId("server").hidden; await pause(POLL_MS)) {
      if (document.hidden) continue;
      try {
        draw(await samplesNow());
        showState(health);
      } catch (error) {
        showState(stateOf(error));
        if (error instanceof NoKeyError) break;
        draw(null);
      }
    }
    isWatching = false;
  };
}
