// The pieces that results are shown with.

import { element, fill } from "./dom.js";

export const problem = (message) => element("p", { className: "problem" }, message);

export const verdict = (text, tone) => element("span", { className: `verdict ${tone}` }, text);

export const figure = (name, value) => element("span", { className: "figure" }, `${name} `, element("b", {}, value));

export const output = (title, text) =>
  text && element("div", { className: "output" }, element("h3", {}, title), element("pre", {}, text));

export const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);

export const size = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

const newest = new WeakMap();

/** Fills the panel with what `work` resolves to, or with its error, unless newer work has begun. */
export async function present(panel, work) {
  const turn = Symbol();
  newest.set(panel, turn);
  panel.ariaBusy = "true";
  const shown = await work().catch((error) => problem(error.message));
  if (newest.get(panel) !== turn) return;
  fill(panel, shown);
  panel.ariaBusy = "false";
}
