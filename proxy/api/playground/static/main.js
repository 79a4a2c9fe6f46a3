// Starts the page.

import { call, UnreachableError } from "./api.js";
import { byId, fill, smallButton } from "./dom.js";
import { startGrade } from "./grade/view.js";
import { installedLanguages } from "./languages.js";
import { CLASS } from "./place.js";
import { startAuthor } from "./problems/author.js";
import { startSolve } from "./problems/solve.js";
import { problem } from "./results.js";
import { startRun } from "./run/view.js";
import { startServer } from "./server/view.js";
import { startTabs } from "./tabs.js";

const RETRY_MS = 2000;

function runOnShortcut(event) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || document.querySelector("dialog")) return;
  event.preventDefault();
  event.stopPropagation(); // or the editor would add a line
  if (!event.repeat) document.querySelector("[role=tabpanel]:not([hidden]) [aria-keyshortcuts]")?.click();
}

const onShow = { author: startAuthor(), server: startServer() };
const followAddress = startTabs((view, id) => onShow[view]?.(id));

async function startEditors() {
  try {
    const languages = await installedLanguages();
    startRun(languages, (await call("config_info")).enable_wait_result);
    startGrade(languages);
    onShow.solve = startSolve(languages);
    document.querySelector("main").classList.remove("loading");
    fill(byId("notice"));
    if (!byId("solve").hidden) followAddress();
  } catch (error) {
    const isOutage = error instanceof UnreachableError;
    if (isOutage) setTimeout(startEditors, RETRY_MS);
    const again = smallButton("Try again", () => {
      fill(byId("notice"));
      startEditors();
    });
    fill(byId("notice"), problem([`${error.message} `, !isOutage && again]));
  }
}

if (CLASS) {
  document.title = `${CLASS} · ${document.title}`;
  byId("class").textContent = `class ${CLASS}`;
}
document.addEventListener("keydown", runOnShortcut, { capture: true });
followAddress();
startEditors();
