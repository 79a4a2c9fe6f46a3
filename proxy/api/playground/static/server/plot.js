// A plot of the last minute, in plain SVG.

import { element } from "../dom.js";

export const WINDOW_MS = 60_000;

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A round number for the top of the axis, whose half is whole. */
function ceiling(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [2, 4, 6, 8, 10].map((step) => step * power).find((top) => top >= most);
}

const brief = (value) => `${Number(value.toFixed(value < 10 ? 1 : 0))}`;

/** Each of `series` is {name, tone, values}, with a value or null for each reading. One that `failed` is shaded. */
export function plot(title, readings, series) {
  const top = ceiling(Math.max(0, ...series.flatMap(({ values }) => values)));
  const across = readings.map(({ time }) => 100 - (100 * (readings.at(-1).time - time)) / WINDOW_MS);
  const point = (value, index) => `${across[index]} ${100 - (100 * value) / top}`;

  function marks({ tone, values }) {
    const trace = (piece) => values.map((value, index) => (value === null ? "" : piece(value, index))).join("");
    const line = trace((value, index) => `${index && values[index - 1] !== null ? "L" : "M"}${point(value, index)}`);
    const dots = trace((value, index) => (value && value !== values[index - 1] ? `M${point(value, index)}h0` : ""));
    return [svg("path", { class: tone, d: line }), svg("path", { class: `${tone} dots`, d: dots })];
  }

  function legend({ name, tone, values }) {
    const latest = readings.at(-1).failed ? undefined : values.findLast((value) => value !== null);
    const figure = element("b", {}, latest === undefined ? "–" : brief(latest));
    return element("span", { className: `legend ${tone}` }, `${name} `, figure);
  }

  const grid = svg("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" });
  const band = ({ failed }, index) => (failed && index ? `M${across[index]} 0V100H${across[index - 1]}V0Z` : "");
  const outages = svg("path", { class: "outage", d: readings.map(band).join("") });
  const frame = { viewBox: "0 0 100 100", preserveAspectRatio: "none" };
  const picture = svg("svg", frame, outages, grid, ...series.flatMap(marks));
  const axis = (className, labels) =>
    element(
      "div",
      { className },
      labels.map((label) => element("span", {}, label)),
    );
  const [y, x] = [axis("y", [top, top / 2, 0].map(brief)), axis("x", ["a minute ago", "now"])];
  return element(
    "figure",
    { className: "card padded", ariaLabel: title },
    element("figcaption", { className: "row spread" }, element("h2", {}, title), series.map(legend)),
    element("div", { className: "axes", ariaHidden: "true" }, y, picture, x),
  );
}
