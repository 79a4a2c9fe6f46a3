// The Run view: a program in a terminal, or on prepared input.

import { NoSocketError } from "../api.js";
import { createCurl } from "../curl.js";
import { bound, byId } from "../dom.js";
import { openDraft } from "../drafts.js";
import { createEditor } from "../editor.js";
import { offerLanguages } from "../languages.js";
import { createPanel } from "../panel.js";
import { problem } from "../results.js";
import { createUndoBar, singleClick } from "../undo.js";
import { PROGRAMS, STDIN } from "./examples.js";
import { runLive } from "./live.js";
import { requestFor, runPrepared } from "./prepared.js";

const NOT_RECALLED = "Judge0's API cannot recall a submission, so the server ends this one at its time limit.";

/** A draft may have one input for all its programs. */
function completed({ stdin, expected = "", ...stored }) {
  const draft = { language: "71", typed: true, sources: {}, inputs: {}, ...stored };
  if (stdin === undefined) return draft;
  for (const language of [draft.language, ...Object.keys(draft.sources)]) draft.inputs[language] = { stdin, expected };
  return draft;
}

export function startRun(installed, mayWait) {
  const languages = new Map(installed.map((language) => [language.base + language.id, language]));
  const [draft, save] = openDraft("run", completed, draw);
  const language = () => languages.get(draft.language);
  const example = () => PROGRAMS[draft.language] ?? PROGRAMS[language().mode] ?? "";
  const exampleInput = () => ({ stdin: example() && STDIN, expected: "" });
  let input;

  const editor = createEditor(byId("run-editor"), (text) => {
    draft.sources[draft.language] = text;
    changed();
  });
  const request = () => requestFor(language(), editor.text(), input, mayWait);
  const subject = () => JSON.stringify([draft.language, editor.text(), !draft.typed && input]);
  const panel = createPanel(byId("run-result"), { subject, stop: byId("stop"), go: byId("run-go") });
  const redrawCurl = createCurl(byId("run-curl"), request);
  const undoBar = createUndoBar(byId("run-undo"), byId("reset"));

  function changed() {
    save();
    undoBar.withdraw();
    panel.markIfStale();
    redrawCurl();
  }

  function draw() {
    input = { ...(draft.inputs[draft.language] ?? exampleInput()) };
    bound(byId("stdin"), input, "stdin");
    bound(byId("expected"), input, "expected");
    byId(draft.typed ? "typed" : "prepared").checked = true;
    byId("typed-panel").hidden = !draft.typed;
    byId("prepared-panel").hidden = byId("run-curl").hidden = draft.typed;
    editor.open(draft.language, draft.sources[draft.language] ?? example(), language().mode);
    changed();
  }

  function put(source, given) {
    draft.sources[draft.language] = source;
    draft.inputs[draft.language] = given;
    draw();
  }

  function reset() {
    const [source, given] = [editor.text(), input];
    undoBar.offer(
      "The program and its input were reset.",
      () => put(example(), exampleInput()),
      () => put(source, given),
    );
  }

  async function inTerminal(job) {
    try {
      return await runLive(language(), editor.text(), job, () => byId("stop").click());
    } catch (error) {
      if (!(error instanceof NoSocketError)) throw error;
      draft.typed = false;
      draw();
      byId("stdin").focus();
      return problem(`${error.message} You can still run the program: write its input above, and press Run.`);
    }
  }

  function run() {
    if (draft.typed) panel.present("Starting…", inTerminal, { restarts: true, inSight: byId("run-input") });
    else
      panel.present("Running…", (job) => runPrepared(request(), job).finally(redrawCurl), { ifStopped: NOT_RECALLED });
  }

  offerLanguages(byId("run-language"), languages, draft, draw);
  byId("typed").oninput = byId("prepared").oninput = () => {
    draft.typed = byId("typed").checked;
    panel.clear();
    draw();
  };
  byId("prepared-panel").oninput = () => {
    draft.inputs[draft.language] = input;
    changed();
  };
  byId("reset").onclick = singleClick(reset);
  byId("run-go").onclick = run;
  draw();
}
