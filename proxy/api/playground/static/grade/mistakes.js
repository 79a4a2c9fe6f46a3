// Puts a mistake in the page's own words and numbers, and marks its field.
//
// A place is a path in the request, as the API writes it: `cases[1].input.nums`.

import { byId } from "../dom.js";
import { size } from "../results.js";

const QUOTED = /`(?:\$\.)?([^`]+)`/g;
const AT_THE_END = /^(.*) - at (`\$\..*`)$/s;

export class Mistake extends Error {
  constructor(place, message) {
    super(message);
    this.place = place;
  }
}

/** Says which place a control edits, and what a message calls it. */
export function placed(control, place, words) {
  Object.assign(control.dataset, { place, words });
  return control;
}

const controls = () => [...byId("grade").querySelectorAll("[data-place]")];

const isWithin = (inner, outer) => inner.startsWith(outer) && /^($|[.[])/.test(inner.slice(outer.length));

const controlOf = (place) => controls().find(({ dataset }) => isWithin(place, dataset.place));

/** `.nums[0]` in the input is "item 1 of nums of the input". */
function wordsFor(place) {
  const { dataset } = controlOf(place) ?? {};
  if (!dataset) return /^cases\[\d+\]\./.test(place) ? `its ${place.split(".").at(-1).replace(/\[.*/, "")}` : null;
  const steps = [...place.slice(dataset.place.length).matchAll(/\[(\d+)\]|\.(\w+)/g)];
  return [...steps.map(([, index, name]) => name ?? `item ${Number(index) + 1}`).reverse(), dataset.words].join(" of ");
}

export const caseOf = (place) => Number(place?.match(/^cases\[(\d+)\]/)?.[1] ?? NaN);

/** Of a message from the server. */
export function reworded(message) {
  const words = message.replace(AT_THE_END, "$2: $1").replace(QUOTED, (all, place) => wordsFor(place) ?? all);
  const inMib = message.includes("memory_bytes") ? words.replace(/\d{7,}/g, size) : words;
  return inMib.replace(/^(the|item|its) /, (word) => word[0].toUpperCase() + word.slice(1));
}

/** An error of the page's or the server's, as a Mistake. */
export function mistakeOf(error) {
  if (error.status !== 422) return error;
  const [[, place] = []] = error.message.replace(AT_THE_END, "$2").matchAll(QUOTED);
  return new Mistake(place, reworded(error.message));
}

export function sentenceOf({ place, message }) {
  return Number.isNaN(caseOf(place)) ? message : `Case ${caseOf(place) + 1}: ${message}`;
}

/** Marks the control of this place, or those of its parts. */
export function mark(place) {
  if (!place) return;
  const found = controls().filter(({ dataset }) => isWithin(place, dataset.place) || isWithin(dataset.place, place));
  for (const control of found) control.ariaInvalid = "true";
}

export function clearMarks(within) {
  for (const control of within.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
  for (const status of within.querySelectorAll(".case > [role=status]")) status.textContent = "";
}

export function focusOn(place) {
  const control = controls().find(({ dataset }) => isWithin(dataset.place, place));
  control?.focus();
  control?.select?.();
}
