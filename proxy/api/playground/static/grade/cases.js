// The editor of a problem's cases.

import { bound, element, fill, smallButton } from "../dom.js";
import { removeButton } from "../undo.js";
import { asFields, asRaw, isType, resultType, toRequest } from "./case.js";
import { caseOf, clearMarks, mark, placed } from "./mistakes.js";

function field(title, type, owner, property, place, words = title) {
  const choices = isType(type, "bool") && new Set(["false", "true", owner[property] ?? ""]);
  const control = choices
    ? element(
        "select",
        {},
        [...choices].map((value) => element("option", { value }, value)),
      )
    : element("textarea", { rows: 1, placeholder: type });
  return element("label", {}, title, placed(bound(control, owner, property), place, words));
}

const argumentFields = ({ params }, fields, at, whose = "") =>
  params.map(({ name, type }, index) => field(name, type, fields, index, `${at}.${name}`, name + whose));

const resultField = (type, owner, place, whose = "") =>
  !isType(type, "void") && field("Expected result", type, owner, "result", place, `the expected result${whose}`);

const grid = (...fields) => element("div", { className: "fields" }, fields);

function callEditors({ calls }, { methods }, at, edits) {
  function callEditor(call, index) {
    const [method, place, title] = [methods[call.method], `${at}.input.calls[${index}]`, `call ${index + 1}`];
    const select = element(
      "select",
      {},
      methods.map(({ name }) => element("option", {}, name)),
    );
    select.selectedIndex = call.method;
    select.oninput = () => {
      call.method = select.selectedIndex;
      edits.redraw(`${place}.method`);
    };
    const fields = grid(
      element("label", {}, `Call ${index + 1}`, placed(select, `${place}.method`, title)),
      argumentFields(method, call.fields, `${place}.args`, ` in ${title}`),
      resultField(method.returns, call, `${at}.expected.result[${index}]`, ` of ${title}`),
    );
    const remove = removeButton(title, () => edits.remove(title, () => calls.splice(index, 1)));
    return element("div", { className: "call" }, fields, remove);
  }

  function add() {
    calls.push({ method: calls.at(-1)?.method ?? 0, fields: [] });
    edits.redraw(`${at}.input.calls[${calls.length - 1}].method`);
  }

  return [calls.map(callEditor), smallButton("Add a call", add)];
}

function controls(edited, signature, at, edits) {
  const { raw, fields } = edited;
  if (raw) {
    const input = field("Input", "JSON", raw, "input", `${at}.input`, "the input");
    return [input, field("Expected", "JSON", raw, "expected", `${at}.expected`, "the expected value")];
  }
  if (signature.methods)
    return [grid(argumentFields(signature, fields, `${at}.input.new`)), callEditors(edited, signature, at, edits)];
  return grid(
    argumentFields(signature, fields, `${at}.input`),
    resultField(resultType(signature), edited, `${at}.expected.result`),
  );
}

/** Shows a Mistake at its field, and in its case if it has one. */
export function showMistake(host, { place, message }) {
  mark(place);
  const status = host.children[caseOf(place)]?.querySelector("[role=status]");
  if (status) status.textContent = message;
}

/** Edits the problem's cases in place. See `edits` in view.js. */
export function editCases(host, { cases, signature }, edits) {
  const checks = [];

  function caseEditor(edited, index) {
    const [at, title] = [`cases[${index}]`, `Case ${index + 1}`];
    const status = element("p", { className: "bad", role: "status" });

    function showMistakeOf(action, advice = "") {
      clearMarks(group);
      try {
        action();
      } catch (error) {
        mark(error.place);
        status.textContent = advice + error.message;
      }
    }

    function switchEditors() {
      cases[index] = (edited.raw ? asFields : asRaw)(toRequest(edited, signature, at), signature, at);
      edits.redraw();
      host.children[index].querySelector("button").focus();
    }

    const check = () => showMistakeOf(() => toRequest(edited, signature, at));
    const bar = element(
      "div",
      { className: "row spread" },
      element("h3", {}, title),
      element(
        "label",
        { className: "check" },
        bound(element("input", { type: "checkbox" }), edited, "public"),
        "Public",
      ),
      smallButton(edited.raw ? "Edit as fields" : "Edit as JSON", () =>
        showMistakeOf(switchEditors, "Fix this first. "),
      ),
      removeButton(`case ${index + 1}`, () => edits.remove(title, () => cases.splice(index, 1))),
    );
    const properties = { className: "case", role: "group", ariaLabel: title, oninput: check };
    const group = element("div", properties, bar, controls(edited, signature, at, edits), status);
    checks.push(check);
    return group;
  }

  fill(host, cases.map(caseEditor));
  for (const check of checks) check();
}
