// The Author view: stores a package, shows what the server made of it, verifies it, and reads its marks.

import { call } from "../api.js";
import { ask } from "../dialog.js";
import { byId, element, fill, row } from "../dom.js";
import { createPanel } from "../panel.js";
import { listOf, remarkOf } from "../report.js";
import { note, verdict } from "../results.js";
import { forAuthor } from "./about.js";
import { marksOf, submissionOf } from "./marks.js";
import { droppedIn, isPackage, ofChosen, ofDropped } from "./packages.js";
import { createPicker } from "./picker.js";
import { idFrom, pathOf, store } from "./storing.js";
import { verify } from "./verifying.js";

/** Calls `take` with what is dropped anywhere on the page. An editor keeps a source file for itself. */
function watchDrops(take) {
  const showTarget = (isOver) => document.body.classList.toggle("dropping", isOver);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    showTarget(true);
  });
  addEventListener("dragleave", () => showTarget(false));

  function onDrop(event) {
    showTarget(false);
    const dropped = droppedIn(event.dataTransfer);
    if (!dropped.length || (event.target.closest(".editor") && !dropped.some(isPackage))) return;
    event.preventDefault();
    event.stopPropagation();
    take(dropped);
  }
  addEventListener("drop", onDrop, { capture: true });
}

/** Returns a function that shows the problem with an id, or else the last. */
export function startAuthor() {
  let problem = null;
  const storing = createPanel(byId("upload-result"), { go: byId("choose-file") });
  const verifying = createPanel(byId("verify-result"), {
    subject: () => `${problem?.revision}`,
    go: byId("verify-stored"),
  });
  const marking = createPanel(byId("marks"), { go: byId("refresh-marks") });
  const reading = createPanel(byId("submission"), {});

  const read = (mark) =>
    reading.present("Loading…", ({ signal }) => submissionOf(problem, mark, signal), { restarts: true });

  function showMarks() {
    marking.present("Loading…", ({ signal }) => marksOf(problem, read, signal), { restarts: true, inSight: null });
  }

  function show(found) {
    if (found?.id !== problem?.id) for (const panel of [verifying, reading]) panel.clear();
    problem = found;
    byId("author-work").hidden = byId("delete").hidden = !found;
    if (!found) return;
    const link = element("a", { href: `#/solve/${found.id}` }, "Open it as a student");
    fill(byId("author-about"), forAuthor(found), element("p", {}, link));
    verifying.markIfStale();
    showMarks();
  }

  const load = (id) => call(`${pathOf(id)}?preview=true`, { asAuthor: true });
  const open = createPicker("author", { load, show, ifNone: "No problem is stored yet." });

  function upload(packageOf) {
    async function work(job) {
      const { name, body } = packageOf();
      const stored = await store(idFrom(name), body, job);
      if (!stored) return note("Nothing was stored.");
      await open(stored.id);
      return [
        row(verdict(`Stored as ${stored.id}, revision ${stored.revision}`, "good")),
        listOf(stored.warnings.map(remarkOf)),
      ];
    }
    storing.present("Reading the package…", work, { restarts: true });
  }

  async function remove() {
    const { id } = problem;
    const text = "Students can no longer open it or submit to it. The API keeps its submissions and marks.";
    if ((await ask({ title: `Delete ${id}?`, text, action: "Delete" })) === null) return;
    async function work() {
      await call(pathOf(id), { method: "DELETE", asAuthor: true });
      await open();
      return note(`${id} was deleted.`);
    }
    storing.present("Deleting…", work, { restarts: true });
  }

  for (const kind of ["file", "folder"]) {
    const input = byId(`package-${kind}`);
    byId(`choose-${kind}`).onclick = () => input.click();
    input.onchange = () => {
      const files = [...input.files];
      input.value = ""; // so that the same one can be chosen again
      if (files.length) upload(() => ofChosen(files));
    };
  }
  watchDrops((dropped) => {
    if (byId("author").hidden) byId("tab-author").click();
    upload(() => ofDropped(dropped));
  });
  byId("verify-stored").onclick = () => problem && verifying.present("Verifying…", (job) => verify(problem, job));
  byId("refresh-marks").onclick = showMarks;
  byId("delete").onclick = remove;
  return open;
}
