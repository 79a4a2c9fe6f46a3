// Builds elements. Strings become text nodes, so nothing that a program prints can be markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter(Boolean));
}

/** A control that shows `owner[name]`, and writes it as it is edited. */
export function bound(control, owner, name) {
  const property = control.type === "checkbox" ? "checked" : "value";
  control[property] = owner[name];
  control.spellcheck = false;
  control.autocapitalize = "off";
  control.addEventListener("input", () => (owner[name] = control[property]));
  return control;
}

export function table(headings, rows) {
  const head = element("tr", {}, headings.map((heading) => element("th", { scope: "col" }, heading)));
  const whole = element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
  return element("div", { className: "scrolls" }, whole);
}
