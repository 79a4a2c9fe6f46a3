// Shows the request for what is on the screen as a curl command, with a button that copies it.

import { needsKey } from "./api.js";
import { element, fill, smallButton } from "./dom.js";
import { endsOf } from "./excerpts.js";
import { members } from "./json.js";

const REDRAW_MS = 200;

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** JSON allows these control characters in a string, but a terminal would obey them. */
const forTerminal = (json) => json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);

function commandFor({ path, body }) {
  const words = [`curl ${quoted(new URL(path, location.href).href)}`];
  if (needsKey(path)) words.push('-H "Authorization: Bearer $JUDGEPORT_KEY"');
  if (body) {
    // A quoted here-document expands nothing and has no limit on its size, and no line of JSON can end it.
    const json = forTerminal(members(body).join(",\n "));
    words.push("-H 'Content-Type: application/json'", `--data-binary @- <<'END'\n{${json}}\nEND`);
  }
  return words.join(" \\\n  ");
}

/** `request` gives {path, body}, or throws why there is none. Returns a function to call when that may have changed. */
export function createCurl(host, request) {
  const text = element("pre");
  const status = element("span", { className: "muted", role: "status" });
  let timer, shown;

  /** "Copied", and a selection, last until the command differs. */
  function show(whole) {
    if (whole === shown) return;
    text.textContent = endsOf((shown = whole));
    status.textContent = "";
  }

  function draw() {
    clearTimeout(timer);
    try {
      const command = commandFor(request());
      show(command);
      return command;
    } catch (error) {
      show(`There is no request yet. ${error.message}`);
      return null;
    }
  }

  async function copy() {
    status.textContent = "";
    const command = draw();
    if (!command) return;
    try {
      await navigator.clipboard.writeText(`${command}\n`);
      status.textContent = "Copied";
    } catch {
      // Browsers give no clipboard to plain HTTP, except on localhost.
      text.textContent = command;
      getSelection().selectAllChildren(text);
      status.textContent = "Selected: now copy it";
    }
  }

  const bar = element(
    "div",
    { className: "bar" },
    element("h2", {}, "The request"),
    status,
    smallButton("Copy as curl", copy),
  );
  fill(host, bar, text);
  return () => {
    clearTimeout(timer);
    timer = setTimeout(draw, REDRAW_MS);
  };
}
