// The Grade view: writes a problem about a function or a class, grades it, verifies it and stores it.

import { call } from "../api.js";
import { createCurl } from "../curl.js";
import { bound, byId, element, row } from "../dom.js";
import { openDraft } from "../drafts.js";
import { byKey, offerLanguages } from "../languages.js";
import { createPanel } from "../panel.js";
import { idFrom, store } from "../problems/storing.js";
import { listOf, reportOf } from "../report.js";
import { note, problem as failure, verdict } from "../results.js";
import { createSolution, starterFor } from "../solution.js";
import { createUndoBar } from "../undo.js";
import { asFields, checkNames } from "./case.js";
import { editCases, showMistake } from "./cases.js";
import { CLASS, FUNCTION } from "./examples.js";
import { mistakeIn } from "./findings.js";
import { clearMarks, focusOn, mistakeOf, sentenceOf } from "./mistakes.js";
import { problemOf, signatureOf, warningOn } from "./problem.js";
import { editSignature } from "./signature.js";

const [GRADE, VERIFY] = ["api/v1/grade/function", "api/v1/problems/verify"];
const GRADED_BY = ["order", "tolerance", "scored", "cpuMs", "memoryMib"];
const STORED_WITH = ["id", "title", "statement"];

/** The draft is the function's problem, and holds the class's as `design`. */
const completed = (stored) => ({
  ...FUNCTION,
  language: "python",
  kind: "function",
  ...stored,
  design: { ...structuredClone(CLASS), ...stored.design },
});

export function startGrade(installed) {
  const languages = byKey(installed.filter((each) => each.gradedAs));
  const [draft, save] = openDraft("grade", completed, () => {
    draw();
    solution.rest();
  });
  const edited = () => (draft.kind === "class" ? draft.design : draft);
  let path = GRADE;

  const solution = createSolution("grade", {
    current: () => ({
      name: draft.kind,
      work: edited(),
      language: languages.get(draft.language),
      basis: JSON.stringify(signatureOf(edited().signature)),
      starter: async () => (await starterFor(draft.language, signatureOf(edited().signature))).source,
    }),
    explain: (error) => sentenceOf(mistakeOf(error)),
    onChange: changed,
  });
  const request = () => ({ path, body: { language: draft.language, source: solution.text(), ...problemOf(edited()) } });
  const subjectOf = (names) => () =>
    JSON.stringify([draft.language, solution.text(), names.map((name) => edited()[name])]);
  const graded = ["signature", "cases", ...GRADED_BY];
  const panel = createPanel(byId("grade-result"), { subject: subjectOf(graded), go: byId("grade-go") });
  const storing = createPanel(byId("store-result"), {
    subject: subjectOf([...graded, ...STORED_WITH]),
    go: byId("store"),
  });
  const redrawCurl = createCurl(byId("grade-curl"), request);
  const undoBar = createUndoBar(byId("grade-undo"), byId("add-case"));

  function changed() {
    save();
    panel.markIfStale();
    storing.markIfStale();
    redrawCurl();
  }

  function problemChanged() {
    byId("points-warning").textContent = warningOn(edited());
    byId("problem-id").placeholder = idFrom(edited().signature.name);
    undoBar.withdraw();
    solution.follow();
    changed();
  }

  /** What the editors of the signature and the cases call, when they change more than a text. */
  const edits = {
    redrawCases() {
      clearMarks(byId("problem"));
      editCases(byId("cases"), edited(), edits);
    },

    /** Gives the focus to the control of this place. */
    redraw(place) {
      editSignature(byId("signature"), edited(), edits);
      edits.redrawCases();
      problemChanged();
      if (place) focusOn(place);
    },

    remove(what, action) {
      const { signature, cases } = structuredClone(edited());
      const text = `${what[0].toUpperCase()}${what.slice(1)} was removed.`;
      const redrawn = (change) => () => {
        change();
        edits.redraw();
      };
      undoBar.offer(
        text,
        redrawn(action),
        redrawn(() => Object.assign(edited(), { signature, cases })),
      );
    },
  };

  function draw() {
    byId(`kind-${draft.kind}`).checked = true;
    for (const name of [...GRADED_BY, ...STORED_WITH]) bound(byId(`problem-${name}`), edited(), name);
    solution.open();
    edits.redraw();
    solution.follow(0);
  }

  function shown(mistake) {
    showMistake(byId("cases"), mistake);
    return sentenceOf(mistake);
  }

  const remarksOn = (findings) => findings.map(mistakeIn).map(shown);

  const explained = (error) => failure(shown(mistakeOf(error)));

  /** Work whose mistakes are shown at their fields. */
  const explaining = (work) => (job) => {
    clearMarks(byId("problem"));
    return work(job).catch(explained).finally(redrawCurl);
  };

  async function grade({ signal }) {
    const [{ body }, kind] = [request(), draft.kind];
    const report = await call(GRADE, { body, signal });
    return reportOf(report, { kind, limits: body.limits, remarks: remarksOn(report.warnings) });
  }

  async function verify({ signal }) {
    const [{ body }, kind, warning] = [request(), draft.kind, warningOn(edited())];
    const { ok, findings, report } = await call(VERIFY, { body, signal });
    const headline = ok ? verdict("Ready for students", "good") : verdict("Needs work", "warn");
    return reportOf(report, { kind, headline, remarks: [...remarksOn(findings), warning].filter(Boolean) });
  }

  async function storeProblem(job) {
    const { id, title, statement, signature } = edited();
    const solutions = solution.isOwn()
      ? [{ name: draft.language, language: draft.language, source: solution.text() }]
      : [];
    const body = {
      kind: "function",
      title: title.trim() || signature.name,
      statement,
      ...problemOf(edited()),
      solutions,
    };
    const stored = await store(id.trim() || idFrom(signature.name), async () => body, job);
    if (!stored) return note("Nothing was stored.");
    const link = (view, text) => element("a", { href: `#/${view}/${stored.id}` }, text);
    const links = [link("solve", "Solve it"), link("author", "See its marks")];
    return [
      row(verdict(`Stored as ${stored.id}, revision ${stored.revision}`, "good"), links),
      listOf(remarksOn(stored.warnings)),
    ];
  }

  async function addCase() {
    const { signature, cases } = edited();
    checkNames(signature);
    const { skeleton } = await starterFor("python", signatureOf(signature));
    cases.push(asFields(skeleton, signature));
    edits.redraw(`cases[${cases.length - 1}]`);
  }

  function send(to, doing, work) {
    path = to;
    panel.present(doing, explaining(work));
  }

  offerLanguages(byId("grade-language"), languages, draft, () => {
    solution.open();
    changed();
  });
  byId("kinds").oninput = ({ target }) => {
    draft.kind = target.value;
    draw();
  };
  byId("problem").oninput = ({ target }) => {
    if (!target.closest(".case")) target.removeAttribute("aria-invalid"); // a case checks itself
    problemChanged();
  };
  byId("store-fields").oninput = changed;
  byId("grade-go").onclick = () => send(GRADE, "Grading…", grade);
  byId("verify").onclick = () => send(VERIFY, "Verifying…", verify);
  byId("store").onclick = () => storing.present("Storing…", explaining(storeProblem));
  byId("add-case").onclick = () => addCase().catch((error) => panel.present("", async () => explained(error)));
  draw();
}
