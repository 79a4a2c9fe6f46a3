// A statement, from Markdown with TeX's formulas. This module is loaded by the first statement that is shown.

import { element } from "../dom.js";
import { DOMPurify, Marked, temml } from "../vendor/markdown.js";

const ALLOWED = {
  ALLOWED_TAGS: `a b blockquote br code del details em h1 h2 h3 h4 h5 h6 hr i img kbd li ol p pre strong sub summary sup
    table tbody td th thead tr ul var`.split(/\s+/),
  ALLOWED_ATTR: ["align", "alt", "href", "src", "start", "title"],
  ALLOW_ARIA_ATTR: false,
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true,
};
/** "$5 or $6" is no formula. */
const FORMULA = /^(?:\$\$[^$]+\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d))/;

/** Markdown would take a formula's `_` and `\` for its own, so it passes as the text of a <var>. */
const formulas = {
  name: "formula",
  level: "inline",
  start: (text) => text.indexOf("$"),
  tokenizer: (text) => FORMULA.test(text) && { type: "formula", raw: text.match(FORMULA)[0] },
  renderer: ({ raw }) => element("var", {}, raw).outerHTML,
};
const markdown = new Marked({ extensions: [formulas] });

function typeset(host) {
  const text = host.textContent;
  if (!FORMULA.test(text)) return;
  const made = element("span");
  try {
    temml.render(text.replace(/^\$+|\$+$/g, ""), made, {
      displayMode: text.startsWith("$$"),
      throwOnError: true,
      maxSize: [20, 300],
    });
    // `\label` makes an id, which could pass for one of the page's, and `\ref` a link that would change the view.
    for (const each of made.querySelectorAll("*")) for (const name of ["id", "href"]) each.removeAttribute(name);
    host.replaceWith(made);
  } catch {
    // It stays as its author wrote it.
  }
}

export function statementOf(text) {
  const clean = DOMPurify.sanitize(markdown.parse(text), ALLOWED);
  // The server has no pictures of a problem's, and one from elsewhere would tell its owner who is reading.
  for (const image of clean.querySelectorAll('img:not([src^="data:image/"])'))
    image.replaceWith(`[Picture: ${image.alt || "not shown"}]`);
  for (const link of clean.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  const made = element("div", { className: "statement" }, clean);
  made.querySelectorAll("var").forEach(typeset);
  return made;
}
