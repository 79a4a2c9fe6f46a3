// The editor of a function's signature.

import { bound, element, fill } from "./dom.js";

const TYPES = "int long float bool char string int[] string[] int[][] map<string,int> ListNode TreeNode void".split(" ");

/** Edits `signature` in place. `onRemove` gets the index of a parameter that went, and `onChange` follows any edit. */
export function editSignature(host, signature, onRemove, onChange) {
  const nameInput = (owner, ariaLabel) => bound(element("input", { ariaLabel }), owner, "name");

  function typeInput(owner, property, ariaLabel) {
    const input = bound(element("input", { ariaLabel }), owner, property);
    input.setAttribute("list", "types");
    return input;
  }

  function parameterRow(param, index) {
    const title = `parameter ${index + 1}`;
    function remove() {
      signature.params.splice(index, 1);
      onRemove(index);
      draw();
      adder.focus();
      onChange();
    }
    return element(
      "div",
      { className: "parameter" },
      element("label", {}, !index && "Parameter", nameInput(param, `Name of ${title}`)),
      element("label", {}, !index && "Type", typeInput(param, "type", `Type of ${title}`)),
      element("button", { ariaLabel: `Remove ${title}`, onclick: remove }, "×"),
    );
  }

  function add() {
    let number = signature.params.length + 1;
    while (signature.params.some(({ name }) => name === `arg${number}`)) number++;
    signature.params.push({ name: `arg${number}`, type: "int" });
    draw();
    const name = adder.previousElementSibling.querySelector("input");
    name.focus();
    name.select();
    onChange();
  }

  const adder = element("button", { className: "small", onclick: add }, "Add a parameter");

  function draw() {
    const name = element("label", {}, "Function", nameInput(signature, "Function name"));
    const returns = element("label", {}, "Returns", typeInput(signature, "returns", "Returns"));
    const types = element("datalist", { id: "types" }, TYPES.map((value) => element("option", { value })));
    fill(host, types, element("div", { className: "pair" }, name, returns), signature.params.map(parameterRow), adder);
  }

  host.oninput = onChange;
  draw();
}
