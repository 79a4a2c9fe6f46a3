// The terminal. This module, and xterm.js with it, is loaded by the first run that needs it.

import { byId, element } from "../dom.js";
import { FitAddon, Terminal } from "../vendor/xterm.js";

const SCROLLBACK_LINES = 5000;
const CHUNK_CHARS = 2 ** 14;
const BACKLOG_CHARS = 2 ** 20;
const COLOURS = {
  background: "well",
  foreground: "text",
  cursor: "accent",
  cursorAccent: "well",
  red: "bad",
  green: "good",
  yellow: "warn",
  blue: "blue",
  magenta: "violet",
  cyan: "accent",
};
const RESET = "\x18\x1bc\x1b[?25h"; // ends a sequence that was cut short, clears all, and shows the cursor
const HIDE_CURSOR = "\x18\x1b[?25l";

/** What xterm.js makes in place of <style>, which the Content-Security-Policy forbids. See scripts/bundle. */
class AdoptedStyle extends HTMLElement {
  #sheet = new CSSStyleSheet();

  connectedCallback() {
    document.adoptedStyleSheets.push(this.#sheet);
  }

  set textContent(rules) {
    this.#sheet.replaceSync(rules);
  }
}
customElements.define("adopted-style", AdoptedStyle);

await new Promise((onload, reject) => {
  const onerror = () => reject(new Error("The terminal's style sheet cannot be loaded."));
  document.head.append(element("link", { rel: "stylesheet", href: "playground/vendor/xterm.css", onload, onerror }));
});

const host = byId("terminal");
const { fontFamily, fontSize } = getComputedStyle(host);
const xterm = new Terminal({
  fontFamily,
  fontSize: parseFloat(fontSize),
  lineHeight: 1.15,
  minimumContrastRatio: 4.5, // programs choose their colours for a dark screen
  scrollback: SCROLLBACK_LINES,
});
const fitter = new FitAddon();
let listener = null;
let backlog = "";
let isDrawing = false;

/** xterm.js cannot read light-dark(), so the browser works each colour out. */
function followScheme() {
  const theme = { selectionBackground: "#8886" };
  for (const [name, variable] of Object.entries(COLOURS)) {
    host.style.color = `var(--${variable})`;
    theme[name] = getComputedStyle(host).color;
  }
  host.style.color = "";
  xterm.options.theme = theme;
}

function isForBrowser({ key, ctrlKey, shiftKey }) {
  if (!listener || (key === "Tab" && shiftKey)) return true;
  return ctrlKey && (key.toLowerCase() === "v" || (key.toLowerCase() === "c" && xterm.hasSelection()));
}

function fit() {
  if (host.checkVisibility()) fitter.fit();
}

function draw() {
  const chunk = backlog.slice(0, CHUNK_CHARS);
  backlog = backlog.slice(CHUNK_CHARS);
  isDrawing = chunk !== "";
  if (isDrawing) xterm.write(chunk, draw);
}

/** A browser cannot slow a WebSocket down, so what would scroll out of reach before it is drawn is skipped. */
export function write(text) {
  backlog += text;
  if (backlog.length > 2 * BACKLOG_CHARS) backlog = backlog.slice(-BACKLOG_CHARS);
  if (!isDrawing) draw();
}

export const size = () => ({ cols: xterm.cols, rows: xterm.rows });

/** Clears the screen and takes the keyboard, for a listener that has `typed(text)` and `resized()`. */
export function attach(next) {
  listener = next;
  backlog = "";
  write(RESET);
  fit();
  xterm.focus();
}

export function detach(last) {
  if (listener !== last) return;
  listener = null;
  write(HIDE_CURSOR);
}

Terminal.strings.promptLabel = "Terminal";
host.replaceChildren();
followScheme();
xterm.loadAddon(fitter);
xterm.open(host);
xterm.attachCustomKeyEventHandler((event) => !isForBrowser(event));
xterm.onData((text) => listener?.typed(text));
xterm.onResize(() => listener?.resized());
host.addEventListener("copy", () => xterm.clearSelection()); // so that the next Ctrl+C interrupts
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followScheme);
new ResizeObserver(fit).observe(host);
