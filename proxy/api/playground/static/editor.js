// The code editor.

import * as cm from "./vendor/codemirror.js";

const THEME = cm.EditorView.theme({
  "&": { height: "100%", fontSize: "13.5px" },
  "&.cm-focused": { outline: "1px solid var(--accent)" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-gutters, .cm-panels, .cm-tooltip": { background: "var(--well)", color: "var(--muted)", border: "none" },
  ".cm-button, .cm-textfield, .cm-foldPlaceholder": { background: "var(--card)" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "#8881" },
  ".cm-selectionBackground": { background: "color-mix(in srgb, var(--accent) 25%, transparent) !important" },
  ".cm-cursor": { borderColor: "var(--text)" },
  ".tok-keyword, .tok-meta": { color: "var(--violet)" },
  ".tok-string, .tok-string2": { color: "var(--good)" },
  ".tok-number, .tok-atom, .tok-bool": { color: "var(--warn)" },
  ".tok-typeName, .tok-definition": { color: "var(--blue)" },
  ".tok-comment": { color: "var(--muted)", fontStyle: "italic" },
});

// Tab indents only after a click or a keystroke in the editor, so tabbing through the page passes it by.
const DAY_MS = 86_400_000;
const TAB = [
  cm.keymap.of([cm.indentWithTab]),
  cm.EditorView.domEventObservers({
    focus: (_, view) => view.setTabFocusMode(DAY_MS),
    click: (_, view) => view.setTabFocusMode(false),
  }),
];

/** `onChange` gets the text after each edit. */
export function createEditor(host, onChange) {
  // In a shadow root CodeMirror needs no <style> element, which the Content-Security-Policy forbids.
  const view = new cm.EditorView({ parent: host.attachShadow({ mode: "open" }), extensions: THEME });
  const states = new Map();
  let opened = null;

  const text = () => view.state.doc.toString();

  /** One undo brings back what was there. */
  function replace(insert) {
    if (insert === text()) return;
    const changes = { from: 0, to: view.state.doc.length, insert };
    view.dispatch({ changes, annotations: cm.isolateHistory.of("full") });
  }

  const extensionsFor = (mode) => [
    cm.basicSetup,
    cm.autocompletion({ override: [] }), // none, as Enter would accept one in place of the word that was typed
    cm.EditorView.lineWrapping,
    THEME,
    TAB,
    cm.indentUnit.of("    "),
    cm.syntaxHighlighting(cm.classHighlighter),
    mode ? cm.StreamLanguage.define(cm[mode]) : [],
    cm.EditorView.contentAttributes.of({ "aria-label": "Source code" }),
    cm.EditorView.updateListener.of((update) => update.docChanged && onChange(text())),
  ];

  /** Shows `doc` as the document of this name. Each has a history of its own. */
  function open(name, doc, mode) {
    if (name !== opened) {
      states.set(opened, view.state);
      view.setState(states.get((opened = name)) ?? cm.EditorState.create({ doc, extensions: extensionsFor(mode) }));
    }
    replace(doc);
  }

  return { text, open, replace };
}
