// The view that grades a function.

import { call } from "./api.js";
import { asFields, toRequest } from "./case.js";
import { editCases } from "./cases.js";
import { callAndShow } from "./curl.js";
import { bound, byId, element, fill } from "./dom.js";
import { openDraft } from "./drafts.js";
import { createEditor } from "./editor.js";
import { PROBLEM } from "./examples.js";
import { parse, parseTyped } from "./json.js";
import { offerLanguages } from "./languages.js";
import { gradeReport, verifyReport } from "./report.js";
import { present, problem } from "./results.js";
import { editSignature } from "./signature.js";

const STARTER = "api/v1/problems/starter";

const note = (text) => element("p", { className: "muted" }, text);

function requestOf({ language, signature, cases, order, tolerance }, source) {
  if (!cases.length) throw new Error("Add a case first.");
  const sent = cases.map((edited, index) => {
    try {
      return toRequest(edited, signature);
    } catch (error) {
      throw new Error(`Case ${index + 1}: ${error.message}`);
    }
  });
  const compare = { unordered: parse(order) };
  if (tolerance.trim()) compare.tolerance = parseTyped(tolerance, "The tolerance");
  return { language, source, function: signature, cases: sent, compare };
}

export function startGrade(installed) {
  const languages = new Map(installed.filter((each) => each.gradedAs).map((each) => [each.gradedAs, each]));
  const [draft, save] = openDraft("grade", { ...PROBLEM, language: "python", order: "false", tolerance: "" });
  const editor = createEditor(byId("grade-editor"));
  const show = (work) => present(byId("grade-result"), work);
  const send = (path, body) => callAndShow(byId("grade-curl"), path, body);
  const starterRequest = () => structuredClone({ language: draft.language, function: draft.signature });
  const drawCases = () => editCases(byId("cases"), draft.cases, draft.signature);

  async function writeStarter({ overCode }) {
    const asked = starterRequest();
    const { source } = await send(STARTER, asked);
    // The language may have been changed, or typing begun, while the reply was on its way.
    if (asked.language !== draft.language || (editor.text() && !overCode)) return [];
    const advice = editor.text() && " Undo in the editor brings back yours.";
    editor.replace(source);
    return note(`This is the starter code for the signature.${advice}`);
  }

  async function addCase() {
    const asked = starterRequest();
    draft.cases.push(asFields((await call(STARTER, asked)).skeleton, asked.function));
    save();
    drawCases();
    byId("cases").lastChild.querySelector("textarea, select")?.focus();
  }

  function openLanguage({ mode }) {
    editor.open(draft.sources[draft.language] ?? "", mode, (text) => {
      draft.sources[draft.language] = text;
      save();
    });
    if (!editor.text()) show(() => writeStarter({ overCode: false }));
  }

  const dropField = (index) => draft.cases.forEach((edited) => edited.fields?.splice(index, 1));
  editSignature(byId("signature"), draft.signature, dropField, drawCases);
  drawCases();
  bound(byId("order"), draft, "order");
  bound(byId("tolerance"), draft, "tolerance");
  offerLanguages(byId("grade-language"), languages, draft, openLanguage);

  const grade = (path, report) => show(async () => report(await send(path, requestOf(draft, editor.text()))));
  byId("grade-go").onclick = () => grade("api/v1/grade/function", gradeReport);
  byId("verify").onclick = () => grade("api/v1/problems/verify", verifyReport);
  byId("starter").onclick = () => show(() => writeStarter({ overCode: true }));
  byId("add-case").onclick = () => addCase().catch((error) => fill(byId("grade-result"), problem(error.message)));
}
