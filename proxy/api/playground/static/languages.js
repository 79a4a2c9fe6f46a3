// The installed languages, and what the page knows about each.

import { call } from "./api.js";
import { element, fill } from "./dom.js";

/** How a language's name starts, the editor's mode for it, and its name in function problems if it has them. */
export const KNOWN = [
  ["Bash (", "shell"],
  ["C (GCC", "c", "c"],
  ["C (", "c"],
  ["C++ (GCC", "cpp", "cpp"],
  ["C++ (", "cpp"],
  ["C++ Test (", "cpp"],
  ["C# (.NET", "csharp", "csharp"],
  ["C# (", "csharp"],
  ["Dart (", "dart", "dart"],
  ["Elixir (", "ruby", "elixir"],
  ["F# (", "fSharp"],
  ["Go (", "go", "go"],
  ["Haskell (", "haskell", "haskell"],
  ["Java (", "java", "java"],
  ["Java Test (", "java"],
  ["JavaScript (", "javascript", "javascript"],
  ["Kotlin (", "kotlin", "kotlin"],
  ["Lua (", "lua", "lua"],
  ["OCaml (", "oCaml", "ocaml"],
  ["Perl (", null, "perl"],
  ["PHP (", null, "php"],
  ["Python (3", "python", "python"],
  ["Python", "python"],
  ["R (", "r", "r"],
  ["Ruby (", "ruby", "ruby"],
  ["Rust (", "rust", "rust"],
  ["Scala (", "scala", "scala"],
  ["Swift (", "swift", "swift"],
  ["TypeScript (", "typescript", "typescript"],
];
/** The other APIs take a Judge0 id or a key, and these have only ids of the extra catalogue. */
export const EXTRA_KEYS = {
  5: "junit", 12: "googletest", 15: "googletest-clang", 28: "pypy", 30: "csharp", 33: "python-ml",
};
const TAKE_NO_SOURCE = ["Executable", "Multi-file program"];
const FIRST_CLOUD_ID = 90;

export async function installedLanguages() {
  const byName = new Map();
  for (const base of ["", "extra/"]) {
    for (const { id, name } of await call(`${base}languages`)) {
      // One toolchain has several ids. The best known is the last that self-hosted Judge0 has.
      const earlier = byName.get(name);
      if (TAKE_NO_SOURCE.includes(name) || (earlier && (earlier.base !== base || id >= FIRST_CLOUD_ID))) continue;
      const [, mode, gradedAs] = KNOWN.find(([start]) => name.startsWith(start)) ?? [];
      const key = gradedAs ?? ((base && EXTRA_KEYS[id]) || `${id}`);
      byName.set(name, { base, id, name, mode, gradedAs, key });
    }
  }
  return [...byName.values()].sort((one, other) => one.name.localeCompare(other.name, "en"));
}

export const byKey = (languages) => new Map(languages.map((language) => [language.key, language]));

/** Offers the languages, a Map by their values in the draft, and keeps `draft.language` one of them. */
export function offerLanguages(select, languages, draft, onChange) {
  fill(select, [...languages].map(([value, { name }]) => element("option", { value }, name)));
  if (languages.has(draft.language)) select.value = draft.language;
  draft.language = select.value;
  select.oninput = () => {
    draft.language = select.value;
    onChange();
  };
}
