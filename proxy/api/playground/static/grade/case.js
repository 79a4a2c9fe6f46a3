// A case as it is being edited, and as the API takes it.
//
// As fields it is {public, fields, result}, with a text for each parameter by position, so that renaming a parameter
// breaks nothing. A class's case has `calls` in place of `result`: each is {method, fields, result}, with the method's
// index. As raw JSON a case is {public, raw: {input, expected}}.

import { format, isObject, parseTyped } from "../json.js";
import { Mistake } from "./mistakes.js";

const [INPUT, EXPECTED, RESULT] = ["The input", "The expected value", "The expected result"];

export const isType = (type, name) => type.trim().toLowerCase() === name;

/** That of the value which is judged. */
export const resultType = ({ params, returns }) => params.find(({ mutated }) => mutated)?.type ?? returns;

export function typedValue(text, place, words) {
  if (!text?.trim()) throw new Mistake(place, `${words} is empty.`);
  try {
    return parseTyped(text);
  } catch (error) {
    throw new Mistake(place, `${words} is not JSON: ${error.message}`);
  }
}

/** A string is typed without quotes, and any other value as JSON. */
const valueOf = (text, type, place, words) => (isType(type, "string") ? (text ?? "") : typedValue(text, place, words));

function textOf(value, type, place, words) {
  if (!isType(type, "string")) return format(value);
  if (typeof value !== "string") throw new Mistake(place, `${words} must be a string.`);
  return value;
}

function checkKeys(object, names, place, words) {
  if (!isObject(object)) throw new Mistake(place, `${words} must be a JSON object.`);
  const keys = Object.keys(object);
  if (format(keys.toSorted()) !== format(names.toSorted())) {
    throw new Mistake(place, `${words} must have exactly the keys ${format(names)}, and has ${format(keys)}.`);
  }
}

const namesOf = (list) => list.map(({ name }) => name);

function checkApart(list, place, noun) {
  const index = namesOf(list).findIndex((name, at, names) => names.indexOf(name) < at);
  if (index >= 0) throw new Mistake(`${place}[${index}].name`, `Two ${noun} are named "${list[index].name}".`);
}

/** A request goes by names, so of two with one name it would lose a value. */
export function checkNames({ params, methods }) {
  checkApart(params, methods ? "class.params" : "function.params", "parameters");
  checkApart(methods ?? [], "class.methods", "methods");
  methods?.forEach((method, index) => checkApart(method.params, `class.methods[${index}].params`, "parameters"));
}

const argumentsOf = (fields, { params }, at) =>
  Object.fromEntries(
    params.map(({ name, type }, index) => [name, valueOf(fields[index], type, `${at}.${name}`, name)]),
  );

function fieldsOf(given, { params }, place, words) {
  checkKeys(given, namesOf(params), place, words);
  return params.map(({ name, type }) => textOf(given[name], type, place, name));
}

function sidesOfClass({ fields, calls }, signature, at) {
  const made = calls.map((call, index) => {
    const [method, words] = [signature.methods[call.method], `The result of call ${index + 1}`];
    const args = argumentsOf(call.fields, method, `${at}.input.calls[${index}].args`);
    const place = `${at}.expected.result[${index}]`;
    const result = isType(method.returns, "void") ? null : valueOf(call.result, method.returns, place, words);
    return { call: { method: method.name, args }, result };
  });
  const input = { new: argumentsOf(fields, signature, `${at}.input.new`), calls: made.map(({ call }) => call) };
  return { input, expected: { result: made.map(({ result }) => result) } };
}

function sidesOfFunction({ fields, result }, signature, at) {
  const [input, type] = [argumentsOf(fields, signature, `${at}.input`), resultType(signature)];
  return {
    input,
    expected: isType(type, "void") ? {} : { result: valueOf(result, type, `${at}.expected.result`, RESULT) },
  };
}

function sidesOfRaw({ raw }, signature, at) {
  const input = typedValue(raw.input, `${at}.input`, INPUT);
  const expected = typedValue(raw.expected, `${at}.expected`, EXPECTED);
  const isVoid = !signature.methods && isType(resultType(signature), "void");
  checkKeys(input, signature.methods ? ["new", "calls"] : namesOf(signature.params), `${at}.input`, INPUT);
  checkKeys(expected, isVoid ? [] : ["result"], `${at}.expected`, EXPECTED);
  return { input, expected };
}

/** Throws a Mistake, if it has one. `at` is the case's place. */
export function toRequest(edited, signature, at) {
  checkNames(signature);
  const sidesOf = edited.raw ? sidesOfRaw : signature.methods ? sidesOfClass : sidesOfFunction;
  return { ...sidesOf(edited, signature, at), public: edited.public };
}

function callsOf({ calls }, { result: results }, { methods }, at) {
  if (!Array.isArray(calls) || !Array.isArray(results) || calls.length !== results.length) {
    throw new Mistake(`${at}.expected`, "The calls and the results must be two arrays of one length.");
  }
  return calls.map((call, index) => {
    const [method, words] = [namesOf(methods).indexOf(call?.method), `Call ${index + 1}`];
    if (method < 0) throw new Mistake(`${at}.input`, `${words} must name one of ${format(namesOf(methods))}.`);
    const fields = fieldsOf(call.args ?? {}, methods[method], `${at}.input`, words);
    return { method, fields, result: textOf(results[index], methods[method].returns, `${at}.expected`, words) };
  });
}

export function asFields({ input, expected, public: isPublic }, signature, at) {
  const fields = fieldsOf(signature.methods ? input.new : input, signature, `${at}.input`, INPUT);
  if (signature.methods) return { public: isPublic, fields, calls: callsOf(input, expected, signature, at) };
  const result = "result" in expected ? textOf(expected.result, resultType(signature), `${at}.expected`, RESULT) : "";
  return { public: isPublic, fields, result };
}

export function asRaw({ input, expected, public: isPublic }) {
  return { public: isPublic, raw: { input: format(input), expected: format(expected) } };
}
