// Builds elements. Strings become text nodes, so nothing that a program prints can be markup.

export const byId = (id) => document.getElementById(id);

const nodesOf = (children) => children.flat(Infinity).filter(Boolean);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...nodesOf(children));
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...nodesOf(children));
}

/** A control that shows `owner[name]`, and writes it as it is edited. Binding it again takes the place of this. */
export function bound(control, owner, name) {
  const property = control.type === "checkbox" ? "checked" : "value";
  const value = owner[name] ?? "";
  if (control[property] !== value) control[property] = value;
  control.spellcheck = false;
  control.autocapitalize = "off";
  control.oninput = () => void (owner[name] = control[property]);
  return control;
}

export const row = (...children) => element("div", { className: "row" }, children);

export const cell = (content, className = "") => element("td", { className }, content);

export const smallButton = (text, onclick) => element("button", { className: "small", onclick }, text);

export function table(headings, rows) {
  const head = element(
    "tr",
    {},
    headings.map((heading) => element("th", { scope: "col" }, heading)),
  );
  const whole = element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
  return element("div", { className: "scrolls" }, whole);
}

/** Scrolls to an element of which little or nothing is in sight, as on a phone. */
export function reveal(target) {
  const { top, bottom } = target.getBoundingClientRect();
  if (top > innerHeight - 160 || bottom < 0) target.scrollIntoView({ block: "nearest" });
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
