// A case as it is being edited, and as the API takes it.
//
// As fields it is {public, fields, result}, with a text for each parameter by position, so that
// renaming a parameter breaks nothing. As raw JSON it is {public, raw: {input, expected}}.

import { format, isObject, parseTyped } from "./json.js";

export const isType = (type, name) => type.trim().toLowerCase() === name;

/** A string is typed without quotes, and any other value as JSON. */
const valueOf = (text, type, place) => (isType(type, "string") ? text : parseTyped(text, place));

function textOf(value, type, place) {
  if (!isType(type, "string")) return format(value);
  if (typeof value !== "string") throw new Error(`${place} must be a string.`);
  return value;
}

function objectOf(text, place) {
  const value = parseTyped(text, place);
  if (!isObject(value)) throw new Error(`${place} must be a JSON object.`);
  return value;
}

function checkKeys(object, names, place) {
  if (format(Object.keys(object).sort()) !== format(names.toSorted())) {
    throw new Error(`${place} must have exactly the keys ${format(names)}, and has ${format(Object.keys(object))}.`);
  }
}

/** Throws an error that names the mistake, if it has one. */
export function toRequest(edited, { params, returns }) {
  const isVoid = isType(returns, "void");
  if (edited.raw) {
    const input = objectOf(edited.raw.input, "The input");
    const expected = objectOf(edited.raw.expected, "The expected value");
    checkKeys(input, params.map(({ name }) => name), "The input");
    checkKeys(expected, isVoid ? [] : ["result"], "The expected value");
    return { input, expected, public: edited.public };
  }
  const input = params.map(({ name, type }, index) => [name, valueOf(edited.fields[index] ?? "", type, name)]);
  const expected = isVoid ? {} : { result: valueOf(edited.result, returns, "The expected result") };
  return { input: Object.fromEntries(input), expected, public: edited.public };
}

export function asFields({ input, expected, public: isPublic }, { params, returns }) {
  const fields = params.map(({ name, type }) => textOf(input[name], type, name));
  const result = "result" in expected ? textOf(expected.result, returns, "The expected result") : "";
  return { public: isPublic, fields, result };
}

export function asRaw({ input, expected, public: isPublic }) {
  return { public: isPublic, raw: { input: format(input), expected: format(expected) } };
}
