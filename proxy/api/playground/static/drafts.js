// Keeps what was typed across a reload, and the same in all the tabs of one class.

import { byId } from "./dom.js";
import { isObject } from "./json.js";
import { BASE } from "./place.js";
import { lasting } from "./storage.js";

/** Each tab has its own, and a new tab starts with the last that were chosen. */
const CHOICES = ["language", "typed", "kind"];

/** `stored`, with whatever has changed from `before` to `after`. */
function merged(stored, before, after) {
  if (![stored, after].every(isObject)) return JSON.stringify(before) === JSON.stringify(after) ? stored : after;
  const entry = (key) => [key, merged(stored[key], before?.[key], after[key])];
  return Object.fromEntries(Object.keys({ ...stored, ...after }).map(entry));
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/**
 * Returns the draft, to be changed in place, and a function that saves those changes and no others.
 * `complete` makes a whole draft of what is stored. `redraw` is called when another tab has changed it.
 */
export function openDraft(name, complete, redraw) {
  const key = `draft ${name} ${BASE}`;
  const storedText = () => lasting.get(key) ?? lasting.get(`draft ${name}`); // every class starts from a draft of none
  const draftOf = (text) => structuredClone(complete({ ...parsed(text) }));
  let seen = storedText();
  const draft = draftOf(seen);
  let saved = structuredClone(draft);

  function save() {
    if (JSON.stringify(draft) === JSON.stringify(saved)) return;
    const stored = storedText();
    const text = JSON.stringify(merged(draftOf(stored), saved, draft));
    byId("unsaved").hidden = lasting.set(key, text);
    saved = structuredClone(draft);
    if (stored === seen) seen = text;
  }

  function follow() {
    if (seen === storedText()) return;
    const theirs = draftOf((seen = storedText()));
    for (const choice of CHOICES) delete theirs[choice];
    saved = structuredClone(Object.assign(draft, theirs));
    redraw();
  }

  // A tab that was asleep has missed the first of these.
  for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, follow);
  return [draft, save];
}
