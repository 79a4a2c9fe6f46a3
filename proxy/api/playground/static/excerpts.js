// Parts of a text that is too long to show, bounded in characters and in lines.

const END = { chars: 3000, lines: 60 };
const SIDE = { chars: 80, lines: 4 };

const startOf = (text, { chars, lines }) => text.slice(0, chars).split("\n", lines).join("\n");

const endOf = (text, { chars, lines }) => text.slice(-chars).split("\n").slice(-lines).join("\n");

/** Its start and its end, or all of it. */
export function endsOf(text) {
  const [start, end] = [startOf(text, END), endOf(text, END)];
  const left = text.length - start.length - end.length;
  return left > 100
    ? `${start}\n… ${left.toLocaleString("en")} characters are left out …\n${end}`.toWellFormed()
    : text;
}

/** What is near the index `at`, or all of it. */
export function around(text, at = 0) {
  const before = endOf(text.slice(0, at), SIDE);
  const after = startOf(text.slice(at), { chars: 2 * SIDE.chars - before.length, lines: 2 * SIDE.lines });
  const [isCutBefore, isCutAfter] = [before.length < at, at + after.length < text.length];
  return `${isCutBefore ? "…" : ""}${before}${after}${isCutAfter ? "…" : ""}`.toWellFormed();
}

export function firstDifference(one, other) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  return at;
}
