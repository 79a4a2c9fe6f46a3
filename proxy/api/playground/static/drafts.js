// Keeps what was typed across a reload.

import { byId, fill } from "./dom.js";
import { problem } from "./results.js";

/** Returns the draft, to be changed in place, and a function that saves it. */
export function openDraft(name, example) {
  const draft = { ...example, ...JSON.parse(localStorage.getItem(`draft ${name}`)) };
  function save() {
    try {
      localStorage.setItem(`draft ${name}`, JSON.stringify(draft));
    } catch (error) {
      fill(byId("notice"), problem(`This draft will not survive a reload: ${error.message}`));
    }
  }
  // These reach the view after the control's own handler has changed the draft.
  for (const event of ["input", "click"]) byId(name).addEventListener(event, save);
  return [draft, save];
}
