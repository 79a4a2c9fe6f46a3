// The editor of a function's or a class's signature.

import { bound, element, fill, smallButton } from "../dom.js";
import { removeButton } from "../undo.js";
import { placed } from "./mistakes.js";

function unusedName(stem, list) {
  let number = list.length + 1;
  while (list.some(({ name }) => name === `${stem}${number}`)) number++;
  return `${stem}${number}`;
}

function field(title, owner, property, at, ariaLabel, words = `the ${ariaLabel.toLowerCase()}`) {
  const input = placed(bound(element("input", { ariaLabel }), owner, property), `${at}.${property}`, words);
  if (property !== "name") input.setAttribute("list", "types");
  return element("label", {}, title, input);
}

/** Edits the problem's signature in place, and keeps its cases in step. See `edits` in view.js. */
export function editSignature(host, { signature, cases }, edits) {
  const isClass = Boolean(signature.methods);

  /** `listsOfFields` gives the cases' arguments for these parameters. */
  function parameters({ params }, at, listsOfFields, whose = "") {
    function parameterRow(param, index) {
      const [title, place] = [`parameter ${index + 1}${whose}`, `${at}.params[${index}]`];
      const remove = () => [params, ...listsOfFields()].forEach((list) => list?.splice(index, 1));
      return element(
        "div",
        { className: "parameter" },
        field(!index && "Parameter", param, "name", place, `Name of ${title}`),
        field(!index && "Type", param, "type", place, `Type of ${title}`),
        removeButton(title, () => edits.remove(title, remove)),
      );
    }

    function add() {
      params.push({ name: unusedName("arg", params), type: "int" });
      edits.redraw(`${at}.params[${params.length - 1}].name`);
    }

    return [params.map(parameterRow), smallButton("Add a parameter", add)];
  }

  function methodEditor(method, index) {
    const [title, at] = [`method ${index + 1}`, `class.methods[${index}]`];
    const calls = () => cases.flatMap((edited) => edited.calls ?? []);

    function remove() {
      signature.methods.splice(index, 1);
      for (const edited of cases) edited.calls &&= edited.calls.filter((call) => call.method !== index);
      for (const call of calls()) call.method -= call.method > index;
    }

    const heading = element(
      "div",
      { className: "parameter" },
      field("Method", method, "name", at, `Name of ${title}`),
      field("Returns", method, "returns", at, `Return type of ${title}`),
      signature.methods.length > 1 && removeButton(title, () => edits.remove(title, remove)),
    );
    const listsOfFields = () =>
      calls()
        .filter((call) => call.method === index)
        .map((call) => call.fields);
    return element("div", { className: "method" }, heading, parameters(method, at, listsOfFields, ` of ${title}`));
  }

  function addMethod() {
    signature.methods.push({ name: unusedName("method", signature.methods), returns: "int", params: [] });
    edits.redraw(`class.methods[${signature.methods.length - 1}].name`);
  }

  const judged = placed(element("select", { oninput: chooseJudged }), "function.mutates", "the result");

  function chooseJudged() {
    signature.params.forEach((param, index) => (param.mutated = index + 1 === judged.selectedIndex));
  }

  function drawJudged() {
    const options = signature.params.map(
      ({ name, mutated }) => new Option(`${name}, changed in place`, "", false, mutated),
    );
    if (!judged.matches(":focus")) fill(judged, new Option("The returned value"), options);
    returns.hidden = judged.selectedIndex > 0;
  }

  const at = isClass ? "class" : "function";
  const name = field("Name", signature, "name", at, isClass ? "Class name" : "Function name");
  const returns = !isClass && field("Returns", signature, "returns", at, "Returns", "the return type");
  fill(
    host,
    element("div", { className: "pair" }, name, returns),
    parameters(signature, at, () => cases.map((edited) => edited.fields)),
    isClass
      ? [
          signature.methods.map(methodEditor),
          element("div", { className: "method" }, smallButton("Add a method", addMethod)),
        ]
      : element("label", {}, "What is judged", judged),
  );
  if (!isClass) drawJudged();
  host.oninput = () => {
    if (!isClass) drawJudged();
    edits.redrawCases();
  };
}
