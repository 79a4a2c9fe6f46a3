// JSON whose numbers survive the trip: a plain JSON.parse would round a `long`.

const MAY_BE_HUGE = /\d{16}|\de\+?\d\d/i;
const STRING_OR_BARE_POINT = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<!\d)\.(?=\d)|(?<=\d)\.(?!\d)/g;

export function parse(text) {
  if (!MAY_BE_HUGE.test(text)) return JSON.parse(text); // which is many times faster
  return JSON.parse(text, (_, value, context) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? JSON.rawJSON(context.source) : value,
  );
}

/** Parses what a person typed, which may have numbers such as `.5` and `5.`. */
export function parseTyped(text) {
  const mended = (found, at, all) => (found !== "." ? found : /\d/.test(all[at + 1] ?? "") ? "0." : ".0");
  return parse(text.trim().replace(STRING_OR_BARE_POINT, mended));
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
