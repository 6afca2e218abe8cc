import { StreamLanguage, StringStream, language } from "@codemirror/language";
import { EditorState, Prec } from "@codemirror/state";

import { CFML_MAGIC, readPlain, readToken, startState } from "./tokenizer.js";

/** @param {import("./tokenizer.js").Mode} mode */
function define(mode) {
  return StreamLanguage.define({
    name: "cfml",
    startState: () => startState(mode),
    copyState: (state) => structuredClone(state),
    token: readToken,
  });
}

/** A notebook cell or a component: tags or script, whichever it starts with. */
export const cellLanguage = define("start");

/** A .cfm file, which may start with text. */
export const pageLanguage = define("text");

/** Makes a cell that starts with one of our magics CFML, whatever the language of the notebook's kernel. */
export const magicCells = [
  Prec.highest(language.computeN(["doc"], (state) => (CFML_MAGIC.test(state.sliceDoc(0, 80)) ? [cellLanguage] : []))),
  // Once the language is computed, CodeMirror needs there to be one, and Jupyter creates its editors with none.
  Prec.lowest(language.of(StreamLanguage.define({ token: readPlain }))),
];

/** Tells "toggle comment" which kind to write: among tags, `//` would be output and disable nothing. */
export const commentStyle = Prec.highest(
  EditorState.languageData.of((editor, position) => {
    const current = editor.facet(language);
    if (current !== cellLanguage && current !== pageLanguage) return [];
    const state = startState(current === cellLanguage ? "start" : "text");
    const { number } = editor.doc.lineAt(position);
    for (let above = 1; above < number; above += 1) readLine(editor.doc.line(above).text, state);
    const mode = state.stack[0].mode;
    const inScript =
      mode === "start"
        ? !/^\s*</.test(editor.doc.line(number).text)
        : state.stack.some((frame) => frame.mode === "script");
    return [{ commentTokens: inScript ? { line: "//" } : { block: { open: "<!---", close: "--->" } } }];
  }),
);

/** @type {(line: string, state: import("./tokenizer.js").State) => void} */
function readLine(line, state) {
  const stream = new StringStream(line, 4, 4);
  while (!stream.eol()) {
    stream.start = stream.pos;
    readToken(stream, state);
  }
}
