// A case's input, its expected value and what came instead, as text, for each kind of problem.

import { format, isObject } from "./json.js";

const named = (values) => Object.entries(values ?? {}).map(([name, value]) => `${name} = ${format(value)}`);

const called = (name, args) =>
  `${name}(${Object.values(args ?? {})
    .map(format)
    .join(", ")})`;

const known = (value, toText) => (value === undefined ? undefined : toText(value));

const resultOf = (side) => known(side ?? undefined, () => (isObject(side) ? (format(side.result) ?? "") : side));

const plain = (value) => known(value, () => (typeof value === "string" ? value : format(value)));

const returning = (inputOf) => ({
  got: "Returned",
  of: ({ input, expected, output }) => [known(input, inputOf), resultOf(expected), resultOf(output)],
});

/** `of` gives the three texts, of which any may be undefined. `got` is the heading of the last. */
export const VALUES = {
  stdio: {
    got: "Output",
    of: (each) => [each.stdin, each.expected ?? undefined, each.stdout].map((text) => text?.trimEnd()),
  },
  function: returning((input) => named(input).join("\n")),
  class: returning((life) =>
    [called("new", life.new), ...life.calls.map(({ method, args }) => called(method, args))].join("\n"),
  ),
  resolver: {
    got: "Returned",
    of: (each) => [each.input, each.expected, each.output].map((value) => known(value, format)),
  },
  assertions: { got: "Got", of: ({ code, expected, actual }) => [code, expected, actual].map(plain) },
  tests: null,
};

/** Its key in VALUES. */
export const kindOf = (problem) => (problem.class ? "class" : problem.kind);
