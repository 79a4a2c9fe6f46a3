// The Run view: a program in a terminal, or on prepared input as one submission through Judge0's API.

import { call, NoSocketError, pause } from "./api.js";
import { callAndShow } from "./curl.js";
import { bound, byId, element, fill } from "./dom.js";
import { openDraft } from "./drafts.js";
import { createEditor } from "./editor.js";
import { PROGRAMS, STDIN } from "./examples.js";
import { offerLanguages } from "./languages.js";
import { runLive } from "./live.js";
import { duration, figure, output, present, problem, size, verdict } from "./results.js";

const FIELDS = "fields=status,stdout,stderr,compile_output,message,time,memory,exit_code";
const ACCEPTED = 3;
const POLL_MS = 250;

async function judged(base, submission, mayWait) {
  if (mayWait) return callAndShow(byId("run-curl"), `${base}submissions?wait=true&${FIELDS}`, submission);
  const { token } = await callAndShow(byId("run-curl"), `${base}submissions`, submission);
  for (;;) {
    await pause(POLL_MS);
    const result = await call(`${base}submissions/${token}?${FIELDS}`);
    if (result.status.id >= ACCEPTED) return result;
  }
}

function resultOf({ status, stdout, stderr, compile_output, message, time, memory, exit_code }) {
  const ran = time !== null;
  return [
    element(
      "div",
      { className: "row" },
      verdict(status.description, status.id === ACCEPTED ? "good" : "bad"),
      ran && [figure("CPU", duration(time * 1000)), figure("Memory", size(memory * 1024))],
      exit_code && figure("Exit code", `${exit_code}`),
    ),
    message && element("p", {}, message),
    output("Compiler", compile_output),
    output("Output", stdout),
    output("Standard error", stderr),
    ran && !stdout && !stderr && element("p", { className: "muted" }, "It printed nothing."),
  ];
}

export function startRun(installed, mayWait) {
  const languages = new Map(installed.map((language) => [language.base + language.id, language]));
  const [draft, save] = openDraft("run", { language: "71", typed: true, sources: {}, stdin: STDIN, expected: "" });
  const editor = createEditor(byId("run-editor"));
  bound(byId("stdin"), draft, "stdin");
  bound(byId("expected"), draft, "expected");
  offerLanguages(byId("run-language"), languages, draft, ({ mode }) =>
    editor.open(draft.sources[draft.language] ?? PROGRAMS[draft.language] ?? PROGRAMS[mode] ?? "", mode, (text) => {
      draft.sources[draft.language] = text;
      save();
    }),
  );

  let running = new AbortController();

  function showInput(typed) {
    draft.typed = typed;
    byId(typed ? "typed" : "prepared").checked = true;
    byId("typed-panel").hidden = byId("stop").hidden = !typed;
    byId("prepared-panel").hidden = typed;
    byId("run-curl").hidden = true;
    running.abort();
  }

  async function onPreparedInput({ base, id }) {
    const expected_output = draft.expected || undefined;
    const submission = { language_id: id, source_code: editor.text(), stdin: draft.stdin, expected_output };
    return resultOf(await judged(base, submission, mayWait));
  }

  async function inTerminal(language) {
    running.abort();
    const mine = (running = new AbortController());
    byId("stop").disabled = false;
    const say = (text) => fill(byId("run-result"), element("p", { className: "state" }, text));
    try {
      return await runLive(language, editor.text(), mine, say);
    } catch (error) {
      if (!(error instanceof NoSocketError)) throw error;
      showInput(false);
      byId("stdin").focus();
      return problem(`${error.message} You can still run the program: write its input above, and press Run.`);
    } finally {
      if (mine === running) {
        if (document.activeElement === byId("stop")) byId("run-go").focus();
        byId("stop").disabled = true;
      }
    }
  }

  showInput(draft.typed);
  byId("typed").oninput = byId("prepared").oninput = () => showInput(byId("typed").checked);
  byId("stop").onclick = () => running.abort();
  byId("run-go").onclick = () =>
    present(byId("run-result"), () => (draft.typed ? inTerminal : onPreparedInput)(languages.get(draft.language)));
}
