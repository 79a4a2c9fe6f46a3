// JSON whose numbers survive the trip: a plain JSON.parse would round a `long`.

export function parse(text) {
  return JSON.parse(text, (_, value, context) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? JSON.rawJSON(context.source) : value,
  );
}

/** Parses what a person typed. `place` names it in the error. */
export function parseTyped(text, place) {
  if (!text.trim()) throw new Error(`${place} is empty.`);
  try {
    return parse(text.trim());
  } catch (error) {
    throw new Error(`${place} is not JSON: ${error.message}`);
  }
}

export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

/** On one line, spaced as a person would write it. */
export function format(value) {
  if (Array.isArray(value)) return `[${value.map(format).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${members(value).join(", ")}}`;
}

export const members = (object) =>
  Object.entries(object)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${JSON.stringify(name)}: ${format(value)}`);
