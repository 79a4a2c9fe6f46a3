// Shows a request as a curl command, with a button that copies it.

import { call, needsKey } from "./api.js";
import { element, fill } from "./dom.js";
import { members } from "./json.js";

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** JSON allows these control characters in a string, but a terminal would obey them. */
const forTerminal = (json) => json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);

function commandFor(path, body) {
  const words = [`curl ${quoted(new URL(path, location.href).href)}`];
  if (needsKey(path)) words.push('-H "Authorization: Bearer $JUDGEPORT_KEY"');
  // A quoted here-document expands nothing and has no limit on its size, and no line of JSON can end it.
  if (body) words.push("-H 'Content-Type: application/json'", `--data-binary @- <<'END'\n{${forTerminal(members(body).join(",\n "))}}\nEND`);
  return words.join(" \\\n  ");
}

export function showCurl(panel, path, body) {
  const command = commandFor(path, body);
  const text = element("pre", {}, command);
  const status = element("span", { className: "muted", role: "status" });
  async function copy() {
    try {
      await navigator.clipboard.writeText(`${command}\n`);
      status.textContent = "Copied";
    } catch {
      // Browsers give no clipboard to plain HTTP, except on localhost.
      getSelection().selectAllChildren(text);
      status.textContent = "Selected: now copy it";
    }
  }
  const button = element("button", { className: "small", onclick: copy }, "Copy as curl");
  fill(panel, element("div", { className: "bar" }, element("h2", {}, "The request"), status, button), text);
  panel.classList.add("curl");
  panel.hidden = false;
}

/** Shows it afterwards, when it is known whether a key was needed. */
export const callAndShow = (panel, path, body) => call(path, body).finally(() => showCurl(panel, path, body));
