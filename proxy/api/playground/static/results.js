// The pieces that results are shown with.

import { download, element, smallButton } from "./dom.js";
import { endsOf } from "./excerpts.js";

export const problem = (message) => element("p", { className: "problem" }, message);

export const note = (...content) => element("p", { className: "muted" }, content);

export const verdict = (text, tone) => element("span", { className: `verdict ${tone}` }, text);

export const figure = (name, value) => element("span", { className: "figure" }, `${name} `, element("b", {}, value));

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const rounded = (number, digits = 2) => `${Number(number.toFixed(digits))}`;

/** Nothing short of all is 100%. */
export const percent = (share) => `${share < 1 ? Math.min(Math.round(share * 100), 99) : 100}%`;

export const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${rounded(ms / 1000)} s`);

export const size = (bytes) => `${rounded(bytes / 2 ** 20, 1)} MiB`;

export const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export const toneOf = (name) => ({ accepted: "good", skipped: "muted", judge_error: "warn" })[name] ?? "bad";

/** The badge of a limit that was passed. Its `value` may be unknown. */
export const overLimit = (name, value) => verdict(`${name} limit ${value ? `of ${value} ` : ""}exceeded`, "bad");

export const saver = (title, text) =>
  smallButton(`Download all ${counted(text.length, "character")}`, () => download(`${title.toLowerCase()}.txt`, text));

/** A browser takes seconds to lay out a megabyte, so a long text shows only its ends. */
export function output(title, text) {
  if (!text) return null;
  const shown = endsOf(text);
  const heading = element(
    "div",
    { className: "row spread" },
    element("h3", {}, title),
    shown !== text && saver(title, text),
  );
  return element("div", { className: "output" }, heading, element("pre", {}, shown));
}
