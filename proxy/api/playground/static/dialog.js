// Asks a question in a modal dialog.

import { element, row } from "./dom.js";

/** Resolves to what is typed, or to null if it is cancelled. `field` has a `label`, and an input's properties. */
export function ask({ title, text, action, field: { label, ...properties } = {}, note }) {
  const input = element("input", { autocomplete: "off", required: true, spellcheck: false, ...properties });
  const form = element(
    "form",
    { method: "dialog", className: "stack" },
    element("h2", {}, title),
    element("p", {}, text),
    label && element("label", {}, label, input),
    note && element("p", { className: "muted" }, note),
    row(
      element("button", { value: "yes", className: "primary" }, action),
      element("button", { value: "", formNoValidate: true, autofocus: !label }, "Cancel"),
    ),
  );
  const dialog = document.body.appendChild(element("dialog", { ariaLabel: title }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue ? input.value.trim() : null);
    };
  });
}
