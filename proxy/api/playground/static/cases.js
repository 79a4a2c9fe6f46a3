// The editor of a problem's cases.

import { asFields, asRaw, isType, toRequest } from "./case.js";
import { bound, byId, element, fill } from "./dom.js";

function field(title, type, owner, property) {
  owner[property] ??= "";
  const choices = isType(type, "bool") && new Set(["false", "true", owner[property]]);
  const control = choices
    ? element("select", {}, [...choices].map((value) => element("option", { value }, value)))
    : element("textarea", { rows: 1, placeholder: type });
  return element("label", {}, title, bound(control, owner, property));
}

function controls(edited, { params, returns }) {
  const { raw } = edited;
  if (raw) return [field("Input", "JSON", raw, "input"), field("Expected", "JSON", raw, "expected")];
  const result = !isType(returns, "void") && field("Expected result", returns, edited, "result");
  const fields = params.map(({ name, type }, index) => field(name, type, edited.fields, index));
  return element("div", { className: "fields" }, fields, result);
}

/** Edits `cases` in place. Call it again when they or the signature are changed from outside. */
export function editCases(host, cases, signature) {
  const redraw = () => editCases(host, cases, signature);

  function caseEditor(edited, index) {
    const mistake = element("p", { className: "bad", role: "status" });

    function showMistakeOf(action, advice = "") {
      try {
        action();
        mistake.textContent = "";
      } catch (error) {
        mistake.textContent = advice + error.message;
      }
    }

    function switchEditors() {
      cases[index] = (edited.raw ? asFields : asRaw)(toRequest(edited, signature), signature);
      redraw();
      host.children[index].querySelector("button").focus();
    }

    function remove() {
      cases.splice(index, 1);
      redraw();
      byId("add-case").focus();
    }

    const check = () => showMistakeOf(() => toRequest(edited, signature));
    const trySwitch = () => showMistakeOf(switchEditors, "Fix this first. ");
    const title = `Case ${index + 1}`;
    const isPublic = bound(element("input", { type: "checkbox" }), edited, "public");
    const bar = element(
      "div",
      { className: "row spread" },
      element("h3", {}, title),
      element("label", { className: "check" }, isPublic, "Public"),
      element("button", { className: "small", onclick: trySwitch }, edited.raw ? "Edit as fields" : "Edit as JSON"),
      element("button", { className: "small", ariaLabel: `Remove case ${index + 1}`, onclick: remove }, "×"),
    );
    check();
    const group = { className: "case", role: "group", ariaLabel: title, oninput: check };
    return element("div", group, bar, controls(edited, signature), mistake);
  }

  fill(host, cases.map(caseEditor));
}
