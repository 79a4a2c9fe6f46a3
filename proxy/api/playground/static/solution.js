// The editor of a solution. Starter code follows its signature, and what it takes the place of is kept.

import { call } from "./api.js";
import { byId, element, fill, smallButton } from "./dom.js";
import { createEditor } from "./editor.js";

const SETTLE_MS = 400;

/** `signature` is {function} or {class}. */
export const starterFor = (language, signature) =>
  call("api/v1/problems/starter", { body: { language, ...signature } });

/**
 * `current` gives the problem's `name`, the `language`, `starter`, which resolves to that code, and `basis`, which is
 * text that differs whenever the starter does. Its `work` has `sources`, `starters` and `replaced`, each by language.
 */
export function createSolution(view, { current, onChange, explain = (error) => error.message }) {
  const editor = createEditor(byId(`${view}-editor`), (text) => {
    const { work, language } = current();
    work.sources[language.key] = text;
    changed();
  });
  let timer;

  const documentOf = ({ name, language }) => `${name} ${language.key}`;
  const starterOf = ({ work, language }) => work.starters[language.key];
  const isOwn = () => editor.text().trim() !== "" && editor.text() !== starterOf(current())?.source;
  const isStale = () => !isOwn() && (!editor.text() || starterOf(current())?.basis !== current().basis);

  function setAside() {
    const { work, language } = current();
    return (work.replaced[language.key] ?? []).filter((text) => text !== editor.text());
  }

  function drawAside(fault) {
    const stale = editor.text() && isStale() && "This starter code is out of date. ";
    fill(
      byId(`${view}-aside`),
      (stale || fault) && element("span", { className: "warn" }, stale, fault),
      setAside().length > 0 && [
        element("span", {}, "Your earlier code is kept."),
        smallButton("Bring it back", bringBack),
      ],
    );
  }

  function changed() {
    drawAside();
    onChange();
  }

  function bringBack() {
    const { work, language } = current();
    const kept = setAside();
    work.replaced[language.key] = [...(isOwn() ? [editor.text()] : []), ...kept.slice(0, -1)];
    editor.replace(kept.at(-1));
    byId(`${view}-starter`).focus();
  }

  async function writeStarter({ overCode }) {
    const asked = current();
    // The language or the signature may be changed, or typing begun, while the reply is on its way.
    const isWanted = () => documentOf(current()) === documentOf(asked) && current().basis === asked.basis;
    try {
      const source = await asked.starter();
      if (!isWanted() || (isOwn() && !overCode)) return;
      const { work, language, basis } = current();
      if (isOwn()) work.replaced[language.key] = [...setAside(), editor.text()];
      work.starters[language.key] = { source, basis };
      editor.replace(source);
      changed();
    } catch (error) {
      if (isWanted()) drawAside(explain(error));
    }
  }

  /** Call it when the basis may have changed. */
  function follow(delayMs = SETTLE_MS) {
    drawAside();
    clearTimeout(timer);
    timer = setTimeout(() => isStale() && writeStarter({ overCode: false }), delayMs);
  }

  function open() {
    const { work, language } = current();
    editor.open(documentOf(current()), work.sources[language.key] ?? "", language.mode);
    follow(0);
  }

  byId(`${view}-starter`).onclick = () => writeStarter({ overCode: true });
  /** After another tab's change. If this one wrote a starter too, it would disturb the typing there. */
  const rest = () => clearTimeout(timer);

  return { text: editor.text, isOwn, open, follow, rest };
}
