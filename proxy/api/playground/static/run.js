// The Run view: one submission, through Judge0's API.

import { call, pause } from "./api.js";
import { callAndShow } from "./curl.js";
import { bound, byId, element } from "./dom.js";
import { openDraft } from "./drafts.js";
import { createEditor } from "./editor.js";
import { PROGRAMS, STDIN } from "./examples.js";
import { offerLanguages } from "./languages.js";
import { duration, figure, output, present, size, verdict } from "./results.js";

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
  const [draft, save] = openDraft("run", { language: "71", sources: {}, stdin: STDIN, expected: "" });
  const editor = createEditor(byId("run-editor"));
  bound(byId("stdin"), draft, "stdin");
  bound(byId("expected"), draft, "expected");
  offerLanguages(byId("run-language"), languages, draft, ({ mode }) =>
    editor.open(draft.sources[draft.language] ?? PROGRAMS[draft.language] ?? PROGRAMS[mode] ?? "", mode, (text) => {
      draft.sources[draft.language] = text;
      save();
    }),
  );

  byId("run-go").onclick = () =>
    present(byId("run-result"), async () => {
      const { base, id } = languages.get(draft.language);
      const expected_output = draft.expected || undefined;
      const submission = { language_id: id, source_code: editor.text(), stdin: draft.stdin, expected_output };
      return resultOf(await judged(base, submission, mayWait));
    });
}
