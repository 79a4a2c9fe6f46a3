// The Server view's tables.

import { cell, element, fill, table } from "../dom.js";
import { note } from "../results.js";
import { sum, sumsBy } from "./metrics.js";
import { GAUGES } from "./readings.js";

/** Returns a function that updates the figures. The links stay in place, as one may have the focus. */
export function showClasses(host, info) {
  const figures = [];
  const rows = info.classes.map((name) => {
    const title = name === info.class ? name : element("a", { href: `classes/${name}/` }, name);
    const own = Object.values(GAUGES).map((metric) => ({ name, metric, shown: cell() }));
    figures.push(...own);
    return element(
      "tr",
      {},
      cell(title),
      own.map(({ shown }) => shown),
    );
  });
  fill(host, table(["Class", ...Object.keys(GAUGES)], rows));
  return (samples) => {
    for (const { name, metric, shown } of figures)
      shown.textContent = sumsBy(samples ?? [], metric, "class").get(name) ?? "–";
  };
}

/** A counter by one of its labels. */
export function sharesOf(samples, metric, label, heading) {
  if (!samples) return note("Not known while the server gives no answer.");
  const total = sum(samples, metric);
  if (!total) return note("None yet.");
  const counts = [...sumsBy(samples, metric, label)].filter(([, count]) => count);
  const rows = counts.map(([name, count]) => {
    const percent = `${Math.round((100 * count) / total)}%`;
    const bar = element("div", { className: name === "Accepted" ? "good" : "bad", role: "img", ariaLabel: percent });
    bar.style.width = percent;
    return element("tr", {}, cell(name.replaceAll("_", " ")), cell(`${count}`), cell(bar, "share"));
  });
  return table([heading, "Count", "Share"], rows);
}
