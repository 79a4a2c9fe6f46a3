// The Solve view: a stored problem as a student sees it.

import { call } from "../api.js";
import { bound, byId, fill } from "../dom.js";
import { openDraft } from "../drafts.js";
import { byKey, offerLanguages } from "../languages.js";
import { createPanel } from "../panel.js";
import { createSolution, starterFor } from "../solution.js";
import { forStudent } from "./about.js";
import { createPicker } from "./picker.js";
import { SKELETONS } from "./skeletons.js";
import { pathOf } from "./storing.js";
import { submit } from "./submitting.js";

const STILL_GRADED = "A submission that has reached the server is still graded, and counts toward the marks.";

const completed = (stored) => ({ language: "python", user: "", ...stored });

function languagesFor({ kind, languages: keys }, installed) {
  if (!keys) return byKey(installed.filter((each) => kind === "stdio" || each.gradedAs));
  const named = (key) =>
    byKey(installed).get(key) ?? installed.find(({ name }) => name.toLowerCase().startsWith(`${key} (`));
  return byKey(keys.map((key) => ({ name: key, ...named(key), key })));
}

const skeletonOf = ({ kind }, { mode }) => (kind === "stdio" && SKELETONS[mode]) || "";

async function starterOf(problem, language) {
  if (problem.kind !== "function") return skeletonOf(problem, language);
  return (await starterFor(language.key, { function: problem.function, class: problem.class })).source;
}

/** Returns a function that shows the problem with an id, or else the last. */
export function startSolve(installed) {
  const [draft, save] = openDraft("solve", completed, () => {
    draw();
    solution.rest();
  });
  let problem, languages;

  function current() {
    const [name, language] = [`problem ${problem.id}`, languages.get(draft.language)];
    const work = (draft[name] ??= { sources: {}, starters: {}, replaced: {} });
    const basis = JSON.stringify([problem.kind, problem.function, problem.class]);
    return { name, work, language, basis, starter: () => starterOf(problem, language) };
  }

  const solution = createSolution("solve", { current, onChange: changed });
  const subject = () => JSON.stringify([problem?.revision, draft.language, solution.text()]);
  const panel = createPanel(byId("solve-result"), { subject, go: byId("solve-go") });

  function changed() {
    save();
    panel.markIfStale();
  }

  function draw() {
    bound(byId("user"), draft, "user");
    if (!problem) return;
    solution.open();
    byId("solve-starter").hidden = problem.kind !== "function" && !skeletonOf(problem, current().language);
    changed();
  }

  async function load(id) {
    const found = await call(`${pathOf(id)}?preview=false`);
    return { ...found, about: await forStudent(found) };
  }

  function show(found) {
    byId("solve-work").hidden = !found;
    if (found?.id !== problem?.id) panel.clear();
    if (!found) return;
    problem = found;
    fill(byId("solve-about"), problem.about);
    offerLanguages(byId("solve-language"), (languages = languagesFor(problem, installed)), draft, draw);
    draw();
  }

  byId("user").addEventListener("change", save);
  byId("solve-go").onclick = () => {
    if (byId("solve-work").hidden) return;
    const body = { language: draft.language, source: solution.text(), user: draft.user.trim() || undefined };
    save();
    panel.present("Submitting…", (job) => submit(problem, body, job), { ifStopped: STILL_GRADED });
  };
  return createPicker("solve", {
    load,
    show,
    ifNone: "No problem is stored yet. Store one from the Grade or the Author view.",
  });
}
