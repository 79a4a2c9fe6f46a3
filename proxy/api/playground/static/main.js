// Starts the page.

import { call } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { startGrade } from "./grade.js";
import { installedLanguages } from "./languages.js";
import { problem } from "./results.js";
import { startRun } from "./run.js";
import { watchServer } from "./server.js";
import { startTabs } from "./tabs.js";

function runOnShortcut(event) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || byId("key-dialog").open) return;
  event.preventDefault();
  event.stopPropagation(); // or the editor would add a line
  if (!event.repeat) document.querySelector("[role=tabpanel]:not([hidden]) .primary")?.click();
}

async function startEditors() {
  fill(byId("notice"));
  try {
    const languages = await installedLanguages();
    startRun(languages, (await call("config_info")).enable_wait_result);
    startGrade(languages);
    document.querySelector("main").classList.remove("loading");
  } catch (error) {
    const again = element("button", { className: "small", onclick: startEditors }, "Try again");
    fill(byId("notice"), problem([`${error.message} `, again]));
  }
}

document.addEventListener("keydown", runOnShortcut, { capture: true });
startTabs((view) => view === "server" && watchServer());
startEditors();
